// Several libraries, read as one.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "libmicc/library/library.h"

namespace micc {

// Thread-safe.
class JoinedLibraries {
 public:
  // There must be a folder. FileError if one cannot be searched together with the first.
  explicit JoinedLibraries(const std::vector<std::string>& folders);

  const Library& first() const { return libraries_.front(); }
  // VideoId::index counts these.
  const std::vector<Index>& segments() const { return segments_; }

  // As Library::references(), but without the files that an earlier library has too.
  std::vector<std::string> paths(VideoId video, const std::string& query_path) const;
  // From the first library that has one for the file.
  std::string label(VideoId video, const std::string& path) const;

  // The videos for which paths() gives none: whatever the query, in order; and besides for this query.
  std::vector<VideoId> unreported() const;
  std::vector<VideoId> hiddenFrom(const std::string& query_path) const;

 private:
  struct Home {
    size_t library;
    uint32_t segment;
  };

  // Calls `take` for each library that has the video's bytes under this name, in order.
  void forEachHolder(VideoId video, const std::string& path,
                     const std::function<void(size_t library, ContentId)>& take) const;

  std::deque<Library> libraries_;
  std::vector<uint32_t> first_segments_;  // of each library
  std::vector<Index> segments_;
  std::vector<Home> homes_;  // of the segments
};

}  // namespace micc
