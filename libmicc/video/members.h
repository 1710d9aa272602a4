// Paths that lead into an archive, such as "shard.tar/clip.mp4". Thread-safe. The listings of the archives
// that were used last are kept for as long as those archives do not change.
#pragma once

#include <sys/stat.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "libmicc/video/archive.h"

namespace micc {

struct MemberPath {
  std::string archive;
  struct stat archive_status;
  std::string member;  // a plainMemberName(), which may be empty or name a folder
};

// Nullopt unless a part of `path` before a slash is an archive. Looks at the disk only if one is named so.
std::optional<MemberPath> splitMemberPath(const std::string& path);

// A member has the device and the times of its archive. Its inode number is made from the archive's and from
// its name, so it survives a renaming of the archive and no other change.
struct stat memberStatus(const struct stat& archive, const std::string& member, int64_t size);

// As stat(), and for members too. With `trusted_size`, the archive is not read and the member is taken to be
// there and to have that size.
bool statSource(const std::string& path, struct stat& status, std::optional<int64_t> trusted_size = {});

std::shared_ptr<const ArchiveListing> listingOf(const std::string& archive, const struct stat& status);

// Where the bytes of a member can be read, by this process or by one of its workers.
struct MemberBytes {
  std::string file;
  int64_t offset = 0;
  struct stat status {};                       // the member's
  std::shared_ptr<ScratchFile> unpacked = {};  // which `file` then names
};

// Nullopt if `path` leads into no archive. Unpacks the member if need be. That costs least if members are
// asked for in the archive's order. Throws FileError.
std::optional<MemberBytes> locateMember(const std::string& path);

// In a worker: the tool has located these, so no archive is listed or unpacked twice. Replaces earlier ones.
void borrowMembers(std::map<std::string, MemberBytes> members);

}  // namespace micc
