#include "libmicc/library/page_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "libmicc/io/hash.h"

namespace micc {

FileError damagedCatalogue(const std::string& path, const std::string& sign) {
  return {path, "corrupt: " + sign + "; see `micc-library check`"};
}

PageFile::PageFile(const std::string& path, Link root) : input_(path), root_(root), flushed_(root.end) {}

PageFile PageFile::create(const std::vector<std::string>& copies) {
  std::vector<std::pair<std::string, FileHandle>> created;
  for (const std::string& path : copies) {
    unlink(path.c_str());  // whoever reads an older file of this name keeps it
    created.emplace_back(path, open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (created.back().second.get() < 0) throw FileError::fromErrno(path, "cannot create");
  }
  PageFile file(copies.back(), {});
  file.copies_ = std::move(created);
  return file;
}

bool PageFile::appendTo(const std::vector<std::string>& copies) {
  std::vector<std::pair<std::string, FileHandle>> opened;
  for (const std::string& path : copies) {
    const int fd = opened.emplace_back(path, open(path.c_str(), O_WRONLY | O_CLOEXEC)).second.get();
    struct stat status {};
    // A second link belongs to a backup of the library, which may have a writer of its own.
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_nlink > 1 || std::cmp_less(status.st_size, root_.end))
      return false;
    // What a killed writer left is passed over. Nothing that a network file system may have cached is
    // changed.
    flushed_ = std::max<uint64_t>(flushed_, status.st_size);
  }
  copies_ = std::move(opened);
  return true;
}

// At level 0 the link to a page, and above that to a node of the level below.
PageFile::Link& PageFile::link(size_t level, uint64_t number) {
  if (level == kLevels) return root_;
  const uint64_t holder = number / kLinksPerNode;
  auto known = nodes_[level].find(holder);
  if (known == nodes_[level].end()) {
    Node node;
    load(link(level + 1, holder), {reinterpret_cast<char*>(node.data()), sizeof node});
    known = nodes_[level].emplace(holder, node).first;
  }
  return known->second[number % kLinksPerNode];
}

void PageFile::load(Link from, std::span<char> block) {
  if (from.end == 0) {
    std::ranges::fill(block, 0);
    return;
  }
  if (from.end > flushed_) flush();
  if (input_.readAt(from.end - block.size(), block) < block.size())
    throw damagedCatalogue(input_.name(), "cut short");
  if (hashBytes(asBytes(block)) != from.hash) throw damagedCatalogue(input_.name(), "wrong checksum");
}

void PageFile::read(uint64_t number, Page& page) { load(link(0, number), page); }

void PageFile::write(uint64_t number, const Page& page) {
  link(0, number) = append(asBytes(page));
  changed_nodes_.insert(number / kLinksPerNode);
}

PageFile::Link PageFile::append(std::string_view block) {
  constexpr size_t kBufferedBytes = 256 << 10;
  if (buffer_.size() >= kBufferedBytes) flush();
  buffer_ += block;
  return {bytes(), hashBytes(block)};
}

void PageFile::flush() {
  for (const auto& [path, file] : copies_) {
    for (size_t done = 0; done < buffer_.size();) {
      const ssize_t written =
          pwrite(file.get(), &buffer_[done], buffer_.size() - done, static_cast<off_t>(flushed_ + done));
      if (written < 0 && errno != EINTR) throw FileError::fromErrno(path, "cannot write");
      if (written > 0) done += written;
    }
  }
  flushed_ += buffer_.size();
  buffer_.clear();
}

PageFile::Link PageFile::sync() {
  for (size_t level = 0; level < kLevels; ++level) {
    for (const uint64_t number : std::exchange(changed_nodes_, {})) {
      link(level + 1, number) = append(asBytes(nodes_[level].at(number)));
      changed_nodes_.insert(number / kLinksPerNode);
    }
  }
  changed_nodes_.clear();
  flush();
  for (const auto& [path, file] : copies_) {
    if (fsync(file.get()) != 0) throw FileError::fromErrno(path, "cannot write");
  }
  return root_;
}

}  // namespace micc
