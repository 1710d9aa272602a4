#include "libmicc/dups/compare.h"

#include <algorithm>
#include <map>

#include "libmicc/dups/closer_look.h"
#include "libmicc/dups/pairing.h"
#include "libmicc/io/progress.h"
#include "libmicc/search/version.h"

namespace micc {
namespace {

// Videos of this many keyframes have their doubts settled together, and a kill can lose the work on them.
constexpr size_t kKeyframesPerRound = 8192;

SearchScope scopeOf(const Library& library) {
  SearchScope scope{library.forgottenVideos()};
  for (const ContentId sketch : library.catalogue().sketches())
    scope.sketches.push_back(library.video(sketch).value());
  std::ranges::sort(scope.sketches);
  return scope;
}

std::vector<PairingRow> rowsOf(const Library& library, const SearchScope& scope,
                               std::span<const FoundPair> pairs) {
  std::vector<PairingRow> rows;
  for (const auto& [query, found, round] : pairs) {
    if (!scope.isComparable(found.reference)) continue;
    const ContentId own = library.content(query).value();
    const ContentId other = library.content(found.reference).value();
    if (found.forward) rows.push_back({own, other, pairingOf(*found.forward)});
    if (found.backward) rows.push_back({other, own, pairingOf(*found.backward)});
  }
  return rows;
}

std::vector<size_t> roundsOf(std::span<const JoinQuery> queries, const Collection& collection) {
  std::vector<size_t> rounds;
  for (size_t round = 0; rounds.size() < queries.size(); ++round) {
    for (size_t keyframes = 0; rounds.size() < queries.size() && keyframes < kKeyframesPerRound;
         rounds.push_back(round))
      keyframes += 1 + collection.keyframeCount(queries[rounds.size()].video);
  }
  return rounds;
}

// Nodes take many rounds together: a minute's work or so for each core, and enough to make it worth their
// while to read the whole library's lists.
size_t roundsAtOnce(const NodeComparer& nodes, const Collection& collection) {
  constexpr size_t kRoundsPerCore = 4;
  constexpr size_t kMostPasses = 8;
  return std::max(kRoundsPerCore * nodes.cores(),
                  collection.keyframeCount() / kKeyframesPerRound / kMostPasses);
}

// Stores what the searches for `queries` find. `noteDone` is called for each, before the commit that has its
// rows.
void searchLibrary(const Library& library, std::span<const JoinQuery> queries, const SearchScope& scope,
                   const Workplace& place, LibraryWriter& writer,
                   const std::function<void(const JoinQuery&)>& noteDone) {
  if (queries.empty()) return;
  std::optional<NodeComparer> nodes;
  if (place.nodes) nodes.emplace(library, scope, place.limits);
  const Quantiser quantiser(library.vocabulary(), {.device = Device::kCpu}, 0);
  const Searcher searcher(library.segments(), quantiser, storedSearchOptions());
  const Collection& collection = searcher.context().collection;
  CloserLook closer_look(library, searcher, scope, place.limits, nodes ? &*nodes : nullptr);
  std::optional<StoredSearch> here;
  if (!nodes) here.emplace(searcher, scope, queries, place.limits);
  const std::vector<size_t> rounds = roundsOf(queries, collection);
  Progress progress("comparisons", static_cast<double>(queries.size()));
  for (size_t first = 0, end = 0; first < queries.size(); first = end) {
    end = std::ranges::lower_bound(rounds, rounds[first] + (nodes ? roundsAtOnce(*nodes, collection) : 1)) -
          rounds.begin();
    std::vector<FoundPair> pairs;
    const auto add = [&](size_t number, std::vector<Searcher::BothWays> all) {
      for (Searcher::BothWays& found : all)
        pairs.push_back({queries[number].video, std::move(found), rounds[number]});
      progress.advance();
    };
    if (here) here->search(first, end, add);
    if (nodes) {
      for (size_t number = first;
           auto& all : nodes->searchStored(queries.subspan(first, end - first), collection))
        add(number++, std::move(all));
    }
    closer_look.revise(pairs);
    writer.catalogue().addPairings(kSearchVersion, rowsOf(library, scope, pairs));
    std::ranges::for_each(queries.subspan(first, end - first), noteDone);
    writer.commitIfDue();
  }
  writer.commit();
}

}  // namespace

void compareNewContents(const Library& library, const std::vector<ContentId>& contents,
                        const Workplace& place, LibraryWriter& writer) {
  Catalogue& catalogue = writer.catalogue();
  SearchScope scope = scopeOf(library);
  std::map<VideoId, ContentId> newcomers;
  for (const ContentId content : contents) {
    if (catalogue.isCompared(content, kSearchVersion)) continue;
    const std::optional<VideoId> video = library.video(content);
    if (video && scope.isComparable(*video)) newcomers[*video] = content;
  }
  std::vector<JoinQuery> queries;
  queries.reserve(newcomers.size());
  // A content is searched for again when one of its copies is forgotten, since that may have stood for more.
  const Pairings known = newcomers.empty() ? Pairings() : bothWays(catalogue.pairings(kSearchVersion));
  for (const auto& [video, content] : newcomers) {
    queries.push_back({video});
    scope.newcomers.push_back(video);
    if (!known.contains(content)) continue;
    for (const auto& [other, pairing] : known.at(content))
      scope.paired.emplace(video, library.video(other).value());
  }
  searchLibrary(library, queries, scope, place, writer, [&](const JoinQuery& query) {
    catalogue.setCompared(newcomers.at(query.video), kSearchVersion);
  });
}

void comparePairs(const Library& library, const std::set<ContentPair>& pairs, const Workplace& place,
                  LibraryWriter& writer) {
  Catalogue& catalogue = writer.catalogue();
  std::map<VideoId, std::set<VideoId>> partners;
  for (const auto& [own, other] : pairs)
    partners[library.video(own).value()].insert(library.video(other).value());
  std::vector<JoinQuery> queries;
  queries.reserve(partners.size());
  for (const auto& [video, others] : partners) queries.push_back({video, {others.begin(), others.end()}});
  searchLibrary(library, queries, scopeOf(library), place, writer, [&](const JoinQuery& query) {
    for (const VideoId other : query.partners)
      catalogue.setTried({library.content(query.video).value(), library.content(other).value()},
                         kSearchVersion);
  });
}

}  // namespace micc
