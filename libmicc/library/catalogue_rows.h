// The values that a catalogue stores.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/library/library_file.h"
#include "libmicc/search/match.h"

namespace micc {

// When a file that failed is tried again, though it has not changed.
enum class Retry { kNever = 0, kOnce = 1, kAlways = 2 };

// One name of a file.
struct NameRow {
  std::string path;
  FileStamp stamp;
  ContentId content = kNoContent;
  Status status = Status::kIndexed;
  Retry retry = Retry::kNever;
  std::string cause = {};
};

// What came of reading an archive.
struct ArchiveRow {
  uint64_t state = 0;   // a hash of its stamp, and of the options that chose its members
  int64_t members = 0;  // that were chosen
  std::string cause = {};
};

// XXH3 with 128 bits, of every byte.
using ContentHash = std::array<uint64_t, 2>;

struct Digest {
  uint64_t sample = 0;
  ContentHash hash = {};
};

struct ContentRow {
  int64_t segment = 0;
  uint32_t video = 0;  // its number in the segment
  int64_t size = 0;
  Digest digest = {};
  Status status = Status::kIndexed;
  std::string cause = {};
};

// Two hashes as bytes, the lower first, and the paths that the user gave.
struct IgnoredPair {
  std::string low_hash;
  std::string high_hash;
  std::string first_path;
  std::string second_path;
};

// Where a segment is that lives on nodes.
struct SegmentCopies {
  std::string key;  // see StoredFile
  int64_t bytes = 0;
  std::vector<std::string> hosts;
};

struct SegmentRow {
  int64_t id = 0;
  int64_t videos = 0;  // dropped ones too
  int64_t bytes = 0;
  std::optional<SegmentCopies> copies = {};  // unless it is in the library's folder
};

// A Stretch, seen from one of its two videos.
struct SharedStretch {
  Span own;
  Span other;
  double score = 0;
  double likeness = 1;
  Edits edits = {};  // that lead from the other's picture to its own
  // The size of the other's picture, as shares of its own.
  double other_width = 1;
  double other_height = 1;
  Basis by = Basis::kPicture;

  // From its own time to the other's, in the middle.
  double offset() const { return (other.start + other.end - own.start - own.end) / 2; }
};

// What the search says of two contents.
struct Pairing {
  MatchKind kind = MatchKind::kDuplicate;  // kExcerpt if it is part of the other
  std::vector<SharedStretch> stretches;    // at least one; longest first

  const SharedStretch& longest() const { return stretches.front(); }
  // Whether the other has all of its time.
  bool isWithinOther() const { return kind == MatchKind::kDuplicate || kind == MatchKind::kExcerpt; }
};

using ContentPair = std::pair<ContentId, ContentId>;

struct PairingRow {
  ContentId query = kNoContent;
  ContentId reference = kNoContent;
  Pairing pairing;  // seen from the query
};

}  // namespace micc
