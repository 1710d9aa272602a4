#include "libmicc/dups/photo_look.h"

#include <algorithm>
#include <map>

#include "libmicc/search/same_photo.h"
#include "libmicc/video/read_keyframes.h"
#include "libmicc/video/worker_pool.h"

namespace micc {
namespace {

// Together they take about 60 MB.
constexpr size_t kPhotosInHand = 512;

void servePhotos(Worker& worker) {
  worker.serve([&](const WorkerJob& job) {
    Image picture;
    const KeyframeWork keep = [&](Keyframe frame) -> KeyframeDelivery {
      return [&, decoded = std::move(frame.picture)](const std::vector<Glimpse>&) { picture = decoded; };
    };
    readKeyframes(job.files[0], {.area = kPhotoLookArea}, keep, worker.heartbeat());
    worker.channel().sendValue(Size{picture.width, picture.height});
    worker.channel().sendBytes(asBytes(picture.pixels));
  });
}

void revisePhotos(const Image& query, const Image& reference, Searcher::BothWays& found) {
  const std::optional<Match>& match = found.forward ? found.forward : found.backward;
  const Stretch seen = match ? match->stretches.front() : Stretch();
  const Homography guess{seen.transform};
  std::optional<Stretch> same = findSamePhoto(query, reference, found.forward ? guess : guess.inverse());
  if (same) same->score = std::max(seen.score, kCopyScore);
  found.forward = found.backward = std::nullopt;
  if (same) found.forward = {found.reference, MatchKind::kDuplicate, 1, 1, {*same}};
}

Image pictureOf(VideoId photo, const std::optional<std::string>& path, const Collection& collection,
                WorkerPool& decoders) {
  Image picture;
  const auto read = [&](Channel& reply) {
    const auto size = reply.nextValue<Size>();
    picture = Image(size.width, size.height);
    picture.pixels.clear();
    appendValues(reply.nextBytes(), picture.pixels);
  };
  if (path && !decoders.run({{*path}}, read)) return picture;
  return collection.filmstrip(photo).picture(0);
}

}  // namespace

void comparePhotos(std::span<PhotoPair> pairs, const Collection& collection, const WorkLimits& limits,
                   TaskFiles& files) {
  WorkerPool decoders(servePhotos, limits);
  for (size_t first = 0, end = 0; first < pairs.size(); first = end) {
    std::map<VideoId, std::string> paths;
    for (; end < pairs.size() && paths.size() < kPhotosInHand; ++end)
      paths.insert({{pairs[end].query, pairs[end].query_path},
                    {pairs[end].found.reference, pairs[end].reference_path}});
    std::vector<VideoId> photos;
    photos.reserve(paths.size());
    for (const auto& [photo, path] : paths) photos.push_back(photo);
    std::vector<Image> pictures(photos.size());
    decoders.forEach(photos.size(), [&](size_t number) {
      const std::string& path = paths.at(photos[number]);
      pictures[number] = pictureOf(photos[number], path.empty() ? std::nullopt : files.tryPathOf(path),
                                   collection, decoders);
    });
    const auto shown = [&](VideoId photo) -> const Image& {
      return pictures[std::ranges::lower_bound(photos, photo) - photos.begin()];
    };
    parallelFor(end - first, 1, [&](size_t number, size_t) {
      PhotoPair& pair = pairs[first + number];
      revisePhotos(shown(pair.query), shown(pair.found.reference), pair.found);
    });
  }
}

}  // namespace micc
