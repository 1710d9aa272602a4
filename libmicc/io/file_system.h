// What can be relied on in a file system.
#pragma once

#include <string>

namespace micc {

// Whether the file system that holds `path` gives each file one inode number, and no two files the same.
// The common local ones do. FUSE, network and FAT file systems make numbers up, or mix those of several
// disks.
bool hasTrueInodes(const std::string& path);

}  // namespace micc
