// What belongs to a video but is not in it: sidecars, companion photos and extended attributes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libmicc/dups/folder_listing.h"
#include "libmicc/library/digest.h"

namespace micc {

constexpr std::string_view kSubtitleFiles = "*.srt|*.ass|*.ssa|*.vtt|*.sub|*.idx|*.sup|*.smi";

// A file that is read when it is first compared, and only then.
class SidecarFile {
 public:
  explicit SidecarFile(std::string path) : path_(std::move(path)) {}
  const std::string& path() const { return path_; }
  // False if either cannot be read.
  bool hasSameBytes(SidecarFile& other);

 private:
  const std::optional<ContentHash>& hash();

  std::string path_;
  bool tried_ = false;
  std::optional<ContentHash> hash_;
};

struct Belonging {
  std::string role;    // the same for two videos' belongings of one kind, such as ".en.srt"
  std::string clause;  // "it has a sidecar, film.en.srt"
  std::shared_ptr<SidecarFile> file = {};
  std::string value = {};  // of an attribute
};

// The first of `own` that has no equal in `kept`, or null. Both are in order of role. Not thread-safe.
const Belonging* findLacking(const std::vector<Belonging>& own, const std::vector<Belonging>& kept);

// Without those that the system sets by itself. nullopt if they cannot be read.
std::optional<std::vector<Belonging>> readAttributes(const std::string& path);

// Whether a folder of this name holds the sidecars of the videos beside it.
bool isSideFolder(std::string_view name);

// Finds the files that belong to the videos of one folder, in a time that does not grow with the folder.
class SidecarFinder {
 public:
  // `folder` must outlive it.
  explicit SidecarFinder(const FolderListing& folder);

  std::vector<Belonging> find(const std::string& name);
  // The name of a video that the file at `path` belongs to, or nothing. The first call looks at them all.
  std::string ownerOf(const std::string& path);

 private:
  void readList(const ListedName& list);
  void noteMentions(const ListedName& list, std::string_view text);
  bool belongsToLongerName(std::string_view folded, size_t stem_length) const;
  std::shared_ptr<SidecarFile> fileAt(const std::string& path);

  const FolderListing& folder_;
  std::vector<FolderListing> side_folders_;
  std::set<std::string_view> videos_;  // their folded names and stems
  size_t video_count_ = 0;
  // The playlists, checksum lists and projects that mention each folded name.
  std::map<std::string_view, std::vector<const ListedName*>> mentions_;
  std::map<std::string, std::shared_ptr<SidecarFile>> files_;
  std::optional<std::map<std::string, std::string>> owners_;  // by the path of what they own
};

}  // namespace micc
