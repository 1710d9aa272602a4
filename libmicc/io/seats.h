// Sharing something, such as a node's GPUs, among its processes.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "libmicc/io/file.h"

namespace micc {

// The right to use one of them. It is a name in Linux's abstract socket space, on which nothing listens.
// Unlike a lock file, that is common to all users, has no permissions to get wrong and goes when the process
// goes.
struct Seat {
  size_t table;  // its place in the list
  FileHandle lock;
};

// A seat at the table with the fewest taken, or null if all are full. Throws std::system_error.
std::unique_ptr<Seat> takeSeat(std::span<const std::string> tables, int seats_per_table);

}  // namespace micc
