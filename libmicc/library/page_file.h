// Numbered pages in a file that is only ever appended to, so that what a reader has opened never changes. A
// tree in the same file has the place and the checksum of each page (docs/formats.md).
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/io/file.h"

namespace micc {

// Small, since a new library is mostly the empty first pages of its tables.
constexpr size_t kPageBytes = 1024;
using Page = std::array<char, kPageBytes>;

// Every failure is a FileError, after which nothing more may be written.
class PageFile {
 public:
  // Leads to a page or to a node of the tree.
  struct Link {
    uint64_t end = 0;  // its position plus its length; 0 if it is all zeros and was never written
    uint64_t hash = 0;
  };

  // Reads the pages that `root` leads to.
  PageFile(const std::string& path, Link root);
  // Makes empty files in place of any by these names, and writes the same to each.
  static PageFile create(const std::vector<std::string>& copies);
  // From now on writes to these copies of the file. False if one of them cannot safely be appended to.
  bool appendTo(const std::vector<std::string>& copies);

  void read(uint64_t number, Page& page);
  void write(uint64_t number, const Page& page);
  // Puts all on the disk, and returns the new root.
  Link sync();

  bool isAppending() const { return !copies_.empty(); }
  // Replaced pages count too.
  uint64_t bytes() const { return flushed_ + buffer_.size(); }

 private:
  static constexpr size_t kLinksPerNode = kPageBytes / sizeof(Link);
  // Enough for the 2^32 pages that SQLite can number.
  static constexpr size_t kLevels = 6;
  using Node = std::array<Link, kLinksPerNode>;

  Link& link(size_t level, uint64_t number);
  void load(Link from, std::span<char> block);
  Link append(std::string_view block);
  void flush();

  Input input_;
  Link root_;
  // Those that have been needed. Node n of a level holds the links from n * kLinksPerNode on.
  std::array<std::unordered_map<uint64_t, Node>, kLevels> nodes_;
  std::set<uint64_t> changed_nodes_;  // of level 0
  std::vector<std::pair<std::string, FileHandle>> copies_;
  uint64_t flushed_;
  std::string buffer_;
};

// The error for a file of the catalogue that has been damaged.
FileError damagedCatalogue(const std::string& path, const std::string& sign);

}  // namespace micc
