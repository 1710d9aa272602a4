#include "libmicc/dups/stored_search.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/parallel.h"

namespace micc {
namespace {

// The rest of the memory is for the searches, the decoders and the catalogue.
constexpr int64_t kJoinShareOfMemory = 2;
// A group of up to one more than this has all its pairs compared.
constexpr int kRepresentatives = 8;

// All the videos of a library are searched for at once, and so get fewer tries than a query.
constexpr Patience kStoredPatience = {.pictures = 3, .same_scene = 3};

// Only among sound files: a video is no duplicate of its music.
std::vector<Searcher::BothWays> searchSoundFile(const SearchScope& scope, const Collection& collection,
                                                const JoinQuery& query, const ReferenceFilter& wanted) {
  const auto isRival = [&](VideoId other) {
    return (query.partners.empty() || std::ranges::binary_search(query.partners, other)) &&
           !scope.isForgotten(other) && wanted(other) && collection.entry(other).facts.isSoundAlone();
  };
  std::vector<Searcher::BothWays> found;
  const double length = collection.entry(query.video).facts.duration;
  for (Match& match : searchStoredSound(collection, query.video, isRival, kRepresentatives)) {
    // A coder decides how much of a nearly steady sound counts as heard, which can make a whole copy seem a
    // part.
    constexpr double kSameSeconds = 0.3;
    if (match.kind != MatchKind::kOverlap && std::abs(match.stretches[0].referenceTime(0)) < kSameSeconds &&
        std::abs(collection.entry(match.reference).facts.duration - length) < kSameSeconds)
      match.kind = MatchKind::kDuplicate;
    found.push_back({match.reference, match, {}});
  }
  return found;
}

}  // namespace

SearchOptions storedSearchOptions() { return {.most_copies = kRepresentatives, .patience = kStoredPatience}; }

StoredSearch::StoredSearch(const Searcher& searcher, const SearchScope& scope,
                           std::span<const JoinQuery> queries, const WorkLimits& limits)
    : searcher_(searcher),
      scope_(scope),
      queries_(queries),
      join_(
          searcher.context(), queries, [&](VideoId video) { return scope.isComparable(video); },
          limits.memory / kJoinShareOfMemory, scope.newcomers) {}

std::vector<Searcher::BothWays> StoredSearch::search(size_t number) const {
  const VideoId own = queries_[number].video;
  const ReferenceFilter is_open = [&](VideoId other) {
    return !(own < other && std::ranges::binary_search(scope_.newcomers, other)) &&
           !scope_.paired.contains({own, other});
  };
  const Collection& collection = searcher_.context().collection;
  return collection.entry(own).facts.isSoundAlone()
             ? searchSoundFile(scope_, collection, queries_[number], is_open)
             : searcher_.searchBothWays(own, join_.hitsOf(number), is_open);
}

void StoredSearch::search(size_t begin, size_t end,
                          const std::function<void(size_t, std::vector<Searcher::BothWays>)>& take) const {
  size_t next = begin;
  pipeline([&] { return next < end ? std::optional(next++) : std::nullopt; },
           [&](size_t number) { return search(number); },
           [&](std::vector<Searcher::BothWays> found) { take(begin++, std::move(found)); });
}

}  // namespace micc
