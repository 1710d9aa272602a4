#include "libmicc/search/self_join.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/io/radix_sort.h"
#include "libmicc/search/hit_sorter.h"

namespace micc {
namespace {

// A feature keeps this many hits, and of those only a few in one video, which may repeat itself.
constexpr size_t kNearestKept = 12;
constexpr int kNearestPerVideo = 3;
// Words are used so unevenly that the few longest lists would take most of the time, and they say the least.
// Many copies of one video make long lists too, so the start of those is still searched.
constexpr size_t kPostingsSearched = 4096;
constexpr uint32_t kLongestJoinedList = 16 * kPostingsSearched;

// The longer a list is, the nearer its postings come by chance.
int mostBitsAmong(uint32_t postings) {
  constexpr double kAmongOne = 26;
  constexpr double kBitsPerDoubling = 1.5;
  return static_cast<int>(kAmongOne -
                          kBitsPerDoubling * std::log2(std::min<double>(postings, kPostingsSearched)));
}

// The nearest postings to one feature so far, nearest first.
class NearestPostings {
 public:
  struct Near {
    uint64_t rank;  // the distance, and below it how far the keyframes lie apart within their videos
    uint64_t keyframe;
    uint32_t video;
    Place place;

    int distance() const { return static_cast<int>(rank >> 32); }
  };

  std::span<const Near> all() const { return {near_.data(), size_}; }
  // The greatest distance at which a posting of a further video would get in.
  int mostBits(int at_first) const {
    return size_ < kNearestKept ? at_first : near_[size_ - 1].distance() - 1;
  }

  void offer(const Near& posting) {
    // The place that it would take is that of the video's worst, or else the last.
    size_t at = 0;
    for (int of_video = 0; at < size_; ++at) {
      if (near_[at].video == posting.video && ++of_video == kNearestPerVideo) break;
    }
    if (at == size_ && size_ < kNearestKept) near_[size_++].rank = UINT64_MAX;
    at = std::min(at, size_ - 1);
    if (near_[at].rank <= posting.rank) return;
    for (; at > 0 && near_[at - 1].rank > posting.rank; --at) near_[at] = near_[at - 1];
    near_[at] = posting;
  }

 private:
  std::array<Near, kNearestKept> near_;
  size_t size_ = 0;
};

// The number of a part's postings that come before a keyframe.
size_t countBefore(const WordLists::Part& part, uint64_t keyframe) {
  const size_t size = part.postings.size();
  if (part.keyframe(size - 1) < keyframe) return size;
  if (part.keyframe(0) >= keyframe) return 0;
  // The postings have no iterators, and Clang 14 cannot read GCC 12's std::views::iota.
  size_t before = 0;
  for (size_t step = std::bit_floor(size); step > 0; step /= 2) {
    if (before + step <= size && part.keyframe(before + step - 1) < keyframe) before += step;
  }
  return before;
}

MICC_VECTORISED NearestPostings nearestTo(uint64_t signature, uint64_t own_keyframe, int most_bits,
                                          const WordLists& lists, const JoinPlan& plan) {
  const JoinPlan::Asked& asked = *plan.askedAt(own_keyframe);
  NearestPostings nearest;
  int most = most_bits;
  size_t searched = 0;
  auto part = lists.parts().begin();
  for (const KeyframeRange range : asked.ranges) {
    if (range.begin >= range.end) continue;
    for (; part != lists.parts().end() && most >= 0 && searched < kPostingsSearched; ++part) {
      const size_t begin = range.begin > 0 ? countBefore(*part, range.begin) : 0;
      const size_t end = countBefore(*part, range.end);
      lists.visitNear(*part, begin, end, signature, most, [&](size_t number, int distance) {
        const uint64_t keyframe = part->keyframe(number);
        const uint32_t video = plan.videoOf(keyframe);
        if (!plan.isLive(video)) return;
        const auto apart = static_cast<int64_t>((keyframe - plan.keyframesOf(video).begin) -
                                                (own_keyframe - asked.first_keyframe));
        nearest.offer({static_cast<uint64_t>(distance) << 32 | static_cast<uint64_t>(std::abs(apart)),
                       keyframe, video, part->postings.place(number)});
        most = nearest.mostBits(most_bits);
      });
      searched += end - begin;
      if (end < part->postings.size()) break;
    }
  }
  return nearest;
}

// Appends the hits of some of the queries' postings, or of their mirror images.
void joinPostings(const SearchContext& context, const JoinPlan& plan, std::vector<Posting> postings,
                  bool mirrored, std::vector<JoinedHit>& found) {
  if (mirrored) {
    for (Posting& posting : postings) {
      const Code code = context.quantiser.mirror({posting.signature, posting.word});
      std::tie(posting.signature, posting.word) = std::tuple(code.signature, code.word);
    }
    radixSort(postings, std::bit_width(context.quantiser.wordCount() - 1),
              [](const Posting& posting) { return posting.word; });
  }
  std::vector<Probe> probes;
  probes.reserve(postings.size());
  for (const Posting& posting : postings)
    probes.push_back({posting.signature, posting.word, kLongestJoinedList});
  WordLists lists(context.collection, probes);
  uint32_t list_size = 0;
  int most_bits = 0;
  float idf_squared = 0;
  for (size_t number = 0; number < probes.size(); ++number) {
    if (!lists.turnTo(probes[number]) || lists.size() == 0) continue;
    if (std::exchange(list_size, lists.size()) != list_size) {
      most_bits = mostBitsAmong(list_size);
      idf_squared = context.collection.idfSquared(list_size);
    }
    const Posting& own = postings[number];
    const NearestPostings nearest = nearestTo(own.signature, own.keyframe, most_bits, lists, plan);
    float total = 0;
    for (const auto& near : nearest.all()) total += hammingWeight(near.distance());
    const JoinPlan::Asked& asked = *plan.askedAt(own.keyframe);
    for (const auto& near : nearest.all()) {
      const float weight = idf_squared * sharedOut(hammingWeight(near.distance()), total);
      found.push_back({own.keyframe - asked.first_keyframe + asked.first_own, near.keyframe, mirrored,
                       own.place.bits(), near.place.bits(),
                       std::clamp<uint64_t>(weight * JoinedHit::kStepsPerWeight, 1, UINT16_MAX)});
    }
  }
}

// Gives `sink` all hits, in an order that does not depend on the number of threads.
void joinQueries(const SearchContext& context, const JoinPlan& plan, std::span<const JoinQuery> queries,
                 size_t memory, const std::function<void(std::span<const JoinedHit>)>& sink) {
  // A task's mirror images lie all over the index, and the more of them there are, the more share a block.
  constexpr size_t kMostPostingsPerTask = size_t{1} << 16;
  constexpr size_t kTaskBytesPerPosting = 2 * (2 * kNearestKept * sizeof(JoinedHit) + 2 * sizeof(Posting));
  const size_t postings_per_task = std::clamp(memory / threadCount() / kTaskBytesPerPosting,
                                              kMostPostingsPerTask / 16, kMostPostingsPerTask);
  const Collection& collection = context.collection;
  std::vector<PostingRun> runs;
  double total = 0;
  for (uint32_t index = 0; index < collection.indexes().size(); ++index) {
    if (!std::ranges::binary_search(queries, index, {}, [](const JoinQuery& one) { return one.video.index; }))
      continue;
    runs.push_back(allPostings(collection.indexes()[index], collection.firstKeyframe(index)));
    total += static_cast<double>(collection.indexes()[index].postingCount());
  }
  Progress progress("features compared", total);
  pipeline(
      [&]() -> std::optional<std::vector<Posting>> {
        std::vector<Posting> postings;
        while (!runs.empty() && postings.size() < postings_per_task) {
          const std::span<const Posting> some = runs.back()();
          for (const Posting& posting : some) {
            if (plan.askedAt(posting.keyframe)) postings.push_back(posting);
          }
          progress.advance(static_cast<double>(some.size()));
          if (!some.empty()) continue;
          runs.pop_back();
          if (!postings.empty()) break;
        }
        return postings.empty() ? std::nullopt : std::optional(std::move(postings));
      },
      [&](std::vector<Posting> postings) {
        std::vector<JoinedHit> found;
        joinPostings(context, plan, postings, false, found);
        joinPostings(context, plan, std::move(postings), true, found);
        return found;
      },
      [&](const std::vector<JoinedHit>& found) { sink(found); });
}

// Most hits are chance. Those of a copy come in numbers, and agree on how the picture was turned and scaled.
bool isBeyondChance(std::span<const JoinedHit> hits) {
  constexpr size_t kLeastAgreeing = 4;
  constexpr size_t kTooManyForChance = 32;
  if (hits.size() < kLeastAgreeing || hits.size() >= kTooManyForChance) return hits.size() >= kLeastAgreeing;
  const auto changeOf = [](const JoinedHit& hit) {
    const Place own = hit.mirrored ? Place(hit.own_place).mirrored() : Place(hit.own_place);
    return PlaceChange(Place(hit.place), own);
  };
  std::array<PlaceChange, kTooManyForChance> changes;
  std::ranges::transform(hits, changes.begin(), changeOf);
  const std::span all(changes.data(), hits.size());
  return std::ranges::any_of(all, [&](PlaceChange one) {
    return static_cast<size_t>(std::ranges::count_if(
               all, [&](PlaceChange other) { return one.isLike(other); })) >= kLeastAgreeing;
  });
}

// `hits` are those of a few keyframes of one query. Keeps the order of each keyframe's hits on each other.
void dropChanceHits(std::vector<JoinedHit>& hits, const JoinPlan& plan, uint64_t keyframes) {
  const auto blockOf = [&](const JoinedHit& hit) {
    const uint64_t first = plan.keyframesOf(plan.videoOf(hit.keyframe)).begin;
    return 2 * (hit.keyframe - (hit.keyframe - first) % kKeyframesPerBlock) + hit.mirrored;
  };
  radixSort(hits, std::bit_width(2 * keyframes), blockOf);
  auto kept = hits.begin();
  for (auto begin = hits.begin(), end = begin; begin != hits.end(); begin = end) {
    end = std::find_if(begin, hits.end(),
                       [&, block = blockOf(*begin)](auto& hit) { return blockOf(hit) != block; });
    if (isBeyondChance({begin, end})) kept = std::copy(begin, end, kept);
  }
  hits.erase(kept, hits.end());
}

}  // namespace

SelfJoin::SelfJoin(const SearchContext& context, std::span<const JoinQuery> queries,
                   const ReferenceFilter& live, size_t memory, std::span<const VideoId> elsewhere)
    : hits_(memory / 8) {
  const Collection& collection = context.collection;
  for (const JoinQuery& query : queries)
    first_keyframes_.push_back(first_keyframes_.back() + collection.keyframeCount(query.video));
  const JoinPlan plan(collection, queries, live, elsewhere);
  HitSorter sorter(first_keyframes_, memory / 4);
  joinQueries(context, plan, queries, memory / 2, [&](std::span<const JoinedHit> hits) { sorter.add(hits); });
  sorter.finish([&](std::vector<JoinedHit>& hits) { dropChanceHits(hits, plan, collection.keyframeCount()); },
                hits_);
}

HitSource SelfJoin::hitsOf(size_t query) const {
  return [this, first = first_keyframes_[query]](uint32_t keyframe, std::vector<Hit>& hits) {
    std::vector<JoinedHit> joined;
    appendValues(hits_.at(first + keyframe), joined);
    for (const JoinedHit& hit : joined) {
      const Place own(hit.own_place);
      hits.push_back({hit.keyframe, hit.mirrored, own.bits(), hit.mirrored ? own.mirrored() : own,
                      Place(hit.place), static_cast<float>(hit.weight) / JoinedHit::kStepsPerWeight});
    }
  };
}

}  // namespace micc
