#include "libmicc/search/lookup.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "libmicc/io/radix_sort.h"
#include "libmicc/search/remote_lookup.h"

namespace micc {
namespace {

// About a minute of a query, which takes 40 MB to look up. The paper's variants keep every hit,
// and so need smaller batches.
constexpr size_t kPostingsPerBatch = 100'000;
constexpr size_t kPostingsPerPaperBatch = 1'000;

// Words are used so unevenly that the few longest lists would take most of the time, and they say the least.
// So a feature's nearest word is read up to this length, and its other words up to a half, a third and so on.
double longestList(const SearchContext& context, const Query& query) {
  if (!context.options.runs(Stage::kGeometry)) return INFINITY;
  // With half of this, 0.5% of the copies are lost at 2M keyframes.
  constexpr double kPostingsPerFeature = 8000;
  constexpr double kUsualFeatures = 300;
  // Beyond the paper's size, the limit must grow with the lists.
  constexpr double kLargeCollection = 2e6;
  // A query with few features has none to spare, and can afford longer lists.
  constexpr double kSpareKeyframes = 8;
  const auto keyframes = static_cast<double>(query.entry.keyframe_times.size());
  const double features = static_cast<double>(query.postings.count()) / query.words_per_feature;
  const auto stored = static_cast<double>(context.collection.keyframeCount());
  return kPostingsPerFeature * std::max(1.0, kUsualFeatures * (keyframes + kSpareKeyframes) / features) *
         std::max(1.0, stored / kLargeCollection);
}

struct SortedProbes {
  std::vector<Probe> probes;
  std::vector<uint32_t> origins;  // for each probe: twice its posting's number, plus 1 for a mirror image
};

SortedProbes sortedProbes(const SearchContext& context, const Query& query,
                          std::span<const Posting> postings) {
  const Quantiser& quantiser = context.quantiser;
  const auto codeOf = [&](uint32_t origin) {
    const Code code{postings[origin / 2].signature, postings[origin / 2].word};
    return origin % 2 == 0 ? code : quantiser.mirror(code);
  };
  std::vector<uint64_t> order;  // each has an origin in its high half, and a word in its low
  order.reserve(2 * postings.size());
  for (uint32_t origin = 0; origin < 2 * postings.size();
       origin += context.options.runs(Stage::kMirror) ? 1 : 2) {
    if (postings[origin / 2].word != kNoWord) order.push_back(uint64_t{origin} << 32 | codeOf(origin).word);
  }
  radixSort(order, std::bit_width(quantiser.wordCount() - 1),
            [](uint64_t one) { return static_cast<uint32_t>(one); });

  const double longest_of_nearest = longestList(context, query);
  std::vector<uint32_t> longest;
  for (size_t rank = 1; rank <= query.words_per_feature; ++rank)
    longest.push_back(static_cast<uint32_t>(std::min<double>(longest_of_nearest / rank, UINT32_MAX)));
  SortedProbes sorted;
  sorted.probes.reserve(order.size());
  sorted.origins.reserve(order.size());
  for (const uint64_t one : order) {
    const uint32_t origin = sorted.origins.emplace_back(one >> 32);
    const Code code = codeOf(origin);
    sorted.probes.push_back({code.signature, code.word, longest[origin / 2 % longest.size()]});
  }
  return sorted;
}

}  // namespace

float hammingWeight(int distance) {
  // Jegou, Douze and Schmid's weighting for 64 bits: exp(-h^2 / 16^2).
  constexpr float kHammingWidth = 16;
  static const std::array weights = [] {
    std::array<float, 65> all;
    for (size_t bits = 0; bits < all.size(); ++bits)
      all[bits] = std::exp(-std::pow(bits / kHammingWidth, 2.0F));
    return all;
  }();
  return weights[distance];
}

QueryBatch keyframesAround(const VideoEntry& query, Span window) {
  const auto countBelow = [&](double time) -> size_t {
    return std::ranges::lower_bound(query.keyframe_times, time) - query.keyframe_times.begin();
  };
  return {countBelow(window.start - kWindowMargin), countBelow(window.end + kWindowMargin)};
}

std::vector<QueryBatch> batchesOf(const Query& query, Span window, const SearchOptions& options) {
  const std::vector<double>& times = query.entry.keyframe_times;
  const auto [first, end] = keyframesAround(query.entry, window);
  const size_t keyframes = end - first;
  const size_t postings = options.method == Method::kFull ? kPostingsPerBatch : kPostingsPerPaperBatch;
  const size_t count = std::min(keyframes, query.postings.count() * keyframes / times.size() / postings + 1);
  std::vector<QueryBatch> batches;
  batches.reserve(count);
  for (size_t number = 0; number < count; ++number)
    batches.push_back({first + keyframes * number / count, first + keyframes * (number + 1) / count});
  return batches;
}

Lookup::Lookup(const SearchContext& context, const Query& query, QueryBatch batch)
    : options_(context.options),
      words_per_feature_(query.words_per_feature),
      postings_(query.postings.read(batch.begin, batch.end)),
      outcomes_(2 * postings_.size()) {
  const auto& [collection, quantiser, options, norms] = context;
  const auto [probes, origins] = sortedProbes(context, query, postings_);
  neighbourhood_ = gatherNeighbourhood(collection, probes, options);
  ProbeOutcome outcome;
  size_t probe = 0;
  int64_t list_size = -1;
  for (const auto& [results, near] : neighbourhood_) {
    outcome.first = near.data();
    for (const ProbeResult& result : results) {
      if (std::exchange(list_size, result.list_size) != result.list_size)
        outcome.idf_squared = collection.idfSquared(result.list_size);
      outcome.count = result.near;
      outcomes_[origins.at(probe++)] = outcome;
      outcome.first += result.near;
    }
  }
}

uint32_t Lookup::firstPosting(uint32_t keyframe) const {
  return std::ranges::lower_bound(postings_, keyframe, {}, &Posting::keyframe) - postings_.begin();
}

void Lookup::appendHits(uint32_t keyframe, std::vector<Hit>& hits) const {
  const uint32_t end = firstPosting(keyframe + 1);
  for (uint32_t feature = firstPosting(keyframe); feature < end; feature += words_per_feature_) {
    const size_t first = hits.size();
    const std::array places = {postings_[feature].place, postings_[feature].place.mirrored()};
    float total = 0;
    for (size_t probe = 2 * size_t{feature}; probe < 2 * (feature + words_per_feature_); ++probe) {
      const ProbeOutcome& outcome = outcomes_[probe];
      for (const NearFeature& near : std::span(outcome.first, outcome.count)) {
        const float weight =
            outcome.idf_squared * (options_.usesSignatures() ? hammingWeight(near.distance) : 1);
        hits.push_back({near.keyframe, probe % 2, feature, places[probe % 2], Place(near.place), weight});
        total += weight;
      }
    }
    if (!options_.runs(Stage::kBurstiness)) continue;
    for (Hit& hit : std::span(hits).subspan(first)) hit.weight = sharedOut(hit.weight, total);
  }
}

float Lookup::norm(uint32_t keyframe) const {
  std::map<uint32_t, int> counts;
  float sum = 0;
  const uint32_t end = firstPosting(keyframe + 1);
  for (size_t number = firstPosting(keyframe); number < end; number += words_per_feature_)
    sum += outcomes_[2 * number].idf_squared * static_cast<float>(2 * counts[postings_[number].word]++ + 1);
  return std::sqrt(sum);
}

}  // namespace micc
