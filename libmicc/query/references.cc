#include "libmicc/query/references.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <tuple>

#include "libmicc/io/error.h"
#include "libmicc/library/joined_libraries.h"

namespace micc {
namespace {

// An index this small is checked whole when it is opened, which takes a few hundredths of a second. Of a
// larger one, only the parts that a query reads are.
constexpr uint64_t kPostingsCheckedWhole = 4'000'000;

// An index has paths as they were typed, perhaps in another folder than this one.
bool isPathOfQuery(const std::string& stored, const std::string& query) {
  const std::string path = libraryPath(query);
  const std::string relative = std::filesystem::path(stored).lexically_normal();
  return libraryPath(stored) == path || (!stampOf(stored) && path.ends_with('/' + relative));
}

// It reads the paths of all the videos, once it is first asked.
std::function<HiddenVideos(const std::string&)> namesakeFinder(const std::vector<Index>& indexes) {
  using Videos = std::multimap<std::string, std::pair<VideoId, std::string>>;
  const auto lastName = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  return [=, videos = std::optional<Videos>()](const std::string& query) mutable {
    if (!videos) {
      videos.emplace();
      for (VideoId id; id.index < indexes.size(); ++id.index) {
        for (id.video = 0; id.video < indexes[id.index].videoCount(); ++id.video) {
          const std::string path = indexes[id.index].video(id.video).entry.path;
          videos->emplace(lastName(path), std::pair(id, path));
        }
      }
    }
    HiddenVideos hidden;
    for (auto [next, end] = videos->equal_range(lastName(query)); next != end; ++next) {
      if (isPathOfQuery(next->second.second, query)) hidden.namesakes.push_back(next->second.first);
    }
    return hidden;
  };
}

}  // namespace

bool haveSameMeasures(const VideoFacts& one, const VideoFacts& other) {
  const auto measures = [](const VideoFacts& facts) {
    return std::tie(facts.duration, facts.width, facts.height, facts.codec, facts.bit_rate);
  };
  return measures(one) == measures(other);
}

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
      [libraries](VideoId video, const VideoEntry& query) { return libraries->paths(video, query.path); },
      [libraries](VideoId video, const std::string& path) { return libraries->label(video, path); },
      [libraries] { return libraries->unreported(); },
      [libraries](const std::string& query) { return HiddenVideos{libraries->hiddenFrom(query)}; }};
  for (const Index& segment : references.indexes) {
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
  const auto pathsOf = [indexes](VideoId id, const VideoEntry& query) {
    const VideoEntry stored = indexes[id.index].video(id.video).entry;
    const bool is_query =
        haveSameMeasures(stored.facts, query.facts) && isPathOfQuery(stored.path, query.path);
    return is_query ? std::vector<std::string>() : std::vector{stored.path};
  };
  References references{std::move(vocabulary), settings.features, indexes, pathsOf};
  references.hiddenFrom = namesakeFinder(indexes);
  return references;
}

}  // namespace micc
