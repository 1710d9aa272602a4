#include "libmicc/dups/duplicates.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/dups/compare.h"
#include "libmicc/dups/grouping.h"
#include "libmicc/dups/lookalikes.h"
#include "libmicc/dups/originals.h"
#include "libmicc/dups/proof_keeper.h"
#include "libmicc/dups/shared_music.h"
#include "libmicc/index/shard.h"
#include "libmicc/library/selection.h"
#include "libmicc/search/version.h"

namespace micc {
namespace {

using NamesByContent = std::map<ContentId, std::vector<NameRow>>;

bool passesFilter(const Library& library, const NameRow& name, const FileFilter& filter) {
  if (name.stamp.size < filter.least_bytes || name.stamp.size > filter.most_bytes) return false;
  // Reading a video's length costs more than all else that is done for a file without copies.
  if (filter.least_seconds == 0 && std::isinf(filter.most_seconds)) return true;
  const std::optional<VideoId> video = library.video(name.content);
  if (!video) return false;
  const double seconds = library.segments()[video->index].video(video->video).entry.facts.duration;
  // As the table rounds it.
  const double shown = std::round(seconds * 100) / 100;
  return shown >= filter.least_seconds && shown <= filter.most_seconds;
}

NamesByContent wantedNames(const Library& library, const DuplicateOptions& options) {
  const std::optional<std::vector<std::string>>& names = options.names;
  std::unordered_set<std::string_view> wanted;
  if (names) wanted.insert(names->begin(), names->end());
  NamesByContent found;
  library.catalogue().visitNames("/", [&](NameRow name) {
    if (name.content != kNoContent && (!names || wanted.contains(name.path)))
      found[name.content].push_back(std::move(name));
    return true;
  });
  std::erase_if(found,
                [&](const auto& one) { return !passesFilter(library, one.second[0], options.filter); });
  return found;
}

std::vector<ContentId> idsOf(const NamesByContent& names) {
  std::vector<ContentId> ids;
  for (const auto& [id, rows] : names) ids.push_back(id);
  return ids;
}

// A video that has been filled in can show further sketches to be like it. Returns as fillInSketches().
bool fillInLookalikes(const std::string& folder, LibraryWriter& writer, const DuplicateOptions& options) {
  bool all_read = true;
  for (std::set<ContentId> tried;;) {
    const Library library(folder);
    std::vector<ContentId> alike = findLookalikes(library, idsOf(wantedNames(library, options)),
                                                  options.overlaps, options.indexing.limits);
    std::erase_if(alike, [&](ContentId sketch) { return !tried.insert(sketch).second; });
    if (alike.empty()) return all_read;
    all_read &= fillInSketches(writer, alike, options.indexing);
  }
}

bool needsNodes(const Library& library, const NamesByContent& names) {
  const auto isHosted = [](const NameRow& name) { return splitHostedName(name.path).has_value(); };
  return anyRemote(library.segments()) || std::ranges::any_of(names, [&](const auto& one) {
           return std::ranges::any_of(one.second, isHosted);
         });
}

// What the search found, and what the user has said of it.
struct Matches {
  Pairings all;
  std::set<ContentPair> tried;
  Pairings pairings = {};  // among the wanted contents, without the ignored pairs
  std::map<ContentId, std::set<ContentId>> disputed = {};
};

// If the user says that two copies of one video differ, one of them has something that no proof has seen.
Matches wantedMatches(const Catalogue& catalogue, const NamesByContent& names, double least_score) {
  Matches matches{bothWays(catalogue.pairings(kSearchVersion)), catalogue.tried(kSearchVersion)};
  const Pairings& all = matches.all;
  for (const auto& [own, other] : catalogue.ignoredContents()) {
    if (!all.contains(other)) continue;
    for (const auto& [match, pairing] : all.at(other)) {
      matches.disputed[own].insert(match);
      // Among many copies, this one may be all that links `other` with the rest.
      if (match == own || pairing.kind != MatchKind::kDuplicate) continue;
      for (const auto& [further, unused] : all.at(match)) matches.disputed[own].insert(further);
    }
  }
  for (const auto& [own, partners] : all) {
    for (const auto& [other, pairing] : partners) {
      if (std::ranges::max(pairing.stretches, {}, &SharedStretch::score).score < least_score) continue;
      if (names.contains(own) && names.contains(other) && !catalogue.isIgnored(own, other))
        matches.pairings[own][other] = pairing;
    }
  }
  for (auto& [own, others] : matches.disputed) others.erase(own);
  return matches;
}

// The contents that can be in a group, with their files as they are now.
std::vector<Content> findContents(const Library& library, const Catalogue& catalogue,
                                  const NamesByContent& names, const Matches& matches,
                                  const KeepOptions& options) {
  PlaceReader places;
  std::vector<Content> contents;
  for (const auto& [id, rows] : names) {
    if (rows.size() == 1 && !matches.all.contains(id)) continue;
    std::vector<PlacedFile> files = placeFiles(joinNames(rows), options, places);
    const std::optional<VideoId> video = library.video(id);
    if (files.empty() || !video) continue;
    if (library.catalogue().isIgnored(id, id)) files.resize(1);
    for (PlacedFile& placed : files) placed.is_chosen = catalogue.isChosen(placed.file);
    const VideoEntry entry = library.segments()[video->index].video(video->video).entry;
    contents.push_back({id, entry.facts, blankSeconds(entry), std::move(files)});
    if (matches.disputed.contains(id)) contents.back().disputed = matches.disputed.at(id);
  }
  return contents;
}

}  // namespace

Duplicates findDuplicates(const std::string& folder, const DuplicateOptions& options) {
  LibraryWriter writer(folder, options.indexing.if_locked);
  // A run that has indexed without `quick` has filled the library in already.
  const bool all_read =
      options.indexing.quick
          ? fillInLookalikes(folder, writer, options)
          : options.names || fillInSketches(writer, writer.catalogue().sketches(), options.indexing);
  const Library library(folder);
  NamesByContent names = wantedNames(library, options);
  const Workplace place{options.indexing.limits,
                        options.indexing.cluster.hasNodes() || needsNodes(library, names)};
  compareNewContents(library, idsOf(names), place, writer);
  Matches matches = wantedMatches(writer.catalogue(), names, options.least_score);

  // Each round can change which copy is the best or stands in for which. The disk is looked
  // at again before the last, so the answer is about the disk as it is now, however long the proofs took.
  ProofKeeper proofs(writer);
  const Prover prover = [&](const FilePair& pair, ProofDepth depth) { return proofs.answer(pair, depth); };
  Catalogue& catalogue = writer.catalogue();
  std::vector<Content> contents = findContents(library, catalogue, names, matches, options.keep);
  for (bool fresh = true;;) {
    Pairings pairings = matches.pairings;
    if (options.originals_first) setPhotosApart(contents, pairings);
    setSharedMusicApart(contents, pairings, prover);
    completeOverlaps(contents, pairings, prover);
    MissingPairs missing(matches.all, matches.tried);
    std::vector<DuplicateGroup> groups =
        groupCopies(contents, pairings, missing, options.keep.excerpts, prover);
    if (options.originals_first) putOriginalsFirst(groups, contents, pairings, prover);
    if (!missing.asked().empty()) {
      comparePairs(library, missing.asked(), place, writer);
      matches = wantedMatches(catalogue, names, options.least_score);
    }
    if (proofs.work(place) || !missing.asked().empty()) {
      fresh = false;
    } else if (!std::exchange(fresh, true)) {
      contents = findContents(library, catalogue, names, matches, options.keep);
    } else {
      std::vector<DuplicateGroup> overlaps;
      if (options.overlaps) overlaps = groupOverlaps(contents, pairings, groups);
      std::vector<NumberedGroup> numbered = numberGroups(std::move(groups), false, catalogue);
      std::ranges::move(numberGroups(std::move(overlaps), true, catalogue), std::back_inserter(numbered));
      writer.commit();
      return {std::move(numbered), std::move(names), proofs.someUnreadable() || !all_read};
    }
  }
}

std::vector<std::string> onePathEach(const Duplicates& found) {
  std::set<std::string_view> represented;
  for (const NumberedGroup& group : found.groups) {
    // A head that is offline represents nothing.
    if (!group.members[0].placed.isPresent()) continue;
    for (size_t i = 1; i < group.members.size(); ++i) represented.insert(group.members[i].placed.file.path);
  }
  std::vector<std::string> paths;
  for (const auto& [content, names] : found.names) {
    for (LibraryFile& file : joinNames(names)) {
      if (file.status != Status::kOffline && file.status != Status::kChanged &&
          !represented.contains(file.path))
        paths.push_back(std::move(file.path));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace micc
