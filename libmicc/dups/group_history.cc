#include "libmicc/dups/group_history.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <unordered_set>

#include "libmicc/io/hash.h"

namespace micc {
namespace {

// A sum, so that the order of the members does not count.
uint64_t stateOfGroup(const NumberedGroup& group) {
  uint64_t state = 0;
  for (const GroupMember& member : group.members)
    state += hashBytes(member.placed.file.path, hashBytes(asBytes(member.hash), member.keep));
  return state;
}

std::set<ContentHash> hashesOf(const DuplicateGroup& group) {
  std::set<ContentHash> hashes;
  for (const GroupMember& member : group) hashes.insert(member.hash);
  return hashes;
}

}  // namespace

std::vector<NumberedGroup> numberGroups(std::vector<DuplicateGroup> groups, bool overlaps,
                                        Catalogue& catalogue) {
  // Of equal claims the later number wins: it was made for these files when they left a larger group.
  // It goes to the later group, so the segments of one series, which have the same files, keep their order.
  std::vector<std::tuple<int, int64_t, size_t>> claims;
  std::vector<NumberedGroup> numbered;
  for (DuplicateGroup& group : groups) {
    for (GroupMember& member : group) {
      member.hash = catalogue.content(member.placed.file.content).value_or(ContentRow()).digest.hash;
      member.label = catalogue.label(member.placed.file.content, member.placed.file.path);
    }
    std::map<int64_t, int> votes;
    for (const ContentHash& hash : hashesOf(group)) {
      for (const int64_t number : catalogue.groupsOf(hash, overlaps)) ++votes[number];
    }
    for (const auto& [number, count] : votes) claims.emplace_back(count, number, numbered.size());
    numbered.push_back({0, std::move(group)});
  }
  std::ranges::sort(claims, std::greater());
  std::set<int64_t> taken;
  for (const auto& [votes, number, place] : claims) {
    if (numbered[place].number == 0 && taken.insert(number).second) numbered[place].number = number;
  }
  int64_t last = catalogue.lastGroup();
  for (NumberedGroup& group : numbered) {
    if (group.number == 0) group.number = ++last;
    for (const ContentHash& hash : hashesOf(group.members))
      catalogue.addToGroup(hash, group.number, overlaps);
  }
  return numbered;
}

std::vector<NumberedGroup> unannouncedGroups(const std::vector<NumberedGroup>& groups,
                                             const Catalogue& catalogue) {
  const auto announced = catalogue.announcedGroups();
  std::vector<NumberedGroup> news;
  for (const NumberedGroup& group : groups) {
    if (!announced.contains(stateOfGroup(group))) news.push_back(group);
  }
  return news;
}

void announceGroups(const std::vector<NumberedGroup>& groups,
                    const std::map<ContentId, std::vector<NameRow>>& examined, LibraryWriter& writer) {
  Catalogue& catalogue = writer.catalogue();
  auto former = catalogue.announcedGroups();
  for (const NumberedGroup& group : groups) {
    if (former.erase(stateOfGroup(group)) > 0) continue;
    std::vector<std::string> paths;
    for (const GroupMember& member : group.members) paths.push_back(member.placed.file.path);
    catalogue.setAnnounced(stateOfGroup(group), paths);
  }
  std::unordered_set<std::string_view> seen;
  for (const auto& [content, names] : examined) {
    for (const NameRow& name : names) seen.insert(name.path);
  }
  const auto isAccountedFor = [&](const std::string& path) {
    return seen.contains(path) || !catalogue.name(path);
  };
  for (const auto& [state, paths] : former) {
    if (std::ranges::all_of(paths, isAccountedFor)) catalogue.setAnnounced(state, {});
  }
  writer.commit();
}

}  // namespace micc
