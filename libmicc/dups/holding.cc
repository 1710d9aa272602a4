#include "libmicc/dups/holding.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

namespace micc {
namespace {

int preferenceOf(const std::string& path, const std::vector<std::string>& preferred) {
  const auto holdsIt = [&](const std::string& folder) {
    return path == folder || path.starts_with(folder == "/" ? folder : folder + '/');
  };
  return static_cast<int>(preferred.end() - std::ranges::find_if(preferred, holdsIt));
}

}  // namespace

std::vector<HeldFile> heldFiles(std::vector<LibraryFile> files, const std::vector<std::string>& preferred,
                                PlaceReader& places) {
  std::vector<HeldFile> held;
  for (LibraryFile& file : files) {
    if (file.status == Status::kChanged) continue;
    HeldFile one{std::move(file)};
    const std::string& path = one.file.path;
    one.preference = preferenceOf(path, preferred);
    for (const std::string& name : one.file.other_names)
      one.preference = std::max(one.preference, preferenceOf(name, preferred));
    one.is_link = isSymbolicLink(path);
    one.linked_to = std::ranges::any_of(one.file.other_names, isSymbolicLink);
    std::error_code absent;
    one.shares_space = std::filesystem::hard_link_count(path, absent) > 1 && !absent;
    one.place = places.read(one.file);
    held.push_back(std::move(one));
  }
  std::ranges::sort(held, {}, [](const HeldFile& one) {
    return std::tuple(!one.isPresent(), !one.place.transient.empty(), -one.preference, one.is_link,
                      one.place.bound.empty(), !one.linked_to, -one.place.belongings, one.place.copy_likeness,
                      !one.shares_space, one.file.stamp.modified_ns, std::string_view(one.file.path));
  });
  return held;
}

double blankSeconds(const VideoEntry& entry) {
  const std::vector<double>& times = entry.thumbnail_times;
  double seconds = 0;
  for (size_t i = 0; i < times.size(); ++i) {
    if (entry.blank[i]) seconds += (i + 1 < times.size() ? times[i + 1] : entry.facts.duration) - times[i];
  }
  return std::max(seconds, 0.0);
}

}  // namespace micc
