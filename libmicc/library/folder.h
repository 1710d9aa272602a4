// The files that make up a library.
#pragma once

#include <cstdint>
#include <string>

#include "libmicc/index/index.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

struct SegmentRow;

struct LibraryFolder {
  std::string path;

  std::string catalogue() const { return path + "/catalogue"; }
  std::string spareCatalogue() const { return path + "/catalogue.spare"; }
  std::string vocabulary() const { return path + "/vocabulary"; }
  std::string lock() const { return path + "/lock"; }
  std::string segments() const { return path + "/segments"; }
  std::string segment(int64_t id) const { return segments() + "/" + std::to_string(id) + ".ifi"; }

  // Whether there has been a commit: the folder of segments is made after the first.
  bool exists() const;
  // Whether it has all the parts of a library, as a folder of videos never has by chance.
  bool isComplete() const;
  // FileError unless exists().
  void requireExisting() const;

  // These throw a FileError unless the file is the one that the catalogue speaks of.
  Vocabulary openVocabulary(const IndexSettings& settings) const;
  Index openSegment(const SegmentRow& row, const IndexSettings& settings) const;

  // For a segment that lives on nodes.
  Shard shardOf(const SegmentRow& row, const IndexSettings& settings) const;

  void storeVocabulary(const Vocabulary& stored) const;
};

// Where the XDG specification puts the user's own library. Empty if $HOME is not set.
std::string defaultLibraryFolder();

// As LibraryFolder::openSegment(), for a segment under any name.
Index openSegmentFile(const std::string& path, int64_t videos, const IndexSettings& settings);

// The entries of a folder, in no order; none if it cannot be read.
std::vector<std::string> namesIn(const std::string& folder);

}  // namespace micc
