#include "libmicc/search/query.h"

#include <algorithm>

#include "libmicc/index/thumbnails.h"
#include "libmicc/io/error.h"

namespace micc {

void PictureSpool::add(const Image& picture) {
  sizes_.push_back({picture.width, picture.height});
  pixels_.append(asBytes(picture.pixels));
}

PictureSource PictureSpool::finish() {
  return [all = std::make_shared<const PictureSpool>(std::move(*this)),
          picture = Image()](int number) mutable -> const Image& {
    picture.width = all->sizes_.at(number).width;
    picture.height = all->sizes_.at(number).height;
    picture.pixels.clear();
    appendValues(all->pixels_.at(number), picture.pixels);
    return picture;
  };
}

void QueryBuilder::addThumbnail(double time, const Image& empty_if_blank) {
  query_.entry.addThumbnail(time, empty_if_blank);
  thumbnails_.add(empty_if_blank);
}

void QueryBuilder::fillUntil(double time) {
  held_.fillUntil(time, [&](double when, const Image& picture) { addThumbnail(when, picture); });
}

void QueryBuilder::add(FrameFeatures frame) {
  const bool blank = isBlank(frame.thumbnail);
  frames_.add(frame, blank);
  if (blank) frame.thumbnail = {};
  fillUntil(frame.glimpses.empty() ? frame.time : frame.glimpses.front().time);
  held_.show(frame.time, frame.thumbnail);
  for (Glimpse& glimpse : frame.glimpses) addThumbnail(glimpse.time, unlessBlank(std::move(glimpse.picture)));
  addThumbnail(frame.time, frame.thumbnail);
}

Query QueryBuilder::finish(std::string path, const VideoFacts& facts) {
  fillUntil(facts.duration);
  CodedVideo video = frames_.finish(std::move(path), facts);
  video.entry.thumbnail_times = std::move(query_.entry.thumbnail_times);
  video.entry.blank = std::move(query_.entry.blank);
  query_.entry = std::move(video.entry);
  query_.postings = std::move(video.postings);
  query_.thumbnails = thumbnails_.finish();
  return std::move(query_);
}

Query storedQuery(CodedVideo video) {
  const auto chunkAt = [chunks = std::make_shared<const Spool>(std::move(video.thumbnail_chunks)),
                        path = video.entry.path](size_t chunk) {
    std::optional<std::vector<Image>> pictures = decodeThumbnails(chunks->at(chunk));
    if (!pictures) throw FileError(path, "its stored thumbnails are corrupt");
    return std::move(*pictures);
  };
  return {std::move(video.entry), picturesInChunks(chunkAt), std::move(video.postings), 1};
}

}  // namespace micc
