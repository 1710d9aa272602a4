// Decoding a video or still image into a query. This is the only step of a search that decodes the file.
#pragma once

#include <optional>
#include <string>

#include "libmicc/index/coder_worker.h"
#include "libmicc/query/shots.h"
#include "libmicc/search/query.h"

namespace micc {

struct DecodedQuery {
  std::optional<Query> query = {};      // unless none of the file could be read
  std::optional<FileError> error = {};  // why the file could not be read, or only in part
  bool not_video = false;               // the error is that it holds no video
};

class QueryDecoder : public WorkerPool {
 public:
  // `settings.features` are those of the index. The vocabulary must outlive the decoder.
  QueryDecoder(const Vocabulary& vocabulary, const CoderSettings& settings, const WorkLimits& limits);

  // Thumbnails are taken several times a second, so that every stored thumbnail has one of the same instant
  // to be compared with.
  DecodedQuery decode(const std::string& path);
  // The same pass then decodes every frame, and also gives how much each one changes.
  DecodedQuery decode(const std::string& path, std::vector<FrameChange>& changes);

 private:
  DecodedQuery decodeJob(const WorkerJob& job, const Talk& read_more);
};

// Why nothing can match this query, in a search with these options; empty if something can.
std::string whyUnsearchable(const VideoEntry& query, const SearchOptions& options);

// These two pass a decoded query from one process to another. The reader supplies the path, since the writer
// may know the file by another. It returns nullopt if the pieces stop short.
void writeQuery(const DecodedQuery& decoded, const PieceSink& write);
std::optional<DecodedQuery> readQuery(const std::string& path, const PieceSource& read);

}  // namespace micc
