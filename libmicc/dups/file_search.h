// Searching a library for the files of its own videos, as micc-query would. It needs no catalogue.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/task_files.h"
#include "libmicc/dups/stored_search.h"
#include "libmicc/query/decode.h"

namespace micc {

struct FileSearch {
  VideoId video;
  std::string path;
  std::set<VideoId> partners;  // that it is sought in
  bool everywhere = false;     // and in all others too
  std::set<VideoId> settled;   // but these
};

// nullopt if the file cannot be read.
using FileMatches = std::optional<std::vector<Match>>;

class FileSearcher {
 public:
  // `stored` is the Searcher of a StoredSearch. The arguments must outlive this.
  FileSearcher(const Searcher& stored, const SearchScope& scope, const Vocabulary& vocabulary,
               const FeatureSettings& settings, const WorkLimits& limits);

  std::vector<FileMatches> search(std::span<const FileSearch> searches, TaskFiles& files);

 private:
  FileMatches search(const FileSearch& wanted, TaskFiles& files);

  const SearchScope& scope_;
  Searcher searcher_;
  QueryDecoder decoder_;
};

}  // namespace micc
