#include "libmicc/dups/file_place.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <unordered_map>

#include "libmicc/cluster/work_folder.h"
#include "libmicc/dups/hosted_place.h"
#include "libmicc/dups/open_files.h"
#include "libmicc/dups/path_signs.h"
#include "libmicc/dups/place_details.h"
#include "libmicc/io/file.h"
#include "libmicc/io/file_system.h"
#include "libmicc/video/members.h"

namespace micc {

namespace {

struct SurveyedFolder {
  explicit SurveyedFolder(const std::string& path) : listing(path) {}

  SidecarFinder& sidecars() { return finder ? *finder : finder.emplace(listing); }

  FolderListing listing;
  PathSigns signs;
  size_t doubtful_length = 0;  // of the longest part of the path whose last name is not listed so
  std::optional<SidecarFinder> finder;
};

std::pair<std::string, std::string> folderAndName(const std::string& path) {
  const size_t slash = path.rfind('/');
  return {path.substr(0, std::max<size_t>(slash, 1)), path.substr(slash + 1)};
}

FileStamp stampOfExtended(const struct statx& status) {
  return {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
          static_cast<int64_t>(status.stx_size), nanosecondsOf(status.stx_mtime),
          nanosecondsOf(status.stx_ctime)};
}

// For a file that can neither go nor stand in for another.
FilePlace unsettledPlace(const std::string& state, const FilePlace::Details& details = {}) {
  FilePlace place{state, "it is " + state};
  if (details.identity.volume) place.details = std::make_shared<const FilePlace::Details>(details);
  return place;
}

}  // namespace

class PlaceReader::Survey {
 public:
  FilePlace read(const LibraryFile& file) {
    if (const std::optional<HostedName> hosted = splitHostedName(file.path))
      return placeOnHost(*hosted, file, name_).value_or(unsettledPlace("out of reach"));
    if (splitMemberPath(file.path)) return unsettledPlace("inside an archive");
    FilePlace::Details details;
    FileIdentity& identity = details.identity;
    identity.path = targetOf(file.path);
    // Opening a file makes sshfs, NFS and SMB drop what they have cached of it.
    const FileHandle handle(open(identity.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (handle.get() < 0 && errno != EACCES) return unsettledPlace("out of reach");
    struct statx status {};
    if (statx(AT_FDCWD, identity.path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS | STATX_MNT_ID,
              &status) != 0)
      return unsettledPlace("out of reach");
    identity.stamp = stampOfExtended(status);
    identity.fresh = handle.get() >= 0;
    identity.volume = volumes_.find(identity.path, status.stx_mask & STATX_MNT_ID ? status.stx_mnt_id : 0,
                                    identity.stamp.device);
    identity.listed = isListed(identity);
    if (writers_.isBeingWritten(identity, handle.get())) return unsettledPlace("open for writing", details);
    if (!identity.stamp.sameSizeAndTime(file.stamp))
      return unsettledPlace("no longer as it was indexed", details);

    FilePlace place = readNames(file, details);
    // micc-tidy may have moved one since its folder was listed.
    std::erase_if(details.belongings, [](const Belonging& one) {
      return one.file && isMissing(one.file->path()) && !isSymbolicLink(one.file->path());
    });
    if (const std::optional<std::vector<Belonging>> attributes = readAttributes(identity.path)) {
      details.belongings.insert(details.belongings.end(), attributes->begin(), attributes->end());
    } else if (place.bound.empty() && identity.fresh) {
      place.bound = "its extended attributes cannot be read";
    }
    std::ranges::stable_sort(details.belongings, {}, &Belonging::role);
    place.belongings = static_cast<int>(details.belongings.size()) + !details.owner.empty();
    place.details = std::make_shared<const FilePlace::Details>(std::move(details));
    return place;
  }

 private:
  // Any of its names can bind a file or have sidecars. It lasts as long as the most lasting of its hard
  // links.
  FilePlace readNames(const LibraryFile& file, FilePlace::Details& details) {
    std::set<std::string> entries = {details.identity.path};
    std::set<std::string> names = {details.identity.path, resolveFolder(file.path)};
    for (const std::string& name : file.other_names) {
      if (isMissing(name)) continue;
      entries.insert(targetOf(name));
      names.insert({targetOf(name), resolveFolder(name)});
    }
    FilePlace place;
    std::vector<PathSigns> homes;
    for (const std::string& path : names) {
      const auto [folder_path, name] = folderAndName(path);
      SurveyedFolder& folder = folderAt(folder_path);
      PathSigns signs = folder.signs;
      if (entries.contains(path)) addVolume(*details.identity.volume, signs);
      signs.addFile(folder.listing, name);
      if (place.bound.empty()) place.bound = signs.bound;
      if (place.bound.empty() && !folder.listing.isComplete()) place.bound = "its folder cannot be listed";
      std::ranges::move(folder.sidecars().find(name), std::back_inserter(details.belongings));
      if (details.owner.empty()) details.owner = folder.sidecars().ownerOf(path);
      if (details.owner.empty() && isSideFolder(folderAndName(folder_path).second))
        details.owner = folderAt(folderAndName(folder_path).first).sidecars().ownerOf(path);
      if (entries.contains(path)) homes.push_back(std::move(signs));
    }
    const PathSigns& home = *std::ranges::min_element(homes, {}, [](const PathSigns& signs) {
      return std::pair(!signs.transient.empty(), signs.copy_likeness);
    });
    place.transient = home.transient;
    place.copy_likeness = home.copy_likeness;
    details.scratch_folder = home.scratch_folder;
    return place;
  }

  // A snapshot or a wastebasket can be mounted under any name.
  void addVolume(const Volume& volume, PathSigns& signs) {
    const auto [known, is_new] = mounted_signs_.try_emplace(&volume);
    PathSigns& mounted = known->second;
    if (is_new && volume.snapshot) mounted.addSnapshot();

    // openSUSE runs from a folder among its snapshots.
    if (is_new && volume.mount_point != "/") mounted.addFolderNames(volume.origin + volume.root);
    // Being managed does not count: container engines mount ordinary volumes from their own folders.
    if (mounted.transient.empty()) return;
    if (signs.transient.empty()) signs.transient = mounted.transient;
    if (signs.bound.empty()) signs.bound = mounted.bound;
  }

  bool isListed(const FileIdentity& file) {
    const auto [folder_path, name] = folderAndName(file.path);
    const SurveyedFolder& folder = folderAt(folder_path);
    return folder.doubtful_length <= file.volume->mount_point.size() && folder.listing.listsExactly(name);
  }

  SurveyedFolder& folderAt(const std::string& path) {
    const auto [known, is_new] = folders_.try_emplace(path, path);
    SurveyedFolder& folder = known->second;
    if (!is_new || path == "/") return folder;
    const auto [parent_path, name] = folderAndName(path);
    const SurveyedFolder& parent = folderAt(parent_path);
    folder.doubtful_length = parent.listing.listsExactly(name) ? parent.doubtful_length : path.size();
    folder.signs = parent.signs;
    folder.signs.addFolderName(path);
    folder.signs.addFolderContent(folder.listing);
    return folder;
  }

  // A link may have taken the place of a folder since the file was indexed.
  std::string resolveFolder(const std::string& path) {
    const size_t name_start = path.rfind('/') + 1;
    const auto [known, is_new] = resolved_.try_emplace(path.substr(0, name_start));
    if (is_new) known->second = libraryPath(known->first + ".");
    return (known->second == "/" ? "/" : known->second + '/') + path.substr(name_start);
  }

  std::string targetOf(const std::string& path) {
    if (!isSymbolicLink(path)) return resolveFolder(path);
    std::error_code dangling;
    const std::string target = std::filesystem::canonical(path, dangling);
    return dangling ? resolveFolder(path) : target;
  }

  std::string name_ = randomName();
  VolumeTable volumes_;
  WriterFinder writers_;
  std::unordered_map<std::string, SurveyedFolder> folders_;
  std::unordered_map<std::string, std::string> resolved_;
  std::map<const Volume*, PathSigns> mounted_signs_;
};

PlaceReader::PlaceReader() : survey_(std::make_unique<Survey>()) {}
PlaceReader::~PlaceReader() = default;

FilePlace PlaceReader::read(const LibraryFile& file) { return survey_->read(file); }

bool mayBeOneFile(const FilePlace& one, const FilePlace& other) {
  return one.details && other.details && !areTwoFiles(one.details->identity, other.details->identity, true);
}

std::string placeObstacle(const FilePlace& own, const FilePlace& kept, bool same_bytes) {
  if (!own.bound.empty()) return own.bound;
  if (!kept.transient.empty()) return "the other copy is " + kept.transient;
  if (!own.details || !kept.details) return {};
  if (!areTwoFiles(own.details->identity, kept.details->identity, same_bytes))
    return "it may be the same file as the kept one";
  const std::string& scratch = kept.details->scratch_folder;
  const FileIdentity& identity = own.details->identity;
  if (!scratch.empty() &&
      !(identity.path.starts_with(scratch + '/') && identity.host == kept.details->identity.host))
    return "the other copy is in a folder named " + folderAndName(scratch).second;
  const Belonging* lacking = findLacking(own.details->belongings, kept.details->belongings);
  if (lacking) return lacking->clause;
  // Its video may be the one that is kept, and may stand in for others because it has this file.
  return own.details->owner.empty() ? "" : "it belongs to " + own.details->owner;
}

}  // namespace micc
