#include "libmicc/query/references.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <tuple>

#include "libmicc/io/error.h"
#include "libmicc/library/joined_libraries.h"

namespace micc {
namespace {

// An index this small is checked whole when it is opened, which takes a few hundredths of a second. Of a
// larger one, only the parts that a query reads are.
constexpr uint64_t kPostingsCheckedWhole = 4'000'000;

// An index has no hash of a file, so its facts stand in for its bytes. It has paths as they were typed,
// perhaps in another folder than this one.
bool isQueryItself(const VideoEntry& stored, const VideoEntry& query) {
  const auto measures = [](const VideoFacts& facts) {
    return std::tie(facts.duration, facts.width, facts.height, facts.codec, facts.bit_rate);
  };
  if (measures(stored.facts) != measures(query.facts)) return false;
  const std::string path = libraryPath(query.path);
  const std::string relative = std::filesystem::path(stored.path).lexically_normal();
  return libraryPath(stored.path) == path || (!stampOf(stored.path) && path.ends_with('/' + relative));
}

}  // namespace

std::vector<Index> openIndexes(const std::vector<std::string>& paths) {
  std::vector<Index> indexes;
  for (const std::string& path : paths) {
    for (const Index& index : Index::open(path)) indexes.push_back(index);
  }
  return indexes;
}

References openLibraryReferences(const std::vector<std::string>& folders) {
  const auto libraries = std::make_shared<const JoinedLibraries>(folders);
  References references{
      libraries->first().vocabulary(),
      libraries->first().settings(),
      libraries->segments(),
      {},
      [libraries](VideoId video, const VideoEntry& query) { return libraries->paths(video, query.path); },
      [libraries](VideoId video, const std::string& path) { return libraries->label(video, path); }};
  for (const Index& segment : references.indexes) {
    references.files.push_back(segment.name());
    references.settings.sound |= segment.settings().features.sound;
  }
  return references;
}

References openIndexReferences(const std::vector<std::string>& named, Vocabulary vocabulary) {
  std::vector<std::string> paths;
  for (const std::string& path : named) {
    std::error_code unknown;
    if (std::filesystem::is_directory(path, unknown))
      throw UsageError(path + " is a folder; a library goes with -l");
    if (std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
  }
  const std::vector<Index> indexes = openIndexes(paths);
  const IndexSettings settings{indexes.at(0).settings().features, vocabulary.identity()};
  uint64_t postings = 0;
  for (const Index& index : indexes) {
    requireCompatible(index, settings);
    if ((postings += index.postingCount() + index.ofSound().postingCount()) <= kPostingsCheckedWhole)
      index.check();
  }
  return {std::move(vocabulary), settings.features, indexes, paths,
          [indexes](VideoId id, const VideoEntry& query) {
            const VideoEntry stored = indexes[id.index].video(id.video).entry;
            return isQueryItself(stored, query) ? std::vector<std::string>() : std::vector{stored.path};
          }};
}

}  // namespace micc
