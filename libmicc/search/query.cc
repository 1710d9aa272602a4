#include "libmicc/search/query.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "libmicc/index/thumbnails.h"

namespace micc {

void Query::addPicture(const Image& empty_if_blank) {
  const std::array size = {empty_if_blank.width, empty_if_blank.height};
  thumbnails.append(std::string(asBytes(size)).append(asBytes(empty_if_blank.pixels)));
}

void QueryBuilder::addThumbnail(double time, const Image& empty_if_blank) {
  query_.entry.addThumbnail(time, empty_if_blank);
  query_.addPicture(empty_if_blank);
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
  return std::exchange(query_, {.entry = {}, .words_per_feature = query_.words_per_feature});
}

Filmstrip filmstripOf(const Query& query) {
  const auto pictureAt = [&query, picture = Image()](int number) mutable -> const Image& {
    const std::string record = query.thumbnails.at(number);
    std::array<int, 2> size;
    std::memcpy(size.data(), record.data(), sizeof size);
    picture = Image(size[0], size[1]);
    record.copy(reinterpret_cast<char*>(picture.pixels.data()), picture.pixels.size(), sizeof size);
    return picture;
  };
  return {std::make_shared<const VideoEntry>(query.entry), pictureAt};
}

Span windowAt(double time, const SearchOptions& options) {
  // The paper's variants score a query by one vote over all of it.
  if (!options.runs(Stage::kGeometry)) return {0, INFINITY};
  const double start = std::floor(time / options.window_seconds) * options.window_seconds;
  return {start, start + options.window_seconds};
}

std::vector<Span> windowsOf(const VideoEntry& query, const SearchOptions& options) {
  std::vector<Span> windows;
  for (const double time : query.keyframe_times) {
    if (windows.empty() || time >= windows.back().end) windows.push_back(windowAt(time, options));
  }
  return windows;
}

}  // namespace micc
