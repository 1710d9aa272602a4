#include "libmicc/video/walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <memory_resource>
#include <set>
#include <tuple>
#include <utility>

#include "libmicc/io/file.h"
#include "libmicc/io/file_system.h"
#include "libmicc/video/file_kind.h"
#include "libmicc/video/members.h"

namespace micc {
namespace {

// A server that follows links shows a loop as ever deeper folders. One that looks like a single folder above
// it may be a copy or a snapshot of that one.
constexpr int kLookalikesInALoop = 2;

struct FolderEntry {
  std::string name;
  unsigned char type;

  bool operator==(const FolderEntry& other) const { return name == other.name; }
};

struct WalkedPath {
  std::string path;
  size_t root_length = 0;  // of the named folder that it lies in, with the slash
  bool linked = false;     // reached through a symbolic link
};

std::string withoutLinks(const std::string& path) {
  std::error_code error;
  const std::string resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved;
}

std::string headOf(const std::string& path) {
  const FileHandle file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string head(kSignatureBytes, '\0');
  head.resize(std::max<ssize_t>(0, read(file.get(), head.data(), head.size())));
  return head;
}

class Walker {
 public:
  Walker(const WalkOptions& options, size_t most_files, const std::function<void(Walk)>& take)
      : options_(options), most_files_(most_files), take_(take) {}

  void takeNamed(const std::string& path) {
    struct stat status {};
    if (const std::optional<MemberPath> inside = splitMemberPath(path)) return takeInside(path, *inside);
    if (lstat(path.c_str(), &status) != 0) return notice(path, "cannot open");
    const bool linked = S_ISLNK(status.st_mode);
    if (linked && stat(path.c_str(), &status) != 0) return notice(path, "cannot follow the link");
    if (S_ISDIR(status.st_mode)) return walkFolder({path, path.size() + !path.ends_with('/')}, status);
    const bool archive = isHeldFile(path) ? hasArchiveSignature(headOf(path)) : hasArchiveName(path);
    if (archive && S_ISREG(status.st_mode)) return walkArchive({path, path.size() + 1, linked}, status, true);
    add({path, 0, linked}, status).named = true;
  }

  void finish() {
    for (; !links_.empty(); links_.pop_front()) followLink(links_.front());
    handOver();
  }

 private:
  // Device, inode, size and time of modification.
  using Identity = std::tuple<uint64_t, uint64_t, int64_t, int64_t>;

  struct OpenFolder {
    int64_t modified_ns;
    const std::vector<FolderEntry>* entries;
  };

  struct Known {
    size_t index;
    bool linked;
  };

  // What a name says of a file.
  enum class Interest { kNone, kUnclear, kWanted, kArchive };

  void handOver() {
    files_.clear();
    nodes_.release();
    other_names_.clear();
    take_(std::exchange(walk_, {}));
  }

  void notice(const std::string& path, std::string_view doing) {
    walk_.problems.push_back(FileError::fromErrno(path, doing));
  }

  Interest interestIn(std::string_view name) const {
    if (isNamedLike(options_.media, name)) return Interest::kWanted;
    if (options_.archives && hasArchiveName(name)) return Interest::kArchive;
    return kindOfName(name) == NameKind::kUnclear ? Interest::kUnclear : Interest::kNone;
  }

  bool isExcluded(const WalkedPath& found, const std::string& name) const {
    return std::ranges::any_of(options_.exclude, [&](const std::string& pattern) {
      const auto matches = [&](const char* text) { return fnmatch(pattern.c_str(), text, 0) == 0; };
      return matches(name.c_str()) || matches(found.path.c_str()) || matches(&found.path[found.root_length]);
    });
  }

  // The folder is closed again before its entries are visited, so depth costs no file descriptors.
  std::vector<FolderEntry> list(const std::string& path) {
    std::vector<FolderEntry> entries;
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    while (folder) {
      errno = 0;
      const dirent* entry = readdir(folder.get());
      if (!entry) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") entries.push_back({std::string(name), entry->d_type});
    }
    if (errno != 0) notice(path, "cannot read the folder");
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
  }

  bool trustsInodes(const std::string& path, const struct stat& status) {
    const auto [known, is_new] = true_inodes_.try_emplace(status.st_dev);
    if (is_new) known->second = hasTrueInodes(path);
    return known->second;
  }

  // A folder with one entry cannot make a loop branch, and may be one of several nested ones of one name.
  bool closesLoop(const OpenFolder& folder) const {
    const auto looksAlike = [&](const OpenFolder& above) {
      return above.modified_ns == folder.modified_ns && *above.entries == *folder.entries;
    };
    return folder.entries->size() > 1 && std::ranges::count_if(above_, looksAlike) >= kLookalikesInALoop;
  }

  void walkFolder(const WalkedPath& folder, const struct stat& status) {
    const bool by_inode = trustsInodes(folder.path, status);
    const bool is_new = by_inode ? folder_inodes_.emplace(status.st_dev, status.st_ino).second
                                 : folder_paths_.insert(withoutLinks(folder.path)).second;
    if (!is_new) return;
    const std::vector<FolderEntry> entries = list(folder.path);
    const bool named = folder.path.size() <= folder.root_length;
    if (!named && std::ranges::binary_search(entries, kJournalName, {}, [](const FolderEntry& entry) {
          return std::string_view(entry.name);
        }))
      return;
    const OpenFolder open{nanosecondsOf(status.st_mtim), &entries};
    if (!by_inode && closesLoop(open)) return;
    above_.push_back(open);
    visitEntries(folder, entries);
    above_.pop_back();
  }

  void visitEntries(const WalkedPath& folder, const std::vector<FolderEntry>& entries) {
    const std::string prefix = folder.path.ends_with('/') ? folder.path : folder.path + '/';
    for (const FolderEntry& entry : entries) {
      const Interest interest = interestIn(entry.name);
      if (entry.type == DT_REG && interest == Interest::kNone) continue;
      const WalkedPath found{prefix + entry.name, folder.root_length, folder.linked};
      if (isExcluded(found, entry.name)) continue;
      struct stat status {};
      if (lstat(found.path.c_str(), &status) != 0) {
        if (errno != ENOENT) notice(found.path, "cannot examine");
      } else if (S_ISLNK(status.st_mode)) {
        links_.push_back({found.path, found.root_length, true});
      } else {
        visit(found, interest, status);
      }
    }
  }

  void followLink(const WalkedPath& link) {
    const Interest interest = interestIn(link.path);
    struct stat status {};
    if (stat(link.path.c_str(), &status) == 0) return visit(link, interest, status);
    if (interest >= Interest::kWanted) notice(link.path, "cannot follow the link");
  }

  void visit(const WalkedPath& found, Interest interest, const struct stat& status) {
    if (S_ISDIR(status.st_mode)) return walkFolder(found, status);
    if (!S_ISREG(status.st_mode)) return;
    if (interest == Interest::kArchive) return walkArchive(found, status, false);
    const bool worth_a_look = interest == Interest::kUnclear && status.st_size >= kLeastUnclearBytes;
    if (interest == Interest::kWanted || (worth_a_look && startsLike(options_.media, headOf(found.path))))
      add(found, status);
  }

  bool isWanted(const WalkedPath& archive, const ArchiveMember& member) const {
    const auto beginsAsWanted = [&](const MediumName& medium) {
      return member.signature.*medium.taken && options_.media.*medium.taken;
    };
    const Interest interest = interestIn(member.name);
    if (interest != Interest::kWanted &&
        (interest != Interest::kUnclear || std::ranges::none_of(kMediumNames, beginsAsWanted)))
      return false;
    WalkedPath found = archive;
    return options_.exclude.empty() ||
           std::ranges::none_of(std::filesystem::path(member.name), [&](const std::string& part) {
             found.path += '/' + part;
             return isExcluded(found, part);
           });
  }

  void addMembers(const WalkedPath& archive, const struct stat& status, const ArchiveListing& listing) {
    trustsInodes(archive.path, status);  // No file system can be asked about a member.
    for (const ArchiveMember& member : listing.members) {
      add({archive.path + '/' + member.name, archive.root_length, archive.linked},
          memberStatus(status, member.name, member.size));
    }
    if (listing.fault) walk_.problems.push_back(*listing.fault);
  }

  void walkArchive(const WalkedPath& archive, const struct stat& status, bool named) {
    const auto wanted = [&](const ArchiveMember& member) { return isWanted(archive, member); };
    addMembers(archive, status, options_.select_members({archive.path, status, named, wanted}));
  }

  // A member, or a folder within an archive.
  void takeInside(const std::string& path, const MemberPath& inside) {
    const WalkedPath archive{inside.archive, inside.archive.size() + 1};
    if (inside.member.empty()) return walkArchive(archive, inside.archive_status, true);
    trustsInodes(archive.path, inside.archive_status);
    if (struct stat status{}; statSource(path, status)) {
      add({path}, status).named = true;
      return;
    }
    const ArchiveListing below =
        selectMembers({archive.path, inside.archive_status, true, [&](const auto& member) {
                         return member.name.starts_with(inside.member + '/') && isWanted(archive, member);
                       }});
    addMembers(archive, inside.archive_status, below);
    if (below.members.empty() && !below.fault)
      walk_.problems.emplace_back(path, "cannot open: the archive has no such member", ENOENT);
  }

  // Given that they have one Identity. Where inode numbers can collide, a hard link has to show more.
  bool isNameOf(const FoundFile& file, const std::string& path, const struct stat& status) {
    if (trustsInodes(path, status)) return true;
    if (status.st_nlink > 1 && status.st_ctim.tv_nsec != 0 &&
        nanosecondsOf(status.st_ctim) == file.changed_ns)
      return true;
    return withoutLinks(path) == withoutLinks(file.path);
  }

  FoundFile& add(const WalkedPath& found, const struct stat& status) {
    if (walk_.files.size() >= most_files_) handOver();
    const int64_t modified_ns = nanosecondsOf(status.st_mtim);
    const auto [known, is_new] = files_.try_emplace(
        {status.st_dev, status.st_ino, status.st_size, modified_ns}, Known{walk_.files.size(), found.linked});
    if (is_new || !isNameOf(walk_.files[known->second.index], found.path, status)) {
      walk_.files.push_back({found.path,
                             {},
                             status.st_dev,
                             status.st_ino,
                             status.st_size,
                             modified_ns,
                             nanosecondsOf(status.st_ctim)});
      return walk_.files.back();
    }
    FoundFile& file = walk_.files[known->second.index];
    if (found.path == file.path || !other_names_.insert(found.path).second) return file;
    file.other_names.push_back(found.path);
    if (known->second.linked && !found.linked) {
      other_names_.insert(file.path);
      std::swap(file.path, file.other_names.back());
      known->second.linked = false;
    }
    return file;
  }

  const WalkOptions& options_;
  size_t most_files_;
  const std::function<void(Walk)>& take_;
  Walk walk_;
  std::map<uint64_t, bool> true_inodes_;  // by device
  std::set<std::pair<uint64_t, uint64_t>> folder_inodes_;
  std::set<std::string> folder_paths_;  // of those whose inode numbers show nothing
  std::vector<OpenFolder> above_;
  // Freeing 100,000 scattered nodes one by one would take a sixth of the time of the whole walk.
  std::pmr::monotonic_buffer_resource nodes_;
  std::pmr::map<Identity, Known> files_{&nodes_};
  std::set<std::string> other_names_;
  // Followed last, so that what can be reached without a link is known by that name.
  std::deque<WalkedPath> links_;
};

}  // namespace

ArchiveListing selectMembers(const MemberRequest& request) {
  const std::shared_ptr<const ArchiveListing> all = listingOf(request.archive, request.status);
  ArchiveListing selected;
  if (all->fault) selected.fault.emplace(request.archive, all->fault->cause(), all->fault->systemCode());
  std::ranges::copy_if(all->members, std::back_inserter(selected.members), request.wanted);
  return selected;
}

void findVideosInParts(const std::vector<std::string>& paths, const WalkOptions& options, size_t most_files,
                       const std::function<void(Walk)>& take) {
  Walker walker(options, most_files, take);
  for (const std::string& path : paths) walker.takeNamed(path);
  walker.finish();
}

Walk findVideos(const std::vector<std::string>& paths, const WalkOptions& options) {
  Walk whole;
  findVideosInParts(paths, options, SIZE_MAX, [&](Walk walk) { whole = std::move(walk); });
  return whole;
}

}  // namespace micc
