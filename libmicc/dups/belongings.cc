#include "libmicc/dups/belongings.h"

#include <linux/limits.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "libmicc/dups/escapes.h"
#include "libmicc/io/attributes.h"
#include "libmicc/io/error.h"
#include "libmicc/video/file_kind.h"

namespace micc {
namespace {

// Permissions, labels, and the bookkeeping of file systems, file servers and sync programs.
constexpr std::string_view kSystemAttributes =
    "security.*|system.*|btrfs.*|bcachefs*|ceph.*|lustre.*|trusted.overlay.*|trusted.gfid*|trusted.glusterfs."
    "*|"
    "trusted.afr.*|trusted.SGI_*|trusted.lov|trusted.lma|trusted.link|user.overlay.*|user.mergerfs.*|"
    "user.DOSATTRIB|user.SAMBA_PAI|user.cifs.*|user.com.dropbox.*|*com.apple.quarantine*|"
    "*com.apple.lastuseddate*|*com.apple.provenance*|*com.apple.macl*|*Zone.Identifier*";

// Folders that hold the sidecars of the videos beside them.
constexpr std::array<std::string_view, 5> kSideFolders = {"subs", "sub", "subtitles", "metadata",
                                                          ".appledouble"};
// Where a film has a folder to itself, media centres take some files for its own, whatever it is called:
// these beside it, and any subtitles in a side folder.
constexpr std::string_view kFilmFolderFiles = "movie.nfo|movie.xml|poster.*|fanart.*";
// Text files that refer to videos by name: checksum lists, playlists and editors' projects.
constexpr std::string_view kListFiles =
    "*sum|*sums|*sum.txt|*sums.txt|*checksum*|md5*.txt|sha[0-9]*.txt|*hash.txt|*hashes.txt|*.md5|*.sha|"
    "*.sha[0-9]*|*.b3|*.xxh*|*.hash|*.sfv|*.mhl|"
    "*.m3u|*.m3u8|*.mpd|*.pls|*.xspf|*.wpl|*.asx|*.ffconcat|*.cue|*.ffp|"
    "*.edl|*.fcpxml|*.kdenlive|*.mlt|*.osp|*.otio|*.xges|*.llc";
// What may follow a video's name in that of its sidecar.
constexpr std::string_view kSuffixStarts = ".-_ ([";

// A camera's preview, or a sound track, is not just another video.
bool isVideoName(const std::string& folded) {
  return kindOfName(folded) == NameKind::kVideo && !folded.starts_with("._") && !folded.ends_with(".lrv") &&
         !folded.ends_with(".lrf") && !folded.ends_with(".ogg");
}

bool isFolder(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::is_directory(path, unknown);
}

// Names that are made from a video's in other ways than by a suffix, each with its role.
std::vector<std::pair<std::string, std::string>> irregularSidecars(const std::string& folded) {
  const std::string stem(stemOf(folded));
  std::vector<std::pair<std::string, std::string>> names = {{"._" + folded, "AppleDouble"},
                                                            {stem + "m01.xml", "Sony"}};
  if (stem.starts_with("gh") || stem.starts_with("gx"))
    names.emplace_back("gl" + stem.substr(2) + ".lrv", ".lrv");
  return names;
}

}  // namespace

const std::optional<ContentHash>& SidecarFile::hash() {
  if (std::exchange(tried_, true)) return hash_;
  try {
    hash_ = DigestReader(path_).hash();
  } catch (const FileError&) {
    hash_.reset();
  }
  return hash_;
}

bool SidecarFile::hasSameBytes(SidecarFile& other) {
  return path_ == other.path_ || (hash() && hash() == other.hash());
}

const Belonging* findLacking(const std::vector<Belonging>& own, const std::vector<Belonging>& kept) {
  for (const Belonging& wanted : own) {
    const auto equalsIt = [&](const Belonging& other) {
      return wanted.file && other.file ? wanted.file->hasSameBytes(*other.file)
                                       : wanted.file == other.file && wanted.value == other.value;
    };
    if (std::none_of(std::ranges::lower_bound(kept, wanted.role, {}, &Belonging::role),
                     std::ranges::upper_bound(kept, wanted.role, {}, &Belonging::role), equalsIt))
      return &wanted;
  }
  return nullptr;
}

std::optional<std::vector<Belonging>> readAttributes(const std::string& path) {
  const std::optional<ExtendedAttributes> found = readExtendedAttributes(
      path, [](const std::string& name) { return !matchesAny(kSystemAttributes, name); });
  if (!found) return std::nullopt;
  std::vector<Belonging> attributes;
  for (const auto& [name, value] : *found)
    attributes.push_back({name, "it has an extended attribute, " + name, nullptr, value});
  return attributes;
}

bool isSideFolder(std::string_view name) { return std::ranges::count(kSideFolders, foldName(name)) > 0; }

SidecarFinder::SidecarFinder(const FolderListing& folder) : folder_(folder) {
  for (const ListedName& entry : folder.names()) {
    if (isVideoName(entry.folded)) {
      videos_.insert({entry.folded, stemOf(entry.folded)});
      ++video_count_;
    } else if (isSideFolder(entry.name)) {
      side_folders_.emplace_back(folder.pathOf(entry.name));
    } else if (matchesAny(kListFiles, entry.folded)) {
      readList(entry);
    }
  }
}

void SidecarFinder::readList(const ListedName& list) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(folder_.pathOf(list.name), unknown)) return;
  std::ifstream text(folder_.pathOf(list.name));
  for (std::string line; std::getline(text, line);) {
    noteMentions(list, line);
    if (const std::string plain = withoutEscapes(line); plain != line) noteMentions(list, plain);
  }
}

// Needs no knowledge of the format: a name runs from one delimiter to another, and has a medium's extension.
void SidecarFinder::noteMentions(const ListedName& list, std::string_view text) {
  constexpr std::string_view kDelimiters = " \t\r\"'<>/\\*=()?,:;|#";
  const std::string line = ' ' + foldName(text) + ' ';
  const std::string_view all = line;
  for (size_t word = 1, end = 0; word < all.size(); word = end + 1) {
    end = all.find_first_of(kDelimiters, word);
    if (!isNamedLike({.image = true, .sound = true}, all.substr(word, end - word))) continue;
    for (size_t start = word; start > 0 && end - start <= NAME_MAX; --start) {
      if (kDelimiters.find(all[start - 1]) == std::string_view::npos) continue;
      for (const ListedName& video : folder_.named(all.substr(start, end - start))) {
        std::vector<const ListedName*>& lists = mentions_[video.folded];
        if (lists.empty() || lists.back() != &list) lists.push_back(&list);
      }
    }
  }
}

// "clip_2.srt" is not a sidecar of clip.mp4 if there is a clip_2.mp4, nor is "clip.mkv.xmp".
bool SidecarFinder::belongsToLongerName(std::string_view folded, size_t stem_length) const {
  for (size_t end = stem_length;
       (end = folded.find_first_of(kSuffixStarts, end + 1)) != std::string_view::npos;) {
    if (videos_.contains(folded.substr(0, end))) return true;
  }
  return false;
}

std::shared_ptr<SidecarFile> SidecarFinder::fileAt(const std::string& path) {
  std::shared_ptr<SidecarFile>& file = files_[path];
  if (!file) file = std::make_shared<SidecarFile>(path);
  return file;
}

std::vector<Belonging> SidecarFinder::find(const std::string& name) {
  const std::string folded = foldName(name);
  const std::string stem(stemOf(folded));
  const bool is_still = kindOfName(name) == NameKind::kStill;
  const bool is_sound = isNamedLike({.video = false, .sound = true}, name);
  std::vector<Belonging> found;
  std::set<const ListedName*> taken;
  const auto take = [&](const FolderListing& folder, const ListedName& entry, const std::string& role) {
    if (!taken.insert(&entry).second) return;
    const std::string path = folder.pathOf(entry.name);
    const bool photo = kindOfName(entry.name) == NameKind::kStill || entry.folded.ends_with(".dng");
    found.push_back({role,
                     (photo ? "it has a companion picture, " : "it has a sidecar, ") +
                         path.substr(folder_.pathOf("").size()),
                     fileAt(path)});
  };
  const auto takeFrom = [&](const FolderListing& folder) {
    for (const char separator : kSuffixStarts) {
      for (const ListedName& entry : folder.startingWith(stem + separator)) {
        if (&folder == &folder_ && entry.name == name) continue;
        // The two halves of a Live Photo are each other's companions.
        if (isVideoName(entry.folded) && !(is_still && stemOf(entry.folded) == stem)) continue;
        if (is_still && kindOfName(entry.name) == NameKind::kStill && !entry.name.starts_with("._")) continue;
        if (is_sound && isNamedLike({.video = false, .sound = true}, entry.name) &&
            !entry.name.starts_with("._"))
          continue;
        const size_t length = entry.folded.starts_with(folded) ? folded.size() : stem.size();
        if (belongsToLongerName(entry.folded, length)) continue;
        if (separator == '.' || !isFolder(folder.pathOf(entry.name)))
          take(folder, entry, entry.folded.substr(length));
      }
    }
    if (video_count_ != 1 || !isVideoName(folded)) return;
    for (const ListedName& entry : folder.names()) {
      if (matchesAny(&folder == &folder_ ? kFilmFolderFiles : kSubtitleFiles, entry.folded))
        take(folder, entry, entry.folded);
    }
  };

  takeFrom(folder_);
  for (const FolderListing& folder : side_folders_) {
    takeFrom(folder);
    for (const ListedName& entry : folder.named(stem)) take(folder, entry, "folder");
    if (!folder.path().ends_with("AppleDouble")) continue;
    for (const ListedName& entry : folder.named(folded)) take(folder, entry, "AppleDouble");
  }
  for (const auto& [sidecar, role] : irregularSidecars(folded)) {
    for (const ListedName& entry : folder_.named(sidecar)) take(folder_, entry, role);
  }
  if (const auto lists = mentions_.find(folded); lists != mentions_.end()) {
    for (const ListedName* list : lists->second) {
      // With the name in the role, a list does not vouch for one of its files by mentioning another.
      if (taken.insert(list).second)
        found.push_back({list->folded + '/' + folded, "it is named in " + list->name,
                         fileAt(folder_.pathOf(list->name))});
    }
  }
  return found;
}

std::string SidecarFinder::ownerOf(const std::string& path) {
  if (isVideoName(foldName(path.substr(path.rfind('/') + 1)))) return {};
  if (!owners_) {
    owners_.emplace();
    for (const ListedName& entry : folder_.names()) {
      if (!isVideoName(entry.folded)) continue;
      for (const Belonging& belonging : find(entry.name))
        owners_->try_emplace(belonging.file->path(), entry.name);
    }
  }
  const auto owner = owners_->find(path);
  return owner == owners_->end() ? "" : owner->second;
}

}  // namespace micc
