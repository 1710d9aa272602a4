#include "libmicc/video/members.h"

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <filesystem>
#include <list>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>

#include "libmicc/io/file_system.h"
#include "libmicc/io/hash.h"

namespace micc {
namespace {

// About 40 MB of listings. The one that was used last is kept whatever its size.
constexpr size_t kMostListedMembers = 200'000;
// A second reader serves a thread that has fallen behind, so that the first need not start again.
constexpr size_t kMostArchiveReaders = 4;

using FileState = std::tuple<uint64_t, int64_t, int64_t, int64_t>;
using ArchiveKey = std::pair<std::string, FileState>;

FileState stateOfFile(const struct stat& status) {
  return {status.st_ino, status.st_size, nanosecondsOf(status.st_mtim), nanosecondsOf(status.st_ctim)};
}

// A walk and a library have different names for one archive.
ArchiveKey archiveKey(const std::string& path, const struct stat& status) {
  std::error_code unnamed;
  const std::string resolved = isHeldFile(path) ? path : std::filesystem::canonical(path, unnamed).string();
  return {unnamed ? path : resolved, stateOfFile(status)};
}

struct ListedArchive {
  explicit ListedArchive(const ArchiveKey& wanted) : key(wanted), listing(listArchive(key.first)) {
    for (const ArchiveMember& member : listing.members) by_name.emplace(member.name, &member);
  }

  // Throws a FileError about `path` if there is no such member.
  const ArchiveMember& member(const std::string& name, const std::string& path) const {
    if (const auto found = by_name.find(name); found != by_name.end()) return *found->second;
    if (!listing.fault) throw FileError(path, "cannot open: the archive has no such member", ENOENT);
    throw FileError(path, listing.fault->cause(), listing.fault->systemCode());
  }

  ArchiveKey key;
  ArchiveListing listing;
  std::unordered_map<std::string_view, const ArchiveMember*> by_name;
};

std::shared_ptr<const ListedArchive> listedArchive(const ArchiveKey& key) {
  static std::mutex mutex;
  static std::list<std::shared_ptr<const ListedArchive>> recent;  // the latest first
  static size_t members = 0;
  const std::lock_guard lock(mutex);
  const auto known = std::ranges::find(recent, key, &ListedArchive::key);
  if (known != recent.end()) {
    recent.splice(recent.begin(), recent, known);
    return recent.front();
  }
  auto listed = std::make_shared<const ListedArchive>(key);
  if (listed->listing.fault && listed->listing.fault->systemCode() != 0) return listed;
  // Each archive counts too, so that the search above stays short.
  constexpr size_t kMembersPerArchive = 200;
  members += recent.emplace_front(listed)->listing.members.size() + kMembersPerArchive;
  for (; members > kMostListedMembers && recent.size() > 1; recent.pop_back())
    members -= recent.back()->listing.members.size() + kMembersPerArchive;
  return listed;
}

// A compressed tar can only be read from its start, so readers are kept where they have got to, and threads
// take their turns in the order of their entries.
class Unpacker {
 public:
  void unpack(const ArchiveKey& key, const ArchiveMember& member, ScratchFile& copy) {
    std::unique_lock lock(mutex_);
    const auto ticket = waiting_.insert(member.entry);
    turn_.wait(lock, [&] { return !busy_ && ticket == waiting_.begin(); });
    waiting_.erase(ticket);
    busy_ = true;
    lock.unlock();
    const std::shared_ptr<void> at_exit(nullptr, [this](void*) {
      const std::lock_guard again(mutex_);
      busy_ = false;
      turn_.notify_all();
    });

    // A reader that fails is not put back.
    std::list<OpenArchive> taken = takeReader(key, member.entry);
    ArchiveReader& reader = taken.front().reader;
    while (reader.entry() < member.entry) {
      if (!reader.next()) throw FileError(key.first, "changed while it was being read", EAGAIN);
    }
    reader.unpack(member, copy);
    open_.splice(open_.begin(), taken);
    if (open_.size() > kMostArchiveReaders) open_.pop_back();
  }

 private:
  struct OpenArchive {
    explicit OpenArchive(ArchiveKey wanted) : key(std::move(wanted)), reader(key.first) {}

    ArchiveKey key;
    ArchiveReader reader;
  };

  // The nearest one before the entry, or a new one.
  std::list<OpenArchive> takeReader(const ArchiveKey& key, int64_t entry) {
    const auto merit = [&](const OpenArchive& one) {
      return one.key == key && one.reader.entry() < entry ? one.reader.entry() : -1;
    };
    const auto best = std::ranges::max_element(open_, {}, merit);
    std::list<OpenArchive> taken;
    if (best != open_.end() && merit(*best) >= 0) {
      taken.splice(taken.begin(), open_, best);
    } else {
      taken.emplace_back(key);
    }
    return taken;
  }

  std::list<OpenArchive> open_;  // the latest first; for the thread whose turn it is
  std::mutex mutex_;             // guards the rest
  std::condition_variable turn_;
  std::multiset<int64_t> waiting_;
  bool busy_ = false;
};

// It changes only between a worker's jobs.
std::map<std::string, MemberBytes>& borrowedMembers() {
  static std::map<std::string, MemberBytes> members;
  return members;
}

}  // namespace

std::optional<MemberPath> splitMemberPath(const std::string& path) {
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string_view before = std::string_view(path).substr(0, slash);
    if (!hasArchiveName(before) && !isHeldFile(before)) continue;
    MemberPath split{std::string(before), {}, plainMemberName(path.substr(slash))};
    if (stat(split.archive.c_str(), &split.archive_status) == 0 && S_ISREG(split.archive_status.st_mode))
      return split;
  }
  return std::nullopt;
}

struct stat memberStatus(const struct stat& archive, const std::string& member, int64_t size) {
  struct stat status = archive;
  status.st_ino = hashBytes(member, hashBytes(std::to_string(archive.st_size), archive.st_ino));
  status.st_size = size;
  return status;
}

bool statSource(const std::string& path, struct stat& status, std::optional<int64_t> trusted_size) {
  if (stat(path.c_str(), &status) == 0) return true;
  if (errno != ENOTDIR) return false;
  const std::optional<MemberPath> split = splitMemberPath(path);
  errno = ENOTDIR;
  if (!split) return false;
  if (const auto lent = borrowedMembers().find(path); lent != borrowedMembers().end())
    trusted_size = lent->second.status.st_size;
  try {
    if (!trusted_size)
      trusted_size =
          listedArchive(archiveKey(split->archive, split->archive_status))->member(split->member, path).size;
  } catch (const FileError& error) {
    errno = error.systemCode() != 0 ? error.systemCode() : EIO;
    return false;
  }
  status = memberStatus(split->archive_status, split->member, *trusted_size);
  return true;
}

std::shared_ptr<const ArchiveListing> listingOf(const std::string& archive, const struct stat& status) {
  const std::shared_ptr<const ListedArchive> listed = listedArchive(archiveKey(archive, status));
  return {listed, &listed->listing};
}

std::optional<MemberBytes> locateMember(const std::string& path) {
  const std::optional<MemberPath> split = splitMemberPath(path);
  if (!split) return std::nullopt;
  if (const auto lent = borrowedMembers().find(path); lent != borrowedMembers().end()) {
    const struct stat& then = lent->second.status;
    if (stateOfFile(then) != stateOfFile(memberStatus(split->archive_status, split->member, then.st_size)))
      throw FileError(path, "changed while it was being read", EAGAIN);
    return lent->second;
  }
  const ArchiveKey key = archiveKey(split->archive, split->archive_status);
  const std::shared_ptr<const ListedArchive> listed = listedArchive(key);
  const ArchiveMember& member = listed->member(split->member, path);
  const struct stat status = memberStatus(split->archive_status, member.name, member.size);
  if (member.offset) return MemberBytes{split->archive, *member.offset, status};

  static Unpacker unpacker;
  const auto copy = std::make_shared<ScratchFile>();
  try {
    unpacker.unpack(key, member, *copy);
  } catch (const FileError& error) {
    if (error.path() != key.first) throw;
    throw FileError(path, error.cause(), error.systemCode());
  }
  return MemberBytes{copy->heldPath(), 0, status, copy};
}

void borrowMembers(std::map<std::string, MemberBytes> members) { borrowedMembers() = std::move(members); }

}  // namespace micc
