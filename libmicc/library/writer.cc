#include "libmicc/library/writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"
#include "libmicc/io/hash.h"

namespace micc {
namespace {

constexpr std::string_view kDraftPrefix = "draft-";

// Those that exist keep their permissions.
void makeFolders(const std::filesystem::path& path, mode_t permissions = 0777) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) return;
  if (path.has_relative_path() && path.has_parent_path()) makeFolders(path.parent_path(), permissions);
  if (mkdir(path.c_str(), permissions) == 0) return;
  const int error = errno;
  if (!std::filesystem::is_directory(path, unknown))
    throw FileError(path.string(), "cannot create: " + std::generic_category().message(error), error);
}

// What Output leaves if it is killed at the wrong moment.
bool isAbandonedOutput(std::string_view name) { return name.starts_with(".micc-") && name.ends_with(".tmp"); }

// A slip such as `-l ~/Videos` must not put a library's files among the user's own.
void requireNoOtherFiles(const LibraryFolder& folder) {
  const std::set<std::string> own = {folder.lock(), folder.vocabulary(), folder.spareCatalogue()};
  for (const std::string& name : namesIn(folder.path)) {
    if (name.starts_with('.') || name == "lost+found") continue;
    // Another process may have been killed while making the library, or be making it now.
    if (!isMissing(folder.lock()) && (own.contains(folder.path + "/" + name) || folder.exists())) continue;
    throw FileError(folder.path, "not a library, and not empty");
  }
}

LibraryFolder existingFolder(const std::string& path) {
  LibraryFolder folder{path};
  folder.requireExisting();
  return folder;
}

}  // namespace

LibraryWriter::LibraryWriter(LibraryFolder folder, FileHandle lock)
    : folder_(std::move(folder)), lock_(std::move(lock)) {
  load();
}

LibraryWriter::LibraryWriter(const std::string& folder, IfLocked if_locked)
    : LibraryWriter({folder}, lockForWriting(existingFolder(folder), if_locked)) {}

LibraryWriter::LibraryWriter(const std::string& folder, IfLocked if_locked,
                             const std::function<LibraryBasis()>& basis)
    : folder_{folder} {
  std::optional<LibraryBasis> wanted;
  if (!folder_.exists()) {
    wanted = basis();
    // It holds the names and thumbnails of the user's own videos. A library elsewhere may be meant for
    // sharing.
    const std::string own = defaultLibraryFolder();
    makeFolders(folder, !own.empty() && libraryPath(folder) == libraryPath(own) ? 0700 : 0777);
    requireNoOtherFiles(folder_);
  }
  lock_ = lockForWriting(folder_, if_locked);
  if (wanted && !folder_.exists()) create(*wanted);
  load();
}

void LibraryWriter::create(const LibraryBasis& basis) {
  folder_.storeVocabulary(basis.vocabulary);
  Catalogue(folder_, IndexSettings{basis.settings, basis.vocabulary.identity()}).commit();
  syncFolder(folder_.path + "/..");
}

void LibraryWriter::load() {
  catalogue_ = std::make_unique<Catalogue>(folder_, folder_.catalogue());
  makeFolders(folder_.segments());
  for (const std::string& name : namesIn(folder_.segments())) {
    if (name.starts_with(kDraftPrefix) || isAbandonedOutput(name))
      unlink((folder_.segments() + "/" + name).c_str());
  }
  for (const std::string& name : namesIn(folder_.path)) {
    if (isAbandonedOutput(name)) unlink((folder_.path + "/" + name).c_str());
  }
  commit();
}

std::string LibraryWriter::owner() const {
  const std::string identity = catalogue_->identity();
  if (identity.empty()) return "";
  // A copy of a folder has another inode or time of birth, and a snapshot is another file system. Renaming
  // the folder keeps all three.
  struct statx folder {};
  struct statvfs system {};
  if (statx(AT_FDCWD, folder_.path.c_str(), 0, STATX_INO | STATX_BTIME, &folder) != 0 ||
      statvfs(folder_.path.c_str(), &system) != 0)
    throw FileError::fromErrno(folder_.path, "cannot open");
  return fmt::format("{:016x}", hashBytes(fmt::format("{} {} {} {}", identity, folder.stx_ino,
                                                      nanosecondsOf(folder.stx_btime), system.f_fsid)));
}

std::optional<Scattering> LibraryWriter::scattering() const {
  const int replicas = catalogue_->replicas();
  return replicas > 0 ? std::optional(Scattering{owner(), replicas}) : std::nullopt;
}

std::string LibraryWriter::draftPath(int64_t number) const {
  return fmt::format("{}/{}{}.ifi", folder_.segments(), kDraftPrefix, number);
}

int64_t LibraryWriter::addSegment(const std::string& draft, int64_t videos) {
  const std::optional<FileStamp> stamp = stampOf(draft);
  if (!stamp) throw FileError::fromErrno(draft, "cannot open");
  const int64_t id = catalogue_->addSegment(videos, stamp->size);
  if (rename(draft.c_str(), folder_.segment(id).c_str()) != 0) {
    throw FileError::fromErrno(folder_.segment(id), "cannot create");
  }
  segments_added_ = true;
  return id;
}

void LibraryWriter::commit(bool afresh) {
  if (std::exchange(segments_added_, false)) syncFolder(folder_.segments());
  catalogue_->commit(afresh);
  removeUnlisted();
  committed_ = std::chrono::steady_clock::now();
}

void LibraryWriter::commitIfDue() {
  constexpr std::chrono::seconds kCommitInterval{20};
  if (std::chrono::steady_clock::now() - committed_ >= kCommitInterval) commit();
}

// Readers that have such a file open keep it. One that cannot be removed now goes another time.
void LibraryWriter::removeUnlisted() const {
  std::set<std::string> listed;
  for (const SegmentRow& segment : catalogue_->segments()) listed.insert(folder_.segment(segment.id));
  for (const std::string& name : namesIn(folder_.segments())) {
    const std::string path = folder_.segments() + "/" + name;
    if (name.ends_with(".ifi") && !name.starts_with(kDraftPrefix) && !listed.contains(path))
      unlink(path.c_str());
  }
}

}  // namespace micc
