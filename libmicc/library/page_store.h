// The pages of a catalogue's database, and how they are committed (docs/formats.md).
//
// A catalogue file is an SQLite database followed by its checksum. It is replaced, never changed, and that is
// the commit. A small database is all in it. Of a large one it has only the root of a PageFile.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "libmicc/library/folder.h"
#include "libmicc/library/page_file.h"

namespace micc {

// No page is given out unless its checksum is right. Every failure is a FileError, after which nothing more
// may be written.
class PageStore {
 public:
  // Starts from the catalogue file `source`, or empty if that is "". Commits go to both catalogues of `home`,
  // whose lock the caller holds. Without a home, changes stay in memory.
  PageStore(const std::string& source, std::optional<LibraryFolder> home);

  const std::string& name() const { return name_; }
  uint64_t count() const { return count_; }

  void read(uint64_t number, Page& page);
  void write(uint64_t number, const Page& page);
  void truncate(uint64_t count);

  // Writes nothing if nothing has changed, unless `afresh`, which writes all and leaves no replaced page
  // behind. Either way it clears away what earlier commits and killed writers have left.
  void commit(bool afresh);

 private:
  struct Head {
    uint64_t generation = 0;  // in the name of the page file
    uint64_t count = 0;
    PageFile::Link root;
  };

  std::vector<std::string> catalogues() const;
  std::vector<std::string> pageFiles(uint64_t generation) const;
  PageFile& moveChangesToFile(bool afresh);
  std::string headPage(const Head& head);
  void publish(bool afresh);
  void undoUnfinishedCommit() const;

  std::string name_;
  std::optional<LibraryFolder> home_;
  uint64_t count_ = 0;
  uint64_t generation_ = 0;
  // A page is in the first of these three that has it.
  std::map<uint64_t, Page> changed_;
  std::optional<PageFile> file_;
  std::string_view image_;
  std::unique_ptr<MappedFile> source_;
  std::string committed_image_;  // image_ lies in this or in source_
  bool uncommitted_ = false;
  bool spare_is_current_ = false;
};

}  // namespace micc
