#include "libmicc/dups/duplicates.h"

#include <algorithm>
#include <unordered_set>

#include "libmicc/dups/compare.h"
#include "libmicc/dups/inspector.h"
#include "libmicc/library/selection.h"
#include "libmicc/search/version.h"

namespace micc {
namespace {

using NamesByContent = std::map<ContentId, std::vector<NameRow>>;

NamesByContent wantedNames(const Catalogue& catalogue, const std::optional<std::vector<std::string>>& names) {
  std::unordered_set<std::string_view> wanted;
  if (names) wanted.insert(names->begin(), names->end());
  NamesByContent found;
  catalogue.visitNames("/", [&](NameRow name) {
    if (name.content != kNoContent && (!names || wanted.contains(name.path)))
      found[name.content].push_back(std::move(name));
    return true;
  });
  return found;
}

Pairings wantedPairings(const Catalogue& catalogue, const NamesByContent& names) {
  Pairings pairings = bothWays(catalogue.pairings(kSearchVersion));
  for (auto& [content, partners] : pairings) {
    std::erase_if(partners, [&, own = content](const auto& partner) {
      return !names.contains(own) || !names.contains(partner.first) ||
             catalogue.isIgnored(own, partner.first) || isOtherFootage(catalogue, own, partner.first);
    });
  }
  std::erase_if(pairings, [](const auto& entry) { return entry.second.empty(); });
  return pairings;
}

// The contents that can be in a group, with their files as they are now.
std::vector<Holding> findHoldings(const Library& library, const NamesByContent& names,
                                  const Pairings& pairings, const std::vector<std::string>& preferred) {
  std::vector<Holding> holdings;
  PlaceReader places;
  for (const auto& [content, rows] : names) {
    if (rows.size() == 1 && !pairings.contains(content)) continue;
    std::vector<HeldFile> files = heldFiles(joinNames(rows), preferred, places);
    const std::optional<VideoId> id = library.video(content);
    if (files.empty() || !id) continue;
    if (library.catalogue().isIgnored(content, content)) files.resize(1);
    const VideoEntry entry = library.segments()[id->index].video(id->video).entry;
    holdings.push_back({content, entry.facts, blankSeconds(entry), std::move(files)});
  }
  return holdings;
}

}  // namespace

Duplicates findDuplicates(const std::string& folder, const DuplicateOptions& options) {
  LibraryWriter writer(folder, options.if_locked);
  const Library library(folder);
  const NamesByContent names = wantedNames(library.catalogue(), options.names);
  std::vector<ContentId> contents;
  for (const auto& [content, rows] : names) contents.push_back(content);
  compareNewContents(library, contents, options.limits.memory, writer);

  // Each round can part a pair or change who stands in for whom. The last reads nothing but the stamps of
  // the files, so the answer is about the disk as it is now, however long the checks took.
  DeletionInspector inspector(writer);
  const DeletionJudge judge = [&](const Deletion& deletion) { return inspector.judge(deletion); };
  while (true) {
    Pairings pairings = wantedPairings(writer.catalogue(), names);
    const std::vector<Holding> holdings = findHoldings(library, names, pairings, options.preferred);
    completeOverlaps(holdings, pairings, judge);
    std::vector<DuplicateGroup> groups = groupCopies(holdings, pairings, judge);
    if (inspector.work(options.limits)) continue;
    if (options.overlaps)
      std::ranges::move(groupOverlaps(holdings, pairings, groups), std::back_inserter(groups));
    return {std::move(groups), inspector.someUnreadable()};
  }
}

}  // namespace micc
