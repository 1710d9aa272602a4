// What can be relied on in a file system.
#pragma once

#include <cstdint>
#include <string>

namespace micc {

// Whether the file system that holds `path` gives each file one inode number, and no two files the same.
// The common local ones do. FUSE, network and FAT file systems make numbers up, or mix those of several
// disks.
bool hasTrueInodes(const std::string& path);

// $TMPDIR as an absolute path, or /tmp if that is empty or not set.
std::string temporaryFolder();

// Of a time as stat() or statx() gives it. Wraps around after the year 2262.
int64_t nanosecondsOf(const auto& time) { return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec; }

}  // namespace micc
