#include "libmicc/dups/content.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "libmicc/cluster/hosted_name.h"

namespace micc {
namespace {

// A drive that ignores the case of letters, a bind mount, a link and a second node each give one folder
// several names.
bool liesWithin(const std::string& name, const std::string& folder) {
  const std::optional<FileStamp> wanted = stampOf(folder);
  const std::optional<HostedName> hosted = splitHostedName(name);
  const std::string folder_path = splitHostedName(folder).value_or(HostedName{"", folder}).path;
  for (std::filesystem::path above = hosted ? hosted->path : name;; above = above.parent_path()) {
    const std::string above_name = hosted ? hosted->nameOf(above) : above.string();
    if (above_name == folder) return true;
    const std::optional<FileStamp> stamp = stampOf(above_name);
    if (wanted && stamp && stamp->changed_ns == wanted->changed_ns && stamp->sameSizeAndTime(*wanted) &&
        ((stamp->inode == wanted->inode &&
          (stamp->device == wanted->device || hosted || folder_path != folder)) ||
         strcasecmp(above.c_str(), folder_path.c_str()) == 0))
      return true;
    if (!above.has_relative_path()) return false;
  }
}

// How many of `folders` are left from the first that holds the file under any of its names.
int rankAmong(const LibraryFile& file, const std::vector<std::string>& folders) {
  const auto holdsIt = [&](const std::string& folder) {
    const auto within = [&](const std::string& name) { return liesWithin(name, folder); };
    return within(file.path) || std::ranges::any_of(file.other_names, within);
  };
  return static_cast<int>(folders.end() - std::ranges::find_if(folders, holdsIt));
}

// Roughly how much picture a codec gets from a bit, beside H.264.
double efficiencyOf(std::string_view codec) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kEfficiencies = {{{"av1", 1.8},
                                                                                 {"hevc", 1.5},
                                                                                 {"vp9", 1.4},
                                                                                 {"h264", 1},
                                                                                 {"vp8", 0.8},
                                                                                 {"mpeg4", 0.4},
                                                                                 {"mpeg2video", 0.3}}};
  constexpr double kOlderOrIntraOnly = 0.2;
  const auto found = std::ranges::find(kEfficiencies, codec, [](const auto& entry) { return entry.first; });
  return found == kEfficiencies.end() ? kOlderOrIntraOnly : found->second;
}

struct FileTest {
  std::string_view reason;
  int64_t (*merit)(const PlacedFile&);
};

// A file that stays in any case comes early, so that the others can go.
constexpr auto kFileTests = std::to_array<FileTest>({
    {"the other copies are offline", [](const PlacedFile& one) -> int64_t { return one.isPresent(); }},
    {"the other copies may not last",
     [](const PlacedFile& one) -> int64_t { return one.place.transient.empty(); }},
    {"in a preferred folder", [](const PlacedFile& one) -> int64_t { return one.preference; }},
    {"the other copies are links", [](const PlacedFile& one) -> int64_t { return !one.is_link; }},
    {"protected", [](const PlacedFile& one) -> int64_t { return one.is_protected; }},
    {"belongs where it is", [](const PlacedFile& one) -> int64_t { return !one.place.bound.empty(); }},
    {"has sidecars or attributes", [](const PlacedFile& one) -> int64_t { return one.place.belongings; }},
    {"has other names",
     [](const PlacedFile& one) -> int64_t { return 2 * one.linked_to + one.shares_space; }},
    {"the others look like copies by their paths",
     [](const PlacedFile& one) -> int64_t { return -one.place.copy_likeness; }},
    {"oldest of equal copies", [](const PlacedFile& one) -> int64_t { return ~one.file.stamp.modified_ns; }},
});

}  // namespace

std::vector<PlacedFile> placeFiles(std::vector<LibraryFile> files, const KeepOptions& options,
                                   PlaceReader& places) {
  std::vector<PlacedFile> placed;
  for (LibraryFile& file : files) {
    if (file.status == Status::kChanged) continue;
    PlacedFile& one = placed.emplace_back(PlacedFile{std::move(file)});
    if (one.isPresent()) one.place = places.read(one.file);
    one.preference = rankAmong(one.file, options.preferred);
    one.is_protected = rankAmong(one.file, options.protected_paths) > 0;
    one.is_link = isSymbolicLink(one.file.path);
    one.linked_to = std::ranges::any_of(one.file.other_names, isSymbolicLink);
    one.shares_space = hasHardLinks(one.file.path);
  }
  std::ranges::sort(placed,
                    [](const PlacedFile& a, const PlacedFile& b) { return orderOfEquals(a, b).sign < 0; });
  return placed;
}

FileOrder orderOfEquals(const PlacedFile& first, const PlacedFile& second) {
  for (const FileTest& test : kFileTests) {
    if (test.merit(first) != test.merit(second))
      return {test.merit(first) > test.merit(second) ? -1 : 1, test.reason};
  }
  return {first.file.path.compare(second.file.path), "first by name of equal copies"};
}

double effectiveBitRate(const VideoFacts& facts) {
  return static_cast<double>(facts.bit_rate) * efficiencyOf(facts.codec);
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
