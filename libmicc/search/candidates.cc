#include "libmicc/search/candidates.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "libmicc/io/cpu.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/radix_sort.h"

namespace micc {
namespace {

// For each keyframe of the query this many frame pairs are kept, and also any with too many hits for chance.
constexpr size_t kPairsKept = 64;
constexpr size_t kHitsBeyondChance = 8;
// One video's slow or repeated scene must leave room for others.
constexpr size_t kPairsPerVideo = 24;
constexpr size_t kCorrespondencesKept = 48;

// The highest sum of five neighbours, of which the outer two count half.
MICC_VECTORISED float broadPeak(const float* sums, int count) {
  float peak = 0;
#pragma omp simd reduction(max : peak)
  for (int bin = 0; bin < count; ++bin) {
    const float sum = (sums[bin] + sums[bin + 4]) / 2 + sums[bin + 1] + sums[bin + 2] + sums[bin + 3];
    peak = sum > peak ? sum : peak;
  }
  return peak;
}

// Votes for the bins of a circle. Peaks are broad, since a stretched copy bends angles and scales.
template <int kBins>
class Histogram {
 public:
  void vote(int bin, float weight) { sums_[bin & (kBins - 1)] += weight; }

  float peak() {
    std::copy_n(sums_.begin(), kSpread, sums_.begin() + kBins);
    return broadPeak(sums_.data(), kBins);
  }

 private:
  static constexpr int kSpread = 4;
  std::array<float, kBins + kSpread> sums_{};
};

struct ScoredRun {
  std::span<const Hit> hits;  // all of one pair
  float score;
};

// A FramePair whose keyframes are known by number.
struct ScoredPair {
  Collection::Location reference;
  bool mirrored;
  uint32_t query_keyframe;
  float score;
  std::vector<Correspondence> correspondences;
};

// Finds the best frame pairs for one keyframe of a batch after another.
class PairScorer {
 public:
  PairScorer(const SearchContext& context, const HitSource& source) : context_(context), source_(source) {}

  void score(uint32_t keyframe, float query_norm, std::vector<ScoredPair>& pairs) {
    hits_.clear();
    source_(keyframe, hits_);
    scoreRuns(query_norm);
    keepBest(keyframe, pairs);
  }

 private:
  // A feature that matches a repeated pattern many times shares its vote out.
  static void dampRepeats(std::span<Hit> hits) {
    for (auto run = hits.begin(); run != hits.end();) {
      const auto end =
          std::find_if(run, hits.end(), [&](const Hit& hit) { return hit.feature != run->feature; });
      const float damping = 1 / std::sqrt(static_cast<float>(end - run));
      for (; run != end; ++run) run->weight *= damping;
    }
  }

  // Weak geometric consistency: only votes that agree on the change of angle, and of scale, count.
  float pairScore(std::span<const Hit> hits) const {
    float total = 0;
    for (const Hit& hit : hits) total += hit.weight;
    if (hits.size() == 1 || !context_.options.usesAngleAndScale()) return total;
    Histogram<Place::kAngles> angles;
    Histogram<2 * Place::kScales> scales;
    for (const Hit& hit : hits) {
      angles.vote(hit.own_place.angle() - hit.place.angle(), hit.weight);
      scales.vote(hit.own_place.scale() - hit.place.scale(), hit.weight);
    }
    return std::min(angles.peak(), scales.peak());
  }

  // The sort is stable, so that a pair's hits stay in order of feature.
  void scoreRuns(float query_norm) {
    const auto pairOf = [](const Hit& hit) { return uint64_t{hit.keyframe} * 2 + hit.mirrored; };
    radixSort(hits_, std::bit_width(2 * context_.collection.keyframeCount()), pairOf, spare_hits_);
    runs_.clear();
    for (auto begin = hits_.begin(), end = begin; begin != hits_.end(); begin = end) {
      end =
          std::find_if(begin + 1, hits_.end(), [&](const Hit& hit) { return pairOf(hit) != pairOf(*begin); });
      const std::span<Hit> run(begin, end);
      if (run.size() > 1 && context_.options.runs(Stage::kBurstiness)) dampRepeats(run);
      runs_.push_back({run, pairScore(run) /
                                (context_.norms.empty() ? 1 : query_norm * context_.norms[begin->keyframe])});
    }
  }

  void keepBest(uint32_t query_keyframe, std::vector<ScoredPair>& pairs) {
    const auto better = [](const ScoredRun& a, const ScoredRun& b) {
      return a.score != b.score ? a.score > b.score : a.hits.data() < b.hits.data();
    };
    const size_t quota = kPairsKept + static_cast<size_t>(context_.options.top);
    std::map<VideoId, size_t> kept_by_video;
    size_t kept = 0;
    const auto consider = [&](const ScoredRun& run) {
      if (kept >= quota && run.hits.size() < kHitsBeyondChance) return;
      const Collection::Location reference = context_.collection.locate(run.hits[0].keyframe);
      if (++kept_by_video[reference.video] > kPairsPerVideo) return;
      ++kept;
      pairs.push_back(
          {reference, run.hits[0].mirrored != 0, query_keyframe, run.score, correspondences(run.hits)});
    };
    // In a large library nearly all are strays, so they are put in order only as far as need be.
    auto rest = runs_.begin();
    for (size_t step = 2 * quota; kept < quota && rest != runs_.end(); step *= 4) {
      const auto end = rest + std::min<ptrdiff_t>(static_cast<ptrdiff_t>(step), runs_.end() - rest);
      std::partial_sort(rest, end, runs_.end(), better);
      for (; rest != end; ++rest) consider(*rest);
    }
    const auto end = std::remove_if(rest, runs_.end(),
                                    [](const ScoredRun& run) { return run.hits.size() < kHitsBeyondChance; });
    std::sort(rest, end, better);
    std::for_each(rest, end, consider);
  }

  std::vector<Correspondence> correspondences(std::span<const Hit> hits) const {
    if (!context_.options.runs(Stage::kGeometry)) return {};
    std::vector<Correspondence> all;
    all.reserve(hits.size());
    for (const Hit& hit : hits) all.push_back({hit.own_place, hit.place, hit.weight});
    if (all.size() <= kCorrespondencesKept) return all;
    const auto end = all.begin() + kCorrespondencesKept;
    std::ranges::nth_element(all, end, std::greater(), &Correspondence::weight);
    return {all.begin(), end};
  }

  const SearchContext& context_;
  const HitSource& source_;
  std::vector<Hit> hits_;
  std::vector<Hit> spare_hits_;
  std::vector<ScoredRun> runs_;
};

// `norm` gives the length of a keyframe's tf-idf vector, and is asked only if the context has norms.
void scorePairs(const SearchContext& context, QueryBatch batch, const HitSource& source,
                const std::function<float(uint32_t)>& norm, std::vector<ScoredPair>& pairs) {
  constexpr size_t kKeyframesPerTask = 8;
  std::vector<std::vector<ScoredPair>> found(batch.end - batch.begin);
  parallelFor(found.size(), kKeyframesPerTask, [&](size_t begin, size_t end) {
    PairScorer scorer(context, source);
    for (size_t keyframe = batch.begin + begin; keyframe < batch.begin + end; ++keyframe)
      scorer.score(keyframe, context.norms.empty() ? 0 : norm(keyframe), found[keyframe - batch.begin]);
  });
  for (std::vector<ScoredPair>& some : found) std::ranges::move(some, std::back_inserter(pairs));
}

std::vector<Candidate> candidatesOf(std::vector<ScoredPair> pairs, const SearchContext& context,
                                    const VideoEntry& query, size_t words_per_feature, Span window) {
  std::ranges::stable_sort(
      pairs, {}, [](const ScoredPair& pair) { return std::pair(pair.reference.video, pair.mirrored); });

  for (const ScoredPair& pair : pairs)
    context.collection.indexes()[pair.reference.video.index].prefetchVideo(pair.reference.video.video);

  std::vector<Candidate> candidates;
  std::vector<double> reference_times;
  for (auto& [reference, mirrored, query_keyframe, score, correspondences] : pairs) {
    const VideoId id = reference.video;
    const bool is_new = candidates.empty() || candidates.back().reference != id;
    if (is_new) reference_times = context.collection.entry(id).keyframe_times;
    if (is_new || candidates.back().mirrored != mirrored)
      candidates.push_back({id, mirrored, context.collection.interval(id), words_per_feature});
    candidates.back().pairs.push_back({query.keyframe_times[query_keyframe],
                                       reference_times[reference.keyframe], score,
                                       std::move(correspondences)});
  }
  for (Candidate& candidate : candidates) candidate.seeds = findSeeds(candidate, window, context.options);
  return candidates;
}

}  // namespace

std::vector<Candidate> findCandidates(const SearchContext& context, const Query& query, Span window) {
  std::vector<ScoredPair> pairs;
  for (const QueryBatch batch : batchesOf(query, window, context.options)) {
    const Lookup lookup(context, query, batch);
    scorePairs(context, batch, std::bind_front(&Lookup::appendHits, &lookup),
               std::bind_front(&Lookup::norm, &lookup), pairs);
  }
  return candidatesOf(std::move(pairs), context, query.entry, query.words_per_feature, window);
}

std::vector<Candidate> findCandidates(const SearchContext& context, const VideoEntry& stored, Span window,
                                      const HitSource& hits) {
  std::vector<ScoredPair> pairs;
  scorePairs(context, keyframesAround(stored, window), hits, {}, pairs);
  return candidatesOf(std::move(pairs), context, stored, 1, window);
}

}  // namespace micc
