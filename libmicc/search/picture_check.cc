#include "libmicc/search/picture_check.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "libmicc/search/anchor.h"
#include "libmicc/search/picture_shape.h"
#include "libmicc/search/stretch.h"
#include "libmicc/search/verdict.h"

namespace micc {
namespace {

// Seconds between the thumbnails of the reference that are compared: usually, and for a short stretch in
// doubt.
constexpr double kSampleGap = 0.8;
constexpr double kCloseSampleGap = 0.2;

// Whether frames that were lined up at the start of a trace come apart along it.
bool driftsApart(const Trace& trace) {
  constexpr double kLikenessKept = 0.85;
  double likeness = 0;
  for (const Sample& sample : trace.samples) likeness += sample.appearance.likeness;
  return likeness < kLikenessKept * trace.samples[trace.origin].appearance.likeness * trace.samples.size();
}

// The pairs of frames on `line` around its reference time.
std::vector<FrameNumbers> pairsAlong(const AlignedVideos& videos, const TimeMap& line) {
  constexpr int kEachWay = 3;
  const Filmstrip& reference = videos.reference();
  const int middle = reference.nearest(line.reference);
  std::vector<FrameNumbers> pairs;
  for (int number = std::max(0, middle - kEachWay);
       number <= std::min(reference.size() - 1, middle + kEachWay); ++number) {
    if (const auto frame = queryFrameAt(videos.query(), line.toQuery(reference.time(number))))
      pairs.push_back({number, *frame});
  }
  return pairs;
}

// The transform that suits the frames along `line`. A caption or coding noise pulls any fit a little, so if
// the pictures look as alike just as they are, they are taken so.
Homography pooledTransform(AlignedVideos& videos, const TimeMap& line) {
  constexpr double kMostPull = 0.08;  // a share of the picture
  constexpr double kAboutAsAlike = 0.98;
  const std::vector<FrameNumbers> pairs = pairsAlong(videos, line);
  const Homography fitted = refineTransform(videos, videos.transform(), pairs, 2);
  const Homography plain = Homography::mirroring(fitted.areaScale({0.5, 0.5}) < 0);
  if (fitted.distanceTo(plain) > kMostPull) return fitted;
  const auto likenessUnder = [&](const Homography& transform) {
    double likeness = 0;
    for (const auto& [reference, query] : pairs) {
      const Detail& base = videos.referenceDetail(reference);
      const Detail laid = videos.queryDetail(query, transform);
      if (base.empty() || laid.empty()) continue;
      for (const BlockSums& sums : videos.grid().blockSums(base, laid))
        likeness += ramp(sums.correlation(), 0.5F, 1);
    }
    return likeness;
  };
  return likenessUnder(plain) >= kAboutAsAlike * likenessUnder(fitted) ? plain : fitted;
}

// Whether frames along `line` need shifts of their own.
bool shakes(AlignedVideos& videos, const TimeMap& line) {
  constexpr double kShakePixels = 0.3;
  const std::vector<FrameNumbers> pairs = pairsAlong(videos, line);
  size_t shaken = 0;
  for (const FrameNumbers& pair : pairs) {
    const Point centre =
        (videos.transform().inverse() * videos.shifted(pair, videos.transform()))({0.5, 0.5});
    shaken += std::hypot((centre.x - 0.5) * videos.grid().width(),
                         (centre.y - 0.5) * videos.grid().height()) > kShakePixels;
  }
  return 2 * shaken > pairs.size();
}

// Whether the query's frames near `frames` are dark where the reference's is bright.
bool isNegative(AlignedVideos& videos, FrameNumbers frames) {
  const float value = correlation(videos.referenceDetail(frames.reference), videos.queryDetail(frames.query));
  return value < -kLeastCorrelation;
}

class PictureCheck {
 public:
  // The video that has thumbnails more often plays the query's part.
  PictureCheck(const Geometry& geometry, FrameNumbers frames, const Filmstrip& reference,
               const Filmstrip& query, const SearchOptions& options, std::vector<Evidence>& attempts)
      : reference_(&reference),
        query_(&query),
        frames_(frames),
        transform_(geometry.transform),
        support_(geometry.support),
        options_(options),
        attempts_(attempts) {
    constexpr double kClearlyDenser = 0.8;
    exchanged_ = reference.spacingAt(frames_.reference) < kClearlyDenser * query.spacingAt(frames_.query);
    if (!exchanged_) return;
    std::swap(reference_, query_);
    std::swap(frames_.reference, frames_.query);
    transform_ = transform_.inverse();
  }

  // Returns the best score.
  double run() {
    // A short video needs all the steps that it can have.
    constexpr double kLeastSteps = 4;
    const double shorter = std::min(reference_->duration(), query_->duration());
    const Filmstrip reference =
        reference_->thinned(frames_.reference, std::min(kSampleGap, shorter / kLeastSteps));
    compareWith(reference);
    // A short stretch that leaves doubt is looked at again, with all the thumbnails that there are.
    if ((best_.doubtful || best_.stretch.score >= kSimilarScore) && best_.stretch.score < kClearScore &&
        best_.stretch.query.length() < kLeastSteps * kSampleGap && reference.size() < reference_->size())
      compareWith(reference_->thinned(frames_.reference, kCloseSampleGap));
    return best_.stretch.score;
  }

 private:
  void compareWith(const Filmstrip& reference) {
    const FrameNumbers frames{reference.nearest(reference_->time(frames_.reference)), frames_.query};
    std::optional<AlignedVideos> videos = AlignedVideos::make(reference, *query_, transform_, frames);
    if (!videos) return;
    const Filmstrip negated = query_->negated();
    negative_ = isNegative(*videos, frames);
    if (negative_) videos = AlignedVideos::make(reference, negated, transform_, frames);
    const std::optional<Anchor> anchor = videos ? findAnchor(*videos, frames) : std::nullopt;
    if (anchor) followFrom(*anchor, reference, videos->query());
  }

  void followFrom(const Anchor& anchor, const Filmstrip& reference, const Filmstrip& query) {
    std::optional<AlignedVideos> videos =
        AlignedVideos::make(reference, query, anchor.transform, anchor.frames);
    if (!videos) return;
    const TimeMap guess{reference.time(anchor.frames.reference), query.time(anchor.frames.query)};
    const TimeMap line = fitTimeMap(*videos, guess);
    const Homography pooled = pooledTransform(*videos, line);
    std::optional<AlignedVideos> rigid = AlignedVideos::make(reference, query, pooled, anchor.frames);
    const size_t attempts = attempts_.size();
    if (rigid && follow(*rigid, line) >= kClearScore) return;
    // In under a second, a line gains more by taking in one more frame than by being right.
    if (rigid && query.duration() < kSampleGap && (line.query != guess.query || line.slope != 1) &&
        follow(*videos, guess) >= kClearScore)
      return;
    const bool shaken = shakes(*videos, guess);
    if (!shaken && attempts_.size() > attempts && !driftsApart(attempts_[attempts].trace)) return;

    constexpr double kWorthTracking = 0.04;
    const TrackedPath tracked = support_ >= kLeastSupport ? trackPicture(*videos, guess) : TrackedPath();
    if (tracked.gain < kWorthTracking && !shaken) return;
    const TransformPath path = tracked.gain < kWorthTracking ? TransformPath() : tracked.path;
    videos->stabilise(guess, path);
    const TimeMap stabilised_line = fitTimeMap(*videos, guess);
    videos->stabilise(stabilised_line, path);
    follow(*videos, stabilised_line);
  }

  // Returns the attempt's score.
  double follow(AlignedVideos& videos, const TimeMap& line) {
    Trace trace = traceLine(videos, line, options_.runs(Stage::kMotion));
    const double area = std::abs(videos.transform().areaScale({0.5, 0.5}));
    if (trace.stretch().empty() || (exchanged_ ? area : 1 / area) < kSmallestCrop) return 0;
    const auto [stretch, cuts] = describeStretch(videos, trace);
    const bool whole_video =
        coverAll(reference_->entry(), {stretch.reference}) || coverAll(query_->entry(), {stretch.query});
    const bool erased = reference_->hasErased() || query_->hasErased();
    const Signs signs = measureSigns(trace, {stretch, support_, cuts, whole_video, erased});
    attempts_.push_back(
        {asAsked(stretch), 0, support_, signs, sceneGoesOn(videos, stretch), std::move(trace), exchanged_});
    const Verdict verdict = judge(attempts_.back(), options_);
    if (verdict.stretch.score > best_.stretch.score) best_ = verdict;
    return verdict.stretch.score;
  }

  // With the two videos in their true parts again, and with its edits.
  Stretch asAsked(Stretch stretch) const {
    std::array parts = {insideBars(reference_->picture(frames_.reference)),
                        insideBars(query_->picture(frames_.query))};
    std::array aspects = {aspectAt(*reference_, frames_.reference), aspectAt(*query_, frames_.query)};
    if (exchanged_) {
      std::swap(stretch.query, stretch.reference);
      stretch.speed = 1 / stretch.speed;
      stretch.transform = Homography{stretch.transform}.inverse().m;
      std::swap(parts[0], parts[1]);
      std::swap(aspects[0], aspects[1]);
    }
    stretch.edits = editsOf({stretch.transform}, aspects[0], aspects[1], parts[0], parts[1]);
    stretch.edits.negative = negative_;
    stretch.edits.reversed = stretch.speed < 0;
    return stretch;
  }

  const Filmstrip* reference_;
  const Filmstrip* query_;
  FrameNumbers frames_;
  Homography transform_;
  double support_;
  bool exchanged_ = false;
  bool negative_ = false;
  Verdict best_;
  const SearchOptions& options_;
  std::vector<Evidence>& attempts_;
};

// Those of the reference and of the query.
using Overlays = std::array<std::optional<Overlay>, 2>;

// Keeps only what was laid over one video. What the other shows too is a background or a common logo, and
// where each has something of its own, a template has been filled in twice.
void dropShared(Overlays& overlays, AlignedVideos& videos, FrameNumbers frames) {
  constexpr double kMostShared = 0.35;
  const Grid& grid = videos.grid();
  const Detail laid = videos.queryDetail(frames.query, videos.shifted(frames, videos.transform()));
  const std::vector<BlockSums> sums = grid.blockSums(videos.referenceDetail(frames.reference), laid);
  std::array<double, 2> covered = {};
  std::array<double, 2> shared = {};
  for (size_t number = 0; number < sums.size(); ++number) {
    const Grid::Block& block = grid.blocks()[number];
    const Point middle = {(block.left + block.right) / (2.0 * grid.width()),
                          (block.top + block.bottom) / (2.0 * grid.height())};
    const std::array covers = {overlays[0] && overlays[0]->covers(middle),
                               overlays[1] && overlays[1]->covers(videos.transform()(middle))};
    for (size_t side = 0; side < 2; ++side) {
      if (!covers[side]) continue;
      ++covered[side];
      shared[side] += covers[1 - side] ? 1 : blockLikeness(sums[number]);
    }
  }
  for (size_t side = 0; side < 2; ++side) {
    if (shared[side] >= kMostShared * covered[side]) overlays[side].reset();
  }
}

}  // namespace

void checkPictures(const Geometry& geometry, const FramePair& anchor, const Filmstrip& reference,
                   const Filmstrip& query, const SearchOptions& options, std::vector<Evidence>& attempts) {
  const FrameNumbers frames{reference.nearest(anchor.reference_time), query.nearest(anchor.query_time)};
  if (PictureCheck(geometry, frames, reference, query, options, attempts).run() >= kClearScore) return;

  // The hard edges of stickers and captions outweigh a soft picture, and pull every fit towards standing
  // still.
  Overlays overlays = {reference.overlayAt(frames.reference), query.overlayAt(frames.query)};
  const auto& [on_reference, on_query] = overlays;
  if (!on_reference && !on_query) return;
  std::optional<AlignedVideos> videos = AlignedVideos::make(reference, query, geometry.transform, frames);
  if (!videos) return;
  dropShared(overlays, *videos, frames);
  if (!on_reference && !on_query) return;
  const Filmstrip bare_reference = on_reference ? reference.without(*on_reference) : reference;
  const Filmstrip bare_query = on_query ? query.without(*on_query) : query;
  PictureCheck(geometry, frames, bare_reference, bare_query, options, attempts).run();
}

}  // namespace micc
