#include "libmicc/dups/compare.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "libmicc/dups/closer_look.h"
#include "libmicc/dups/pairing.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/sketch.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/self_join.h"
#include "libmicc/search/version.h"

namespace micc {
namespace {

// The rest of the memory is for the searches, the decoders and the catalogue.
constexpr int64_t kJoinShareOfMemory = 2;
// Videos of this many keyframes have their doubts settled together, and a kill can lose the work on them.
constexpr size_t kKeyframesPerRound = 8192;
// A group of up to one more than this has all its pairs compared.
constexpr int kRepresentatives = 8;

// All the videos of a library are searched for at once, and so get fewer tries than a query.
constexpr Patience kStoredPatience = {.pictures = 3, .same_scene = 3};

// Says whether the search for the first video is to compare it with the second.
using PairFilter = std::function<bool(VideoId, VideoId)>;

// A sketch is too sparse to be judged.
bool isComparable(const Library& library, VideoId video) {
  const std::optional<ContentId> content = library.content(video);
  return content && !isSketch(library.catalogue().content(*content).value());
}

std::vector<PairingRow> rowsOf(const Library& library, std::span<const FoundPair> pairs) {
  std::vector<PairingRow> rows;
  for (const auto& [query, found] : pairs) {
    if (!isComparable(library, found.reference)) continue;
    const ContentId own = library.content(query).value();
    const ContentId other = library.content(found.reference).value();
    if (found.forward) rows.push_back({own, other, pairingOf(*found.forward)});
    if (found.backward) rows.push_back({other, own, pairingOf(*found.backward)});
  }
  return rows;
}

// Only among sound files: a video is no duplicate of its music.
std::vector<Searcher::BothWays> searchSoundFile(const Library& library, const Collection& collection,
                                                const JoinQuery& query, const ReferenceFilter& wanted) {
  const auto isRival = [&](VideoId other) {
    return (query.partners.empty() || std::ranges::binary_search(query.partners, other)) &&
           library.content(other) && wanted(other) && collection.entry(other).facts.isSoundAlone();
  };
  std::vector<Searcher::BothWays> found;
  for (const Match& match : searchStoredSound(collection, query.video, isRival, kRepresentatives))
    found.push_back({match.reference, match, {}});
  return found;
}

// Stores what the searches for `queries` find. `noteDone` is called for each, before the commit that has its
// rows.
void searchLibrary(const Library& library, std::span<const JoinQuery> queries, const PairFilter& wanted,
                   const WorkLimits& limits, LibraryWriter& writer,
                   const std::function<void(const JoinQuery&)>& noteDone) {
  if (queries.empty()) return;
  const Quantiser quantiser(library.vocabulary(), {.device = Device::kCpu}, 0);
  const Searcher searcher(library.segments(), quantiser,
                          {.most_copies = kRepresentatives, .patience = kStoredPatience});
  CloserLook closer_look(library, searcher, limits);
  const SelfJoin join(
      searcher.context(), queries, [&](VideoId video) { return isComparable(library, video); },
      limits.memory / kJoinShareOfMemory);
  Progress progress("comparisons", static_cast<double>(queries.size()));
  for (size_t first = 0, end = 0; first < queries.size(); first = end) {
    for (size_t keyframes = 0; end < queries.size() && keyframes < kKeyframesPerRound; ++end)
      keyframes += 1 + searcher.context().collection.keyframeCount(queries[end].video);
    const auto round = std::views::iota(first, end);
    std::vector<FoundPair> pairs;
    pipelineOver(
        round,
        [&](size_t number) {
          const VideoId own = queries[number].video;
          const ReferenceFilter open = std::bind_front(wanted, own);
          return std::pair(
              own, searcher.context().collection.entry(own).facts.isSoundAlone()
                       ? searchSoundFile(library, searcher.context().collection, queries[number], open)
                       : searcher.searchBothWays(own, join.hitsOf(number), open));
        },
        [&](std::pair<VideoId, std::vector<Searcher::BothWays>> all) {
          for (Searcher::BothWays& found : all.second) pairs.push_back({all.first, std::move(found)});
          progress.advance();
        });
    closer_look.revise(pairs);
    writer.catalogue().addPairings(kSearchVersion, rowsOf(library, pairs));
    for (const size_t number : round) noteDone(queries[number]);
    writer.commitIfDue();
  }
  writer.commit();
}

}  // namespace

void compareNewContents(const Library& library, const std::vector<ContentId>& contents,
                        const WorkLimits& limits, LibraryWriter& writer) {
  Catalogue& catalogue = writer.catalogue();
  std::map<VideoId, ContentId> newcomers;
  for (const ContentId content : contents) {
    if (catalogue.isCompared(content, kSearchVersion)) continue;
    const std::optional<VideoId> video = library.video(content);
    if (video && isComparable(library, *video)) newcomers[*video] = content;
  }
  std::vector<JoinQuery> queries;
  queries.reserve(newcomers.size());
  for (const auto& [video, content] : newcomers) queries.push_back({video});
  // A content is searched for again when one of its copies is forgotten, since that may have stood for more.
  const Pairings known = queries.empty() ? Pairings() : bothWays(catalogue.pairings(kSearchVersion));
  const auto isOpen = [&](VideoId own, VideoId other) {
    if (own < other && newcomers.contains(other)) return false;
    return !findPairing(known, newcomers.at(own), library.content(other).value_or(kNoContent));
  };
  searchLibrary(library, queries, isOpen, limits, writer, [&](const JoinQuery& query) {
    catalogue.setCompared(newcomers.at(query.video), kSearchVersion);
  });
}

void comparePairs(const Library& library, const std::set<ContentPair>& pairs, const WorkLimits& limits,
                  LibraryWriter& writer) {
  Catalogue& catalogue = writer.catalogue();
  std::map<VideoId, std::set<VideoId>> partners;
  for (const auto& [own, other] : pairs)
    partners[library.video(own).value()].insert(library.video(other).value());
  std::vector<JoinQuery> queries;
  queries.reserve(partners.size());
  for (const auto& [video, others] : partners) queries.push_back({video, {others.begin(), others.end()}});
  const auto all = [](VideoId, VideoId) { return true; };
  searchLibrary(library, queries, all, limits, writer, [&](const JoinQuery& query) {
    for (const VideoId other : query.partners)
      catalogue.setTried({library.content(query.video).value(), library.content(other).value()},
                         kSearchVersion);
  });
}

}  // namespace micc
