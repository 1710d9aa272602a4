#include "libmicc/dups/photo_look.h"

#include <algorithm>
#include <set>

#include "libmicc/dups/closer_look.h"
#include "libmicc/search/same_photo.h"
#include "libmicc/video/read_keyframes.h"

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

}  // namespace

PhotoLook::PhotoLook(const Library& library, const Collection& collection, const WorkLimits& limits)
    : library_(library), collection_(collection), decoders_(servePhotos, limits) {}

bool PhotoLook::concerns(const FoundPair& pair) const {
  return collection_.entry(pair.query).facts.still && collection_.entry(pair.found.reference).facts.still;
}

Image PhotoLook::pictureOf(VideoId photo) {
  Image picture;
  const auto read = [&](Channel& reply) {
    const auto size = reply.nextValue<Size>();
    picture = Image(size.width, size.height);
    picture.pixels.clear();
    appendValues(reply.nextBytes(), picture.pixels);
  };
  const std::optional<std::string> path = library_.presentPath(photo);
  if (path && !decoders_.run({{*path}}, read)) return picture;
  return collection_.filmstrip(photo).picture(0);
}

void PhotoLook::reviseTogether(const std::vector<FoundPair*>& pairs, const std::vector<VideoId>& photos) {
  std::vector<Image> pictures(photos.size());
  decoders_.forEach(photos.size(), [&](size_t number) { pictures[number] = pictureOf(photos[number]); });
  const auto shown = [&](VideoId photo) -> const Image& {
    return pictures[std::ranges::lower_bound(photos, photo) - photos.begin()];
  };
  parallelFor(pairs.size(), 1, [&](size_t number, size_t) {
    FoundPair& pair = *pairs[number];
    revisePhotos(shown(pair.query), shown(pair.found.reference), pair.found);
  });
}

void PhotoLook::revise(std::vector<FoundPair>& pairs) {
  std::vector<FoundPair*> waiting;
  std::set<VideoId> photos;
  const auto flush = [&] {
    if (!waiting.empty()) reviseTogether(std::exchange(waiting, {}), {photos.begin(), photos.end()});
    photos.clear();
  };
  for (FoundPair& pair : pairs) {
    if (!concerns(pair)) continue;
    waiting.push_back(&pair);
    photos.insert({pair.query, pair.found.reference});
    if (photos.size() >= kPhotosInHand) flush();
  }
  flush();
}

}  // namespace micc
