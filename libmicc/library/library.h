// Reading a library (docs/library.md).
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/library/catalogue.h"
#include "libmicc/search/match.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

// The last commit before it was opened, whatever writers do later. It takes no lock, writes nothing, and
// reads the catalogue only as far as it is asked. Thread-safe.
class Library {
 public:
  // FileError if `folder` holds no library.
  explicit Library(const std::string& folder);
  ~Library();

  const Vocabulary& vocabulary() const;
  const FeatureSettings& settings() const;
  // VideoId::index counts these. There are none in an empty library.
  const std::vector<Index>& segments() const;

  // nullopt if the video has been forgotten or replaced, and only waits for a merge to drop it.
  std::optional<ContentId> content(VideoId video) const;
  std::optional<VideoId> video(ContentId content) const;
  // Those that have no content, in order.
  std::vector<VideoId> forgottenVideos() const;

  // The content of the file at `path`, if it was indexed under any name and has not changed since.
  std::optional<ContentId> contentAt(const std::string& path) const;

  // What to report when the file at `query_path` matches `video`: its byte-identical files, in order of path.
  // The query's own path is left out if it still has those bytes. Empty if the video is forgotten, or the
  // pair is ignored.
  std::vector<LibraryFile> references(VideoId video, const std::string& query_path) const;

  // A file that still has the video's bytes, if there is one.
  std::optional<std::string> presentPath(VideoId video) const;

  const Catalogue& catalogue() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
