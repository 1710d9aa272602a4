// What a quick pass stores of a video: a few keyframes, no sound, and mostly no hash of its bytes.
#pragma once

#include <string>

#include "libmicc/io/hash.h"
#include "libmicc/library/catalogue_rows.h"

namespace micc {

// Such a content and its names are Status::kIndexed, which otherwise has no cause.
constexpr const char* kSketchCause = "only a quick pass";

template <typename Row>
bool isSketch(const Row& row) {
  return row.cause == kSketchCause;
}

constexpr uint64_t kStandInMark = 0x6873'6168'206f'6e00;

// Takes the place of a file's hash until that is needed. No other file has the same.
inline ContentHash standInHash(const std::string& path, const FileStamp& stamp) {
  return {kStandInMark, hashBytes(path, hashBytes({reinterpret_cast<const char*>(&stamp), sizeof stamp}))};
}

inline bool isStandIn(const ContentHash& hash) { return hash[0] == kStandInMark; }

}  // namespace micc
