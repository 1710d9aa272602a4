// The videos that queries are compared with: a library, or index files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/search/match.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

// The videos that one query is not to be told of, though others may be.
struct HiddenVideos {
  std::vector<VideoId> videos = {};
  std::vector<VideoId> namesakes = {};  // only if haveSameMeasures() with the query
};

// An index has no hash of a file, so its facts stand in for its bytes.
bool haveSameMeasures(const VideoFacts& one, const VideoFacts& other);

struct References {
  Vocabulary vocabulary;
  FeatureSettings settings;
  std::vector<Index> indexes;
  // The paths to report when a query matches a video. They lack the query's own, if it has the same bytes.
  std::function<std::vector<std::string>(VideoId, const VideoEntry& query)> paths;
  // That of one of those paths; may be empty.
  std::function<std::string(VideoId, const std::string& path)> label = [](VideoId, const std::string&) {
    return std::string();
  };
  // For a search on nodes, these two say beforehand where `paths` gives none. The first is for any query, and
  // in order.
  std::function<std::vector<VideoId>()> unreported = [] { return std::vector<VideoId>(); };
  std::function<HiddenVideos(const std::string& query_path)> hiddenFrom = {};
};

// All the indexes that the files hold.
std::vector<Index> openIndexes(const std::vector<std::string>& paths);

// There must be a folder. A file that several of the libraries have is reported once.
References openLibraryReferences(const std::vector<std::string>& folders);

// There must be a path.
References openIndexReferences(const std::vector<std::string>& named, Vocabulary vocabulary);

}  // namespace micc
