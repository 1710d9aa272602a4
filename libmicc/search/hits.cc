#include "libmicc/search/hits.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "libmicc/io/radix_sort.h"

namespace micc {
namespace {

// Jegou, Douze and Schmid's weighting for 64 bits: exp(-h^2 / 16^2).
constexpr float kHammingWidth = 16;

// About a minute of a query, which takes 40 MB to look up. The paper's variants keep every hit.
constexpr size_t kPostingsPerBatch = 100'000;
constexpr size_t kPostingsPerPaperBatch = 1'000;

// Words are used so unevenly that the few longest lists would take most of the time, and they say the least.
// So a feature's nearest word is read up to this length, and its other words up to a half, a third and so on.
double longestList(const Collection& collection, const Query& query, const SearchOptions& options) {
  if (!options.runs(Stage::kGeometry)) return INFINITY;
  // Half as many lose 0.5% of the copies at 2M keyframes. A stored video must be compared for less than it
  // cost to index, so it does with half.
  const double postings_per_feature = query.words_per_feature > 1 ? 8000 : 4000;
  constexpr double kUsualFeatures = 300;
  // Beyond the paper's size, the limit must grow with the lists.
  constexpr double kLargeCollection = 2e6;
  // A query with few features has none to spare, and can afford longer lists.
  constexpr double kSpareKeyframes = 8;
  const auto keyframes = static_cast<double>(query.entry.keyframe_times.size());
  const double features = static_cast<double>(query.postings.count()) / query.words_per_feature;
  const auto stored = static_cast<double>(collection.keyframeCount());
  return postings_per_feature * std::max(1.0, kUsualFeatures * (keyframes + kSpareKeyframes) / features) *
         std::max(1.0, stored / kLargeCollection);
}

struct SortedProbes {
  std::vector<Probe> probes;
  std::vector<uint32_t> origins;  // twice the number of the posting, and one more for its mirror image
};

SortedProbes sortedProbes(const Collection& collection, const Quantiser& quantiser, const Query& query,
                          std::span<const Posting> postings, const SearchOptions& options) {
  const auto codeOf = [&](uint32_t origin) {
    const Code code{postings[origin / 2].signature, postings[origin / 2].word};
    return origin % 2 == 0 ? code : quantiser.mirror(code);
  };
  std::vector<uint64_t> order;  // an origin above a word
  order.reserve(2 * postings.size());
  for (uint32_t origin = 0; origin < 2 * postings.size(); origin += options.runs(Stage::kMirror) ? 1 : 2) {
    if (postings[origin / 2].word != kNoWord) order.push_back(uint64_t{origin} << 32 | codeOf(origin).word);
  }
  radixSort(order, std::bit_width(quantiser.wordCount() - 1),
            [](uint64_t one) { return static_cast<uint32_t>(one); });

  const double longest_of_nearest = longestList(collection, query, options);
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

std::vector<QueryBatch> batchesOf(const Query& query, const SearchOptions& options) {
  const size_t postings = options.method == Method::kFull ? kPostingsPerBatch : kPostingsPerPaperBatch;
  const size_t keyframes = query.postings.keyframes();
  const size_t count = std::min(keyframes, query.postings.count() / postings + 1);
  std::vector<QueryBatch> batches;
  for (size_t number = 0; number < count; ++number)
    batches.push_back({number, keyframes * number / count, keyframes * (number + 1) / count});
  return batches;
}

std::vector<Probe> probesOf(const Collection& collection, const Quantiser& quantiser, const Query& query,
                            const QueryBatch& batch, const SearchOptions& options) {
  return sortedProbes(collection, quantiser, query, query.postings.read(batch.begin, batch.end), options)
      .probes;
}

Lookup::Lookup(const Collection& collection, const Quantiser& quantiser, const Query& query,
               const QueryBatch& batch, const SearchOptions& options, const NeighbourhoodSource& source)
    : postings_(query.postings.read(batch.begin, batch.end)), outcomes_(2 * postings_.size()) {
  for (size_t bits = 0; bits < weights_.size(); ++bits)
    weights_[bits] = options.usesSignatures() ? std::exp(-std::pow(bits / kHammingWidth, 2.0F)) : 1;
  const auto [probes, origins] = sortedProbes(collection, quantiser, query, postings_, options);
  Neighbourhood found = source ? source(batch) : findNeighbourhood(collection, probes, options);
  near_ = std::move(found.near);
  ProbeOutcome outcome;
  for (size_t number = 0; number < origins.size(); ++number) {
    const ProbeResult& result = found.results.at(number);
    if (number == 0 || result.list_size != found.results[number - 1].list_size)
      outcome.idf_squared = collection.idfSquared(result.list_size);
    outcome.first += std::exchange(outcome.count, result.near);
    outcomes_[origins[number]] = outcome;
  }
}

void Lookup::appendHits(uint32_t posting, std::vector<Hit>& hits) const {
  for (const bool mirrored : {false, true}) {
    const ProbeOutcome& outcome = outcomes_[2 * size_t{posting} + mirrored];
    for (const NearFeature& near : std::span(near_).subspan(outcome.first, outcome.count))
      hits.push_back(
          {near.keyframe, posting, near.place, outcome.idf_squared * weights_[near.distance], mirrored});
  }
}

}  // namespace micc
