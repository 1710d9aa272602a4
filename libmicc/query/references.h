// The videos that queries are compared with: a library, or index files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/search/match.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

struct References {
  Vocabulary vocabulary;
  FeatureSettings settings;
  std::vector<Index> indexes;
  std::vector<std::string> files;  // that hold the indexes, in order
  // The paths to report when a query matches a video. They lack the query's own, if it has the same bytes.
  std::function<std::vector<std::string>(VideoId, const VideoEntry& query)> paths;
};

// All the indexes that the files hold.
std::vector<Index> openIndexes(const std::vector<std::string>& paths);

References openLibraryReferences(const std::string& folder);

// There must be a path.
References openIndexReferences(const std::vector<std::string>& named, Vocabulary vocabulary);

}  // namespace micc
