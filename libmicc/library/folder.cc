#include "libmicc/library/folder.h"

#include <cstdlib>
#include <filesystem>

#include "libmicc/index/shard.h"
#include "libmicc/io/error.h"
#include "libmicc/library/segment_store.h"

namespace micc {

bool LibraryFolder::exists() const {
  return !isMissing(catalogue()) || (!isMissing(segments()) && !isMissing(vocabulary()));
}

bool LibraryFolder::isComplete() const {
  return stampOf(catalogue()) && stampOf(vocabulary()) && stampOf(segments());
}

void LibraryFolder::requireExisting() const {
  if (!exists()) throw FileError(path, "no library here; micc-index makes one");
}

Vocabulary LibraryFolder::openVocabulary(const IndexSettings& settings) const {
  Vocabulary found = readVocabulary(vocabulary());
  if (found.identity() != settings.vocabulary) {
    throw FileError(vocabulary(), "not the vocabulary that the library was made with");
  }
  return found;
}

Index LibraryFolder::openSegment(const SegmentRow& row, const IndexSettings& settings) const {
  return row.copies ? Index::open(shardOf(row, settings))
                    : openSegmentFile(segment(row.id), row.videos, settings);
}

Shard LibraryFolder::shardOf(const SegmentRow& row, const IndexSettings& settings) const {
  return {storedFileOf(row.copies.value(), segment(row.id)), 0, static_cast<uint32_t>(row.videos), settings};
}

void LibraryFolder::storeVocabulary(const Vocabulary& stored) const {
  Output output(vocabulary());
  writeVocabulary(stored, output);
  output.commit();
}

std::string defaultLibraryFolder() {
  // The specification has relative paths ignored.
  const char* data = std::getenv("XDG_DATA_HOME");
  if (data != nullptr && *data == '/') return std::string(data) + "/micc/library";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? std::string(home) + "/.local/share/micc/library" : "";
}

Index openSegmentFile(const std::string& path, int64_t videos, const IndexSettings& settings) {
  const std::vector<Index> found = Index::open(path);
  if (found.size() != 1 || found[0].videoCount() != videos || found[0].settings() != settings) {
    throw FileError(path, "not the segment that the library expects");
  }
  return found[0];
}

std::vector<std::string> namesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  return names;
}

}  // namespace micc
