#include "libmicc/library/arrivals.h"

#include <map>
#include <tuple>
#include <unordered_map>

namespace micc {
namespace {

// libraryPath() for many files, which resolves each folder once.
class PathResolver {
 public:
  std::string resolve(const std::string& path) {
    const size_t name_start = path.rfind('/') + 1;
    const auto [known, is_new] = folders_.try_emplace(path.substr(0, name_start));
    std::string& folder = known->second;
    if (is_new) {
      folder = libraryPath(known->first + ".");
      if (!folder.ends_with('/')) folder += '/';
    }
    return std::string(folder).append(path, name_start);
  }

 private:
  std::unordered_map<std::string, std::string> folders_;
};

// A renamed file keeps these.
using Birthmark = std::tuple<uint64_t, int64_t, int64_t>;
Birthmark birthmarkOf(const FileStamp& stamp) { return {stamp.inode, stamp.size, stamp.modified_ns}; }

std::map<Birthmark, NameRow> readFailures(const Catalogue& catalogue) {
  std::map<Birthmark, NameRow> failures;
  for (const NameRow& name : catalogue.namesOf(kNoContent)) {
    failures.emplace(birthmarkOf(name.stamp), name);
  }
  return failures;
}

// Fills in file.before. A failure that the user names is always tried again, and so is sound once it is
// wanted.
bool isDescribed(Arrival& file, const Catalogue::NameFinder& findName) {
  bool described = true;
  for (const std::string& name : file.names) {
    std::optional<NameRow> row = findName(name);
    described &=
        row && row->stamp == file.stamp && row->retry == Retry::kNever &&
        !(row->content == kNoContent && (file.named || (file.may_be_sound && row->cause == kOnlySound)));
    if (!file.before) file.before = std::move(row);
  }
  return described;
}

}  // namespace

std::vector<Arrival> findArrivals(const std::vector<FoundFile>& files, const Media& media,
                                  const Catalogue& catalogue, const PipeCopies& pipes, Recorder& recorder,
                                  std::vector<std::string>* names) {
  const std::map<Birthmark, NameRow> failures = readFailures(catalogue);
  PathResolver resolver;
  const Catalogue::NameFinder findName = catalogue.nameFinder();
  std::vector<Arrival> arrivals;

  for (const FoundFile& found : files) {
    Arrival file{{resolver.resolve(found.path)},
                 pipes.shown(found.path),
                 {found.device, found.inode, found.size, found.modified_ns, found.changed_ns},
                 found.named};
    file.may_be_sound = (found.named || media.sound) && catalogue.settings().features.sound;
    file.piped_name = pipes.lastingName(found.path);
    if (file.piped_name && file.piped_name->starts_with('/')) file.piped_name = libraryPath(*file.piped_name);
    for (const std::string& other : found.other_names) file.names.push_back(resolver.resolve(other));
    if (names != nullptr) names->insert(names->end(), file.names.begin(), file.names.end());
    if (isDescribed(file, findName)) {
      if (file.named && file.before) recorder.tell(file.shown_name, file.before->status, file.before->cause);
      continue;
    }
    const auto failure = failures.find(birthmarkOf(file.stamp));
    if (!file.before && failure != failures.end()) file.before = failure->second;
    arrivals.push_back(std::move(file));
  }
  return arrivals;
}

}  // namespace micc
