#include "libmicc/dups/held_folders.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "libmicc/video/file_kind.h"

namespace micc {
namespace {

using StandIns = std::map<std::string, std::string>;

// With the slash at its end.
std::string commonFolder(const std::string& one, const std::string& other) {
  const std::string common(one.begin(), std::ranges::mismatch(one, other).in1);
  return common.substr(0, common.rfind('/') + 1);
}

// Nothing if the folder holds media that stay, or cannot be read to its end.
std::optional<size_t> countOtherFiles(const std::string& folder, const std::set<NameKind>& compared,
                                      const StandIns& stand_ins) {
  size_t others = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string path = entry->path();
    std::error_code dangling;
    if (stand_ins.contains(path) || entry->is_directory(dangling)) continue;
    if (compared.contains(kindOfName(path))) return std::nullopt;
    ++others;
  }
  return error ? std::nullopt : std::optional(others);
}

// The range is all the redundant files below some folder.
void addHeldFolders(StandIns::const_iterator first, StandIns::const_iterator last, const StandIns& stand_ins,
                    std::vector<HeldFolder>& found) {
  if (first == last || std::next(first) == last) return;
  const std::string folder = commonFolder(first->first, std::prev(last)->first);
  std::string holder = first->second;
  std::set<NameKind> compared = {NameKind::kVideo};
  bool held = true;
  for (auto spare = first; held && spare != last; ++spare) {
    held = !spare->second.starts_with(folder);
    holder = commonFolder(holder, spare->second);
    compared.insert(kindOfName(spare->first));
  }
  if (const std::optional<size_t> others =
          held ? countOtherFiles(folder, compared, stand_ins) : std::nullopt) {
    if (holder.size() > 1) holder.pop_back();
    found.push_back({folder.substr(0, folder.size() - 1), holder, {}, *others});
    for (; first != last; ++first) found.back().spares.push_back(first->first);
    return;
  }
  while (first != last) {
    const size_t slash = first->first.find('/', folder.size());
    // '0' is the byte after '/'.
    const auto next = slash == std::string::npos ? std::next(first)
                                                 : stand_ins.lower_bound(first->first.substr(0, slash) + '0');
    addHeldFolders(std::exchange(first, next), next, stand_ins, found);
  }
}

}  // namespace

std::vector<HeldFolder> findHeldFolders(const std::map<std::string, std::string>& stand_ins) {
  std::vector<HeldFolder> found;
  addHeldFolders(stand_ins.begin(), stand_ins.end(), stand_ins, found);
  return found;
}

}  // namespace micc
