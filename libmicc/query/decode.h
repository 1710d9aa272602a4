// Decoding a video or still image into a query. This is the only step of a search that opens the file.
#pragma once

#include <optional>
#include <string>

#include "libmicc/features/feature_settings.h"
#include "libmicc/io/error.h"
#include "libmicc/io/records.h"
#include "libmicc/search/query.h"

namespace micc {

struct DecodedQuery {
  std::optional<Query> query = {};      // unless none of the file could be read
  std::optional<FileError> error = {};  // why the file could not be read, or only in part
  bool not_video = false;               // the error is that it holds no video
};

// `settings` are those of the index. Thumbnails are taken several times a second, so that every stored
// thumbnail has one of the same instant to be compared with.
DecodedQuery decodeQuery(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                         const CodingOptions& coding);

// These two pass a decoded query from one process to another, in small records. The reader supplies the path,
// since the writer may know the file by another.
void writeQuery(const DecodedQuery& decoded, RecordWriter& writer);
DecodedQuery readQuery(const std::string& path, RecordReader& reader);

}  // namespace micc
