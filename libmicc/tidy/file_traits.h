// What a file has besides its name and its bytes.
#pragma once

#include <cstdint>
#include <string>

#include "libmicc/io/attributes.h"

namespace micc {

struct FileTraits {
  int64_t mode = 0;  // the permissions
  int64_t owner = 0;
  int64_t group = 0;
  int64_t accessed_ns = 0;
  int64_t modified_ns = 0;
  ExtendedAttributes attributes = {};

  // Reading a file can move its time of access, so that does not count.
  bool sameAs(const FileTraits& other) const {
    return mode == other.mode && owner == other.owner && group == other.group &&
           modified_ns == other.modified_ns && attributes == other.attributes;
  }
};

FileTraits readTraits(const std::string& path);

// False if the file system cannot hold some of them, or the user may not set them. `name` is for messages.
bool applyTraits(int fd, const FileTraits& traits, const std::string& name);

}  // namespace micc
