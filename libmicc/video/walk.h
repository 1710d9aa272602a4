// Finding the videos, images and sound files among files and folders. Needs no FFmpeg.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/video/archive.h"
#include "libmicc/video/media.h"

namespace micc {

struct MemberRequest {
  const std::string& archive;
  const struct stat& status;
  bool named;  // by the caller, not just met in a folder
  std::function<bool(const ArchiveMember&)> wanted;
};

// Reads the archive, and gives the members that are wanted.
ArchiveListing selectMembers(const MemberRequest& request);

// A folder that has this file holds what micc-tidy has set aside. A walk enters it only if it was named.
constexpr std::string_view kJournalName = "micc-tidy.journal";

struct WalkOptions {
  Media media = {};
  // Shell patterns. A file or folder met in a walk is passed over if one matches its name, its whole path
  // or its path below the folder that was named.
  std::vector<std::string> exclude = {};
  bool archives = false;  // those in folders are walked too, as one that is named always is
  std::function<ArchiveListing(const MemberRequest&)> select_members = selectMembers;
};

struct FoundFile {
  // The first name that is not reached through a symbolic link, or else the first name.
  std::string path;
  // Hard and symbolic links to the same file.
  std::vector<std::string> other_names;
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
  bool named = false;  // given by the caller, not just met in a folder
};

struct Walk {
  // In the order of the paths given, each folder's content in the byte order of its names. What only a
  // symbolic link in a folder leads to comes last.
  std::vector<FoundFile> files;
  // Missing paths, unreadable folders and dangling links, each with its systemCode(), and faulty archives.
  std::vector<FileError> problems;
};

// Every path that is not a folder or an archive is taken. Within folders the name decides, so a file that is
// found may yet prove to be no video: readKeyframes() then throws NotVideoError. Where inode numbers prove
// nothing, as on a share, a file that the server shows under two names is found twice.
Walk findVideos(const std::vector<std::string>& paths, const WalkOptions& options = {});

// The same in parts of at most `most_files`, so that memory does not grow with the number of files. There is
// at least one part. A file with several names may be in several.
void findVideosInParts(const std::vector<std::string>& paths, const WalkOptions& options, size_t most_files,
                       const std::function<void(Walk)>& take);

}  // namespace micc
