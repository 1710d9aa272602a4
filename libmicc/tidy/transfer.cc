#include "libmicc/tidy/transfer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <vector>

#include "libmicc/dups/open_files.h"
#include "libmicc/io/error.h"
#include "libmicc/io/hash.h"
#include "libmicc/library/digest.h"

namespace micc {
namespace {

constexpr size_t kTransferBytes = 1 << 20;

// Of a fixed length, so that it fits wherever the file's own name is long.
std::string hiddenBeside(const std::string& path, std::string_view ending) {
  const size_t name = path.rfind('/') + 1;
  return fmt::format("{}.micc-tidy-{:016x}.{}", path.substr(0, name), hashBytes(path.substr(name)), ending);
}

std::string draftBeside(const std::string& path) { return hiddenBeside(path, "draft"); }
std::string heldBeside(const std::string& path) { return hiddenBeside(path, "held"); }

void removeName(const std::string& path) {
  if (unlink(path.c_str()) != 0) throw FileError::fromErrno(path, "cannot remove");
}

// False if the two are on different file systems.
bool renameWithoutReplacing(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // NFS and most of FUSE lack the flag. The kernel says so only after it has found the name free.
  if (errno == EINVAL && rename(from.c_str(), to.c_str()) == 0) return true;
  if (errno == EXDEV) return false;
  throw FileError::fromErrno(from, "cannot move it to " + to);
}

void renameInFolder(const std::string& from, const std::string& to) {
  if (!renameWithoutReplacing(from, to)) throw FileError(from, "cannot be renamed", EXDEV);
}

FileStamp stampOfPresent(const std::string& path) {
  const std::optional<FileStamp> stamp = stampOfName(path);
  if (!stamp) throw FileError(path, "it is no longer there", ENOENT);
  return *stamp;
}

// A program that has the file open could write to it after it is gone.
void requireUntouched(const std::string& path, const FileStamp& before, const std::string& name) {
  const Input file(path);
  const FileStamp now = stampOfPresent(path);
  const FileIdentity identity{VolumeTable().find(path, 0, now.device), path, now};
  if (!now.sameSizeAndTime(before) || (identity.volume->true_inodes && !now.sameInode(before)))
    throw FileError(name, "it changed meanwhile", EAGAIN);
  if (WriterFinder().isBeingWritten(identity, file.fd()))
    throw FileError(name, "it is open for writing", EAGAIN);
}

FileHandle createDraft(const std::string& path) {
  FileHandle draft(open(draftBeside(path).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (draft.get() < 0) throw FileError::fromErrno(path, "cannot create");
  return draft;
}

void syncDraft(const FileHandle& draft, const std::string& path) {
  if (fsync(draft.get()) != 0) throw FileError::fromErrno(path, "cannot write");
}

// Away from home, the journal keeps what the file system cannot.
void finishDraft(const FileHandle& draft, const FileTraits& traits, const std::string& path, bool at_home) {
  if (!applyTraits(draft.get(), traits, path) && at_home)
    report(path + ": its owner, mode, times or attributes could not all be set");
  syncDraft(draft, path);
}

void copyToDraft(const std::string& from, const std::string& to, const RecordedFile& file) {
  Input source(from);
  const FileHandle draft = createDraft(to);
  std::vector<char> buffer(kTransferBytes);
  for (size_t size = buffer.size(); size == buffer.size();) {
    size = source.read(buffer);
    for (size_t done = 0; done < size;) {
      const ssize_t written = write(draft.get(), &buffer[done], size - done);
      if (written < 0) throw FileError::fromErrno(to, "cannot write");
      done += written;
    }
  }
  syncDraft(draft, to);
  // So that what is verified comes from the disk.
  posix_fadvise(draft.get(), 0, 0, POSIX_FADV_DONTNEED);
  const bool as_recorded = DigestReader(draftBeside(to)).hash() == file.hash;
  // The user may have edited a file that was set aside.
  if (!as_recorded && (to != file.path || !haveSameBytes(from, draftBeside(to))))
    throw FileError(to, "the copy does not have the right bytes", EIO);
  finishDraft(draft, as_recorded ? file.traits : readTraits(from), to, to == file.path);
}

void removeOnceConfirmed(const std::string& path, const FileStamp& before, const Confirmation& confirm) {
  const std::string held = heldBeside(path);
  renameInFolder(path, held);
  requireUntouched(held, before, path);
  confirm();
  removeName(held);
  syncFolder(parentFolder(path));
}

// The draft takes the place of a file that has the same bytes.
void swapInDraft(const std::string& path, const FileStamp& before, const Confirmation& confirm) {
  const std::string held = heldBeside(path);
  const auto exchange = [&] {
    return renameat2(AT_FDCWD, held.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE);
  };
  renameInFolder(draftBeside(path), held);
  if (exchange() == 0) {
    try {
      requireUntouched(held, before, path);
      confirm();
      syncFolder(parentFolder(path));
    } catch (const FileError&) {
      if (exchange() == 0) removeName(held);
      throw;
    }
    removeName(held);
  } else {
    // NFS and most of FUSE cannot exchange names, so there the check comes just before.
    if (errno != EINVAL) throw FileError::fromErrno(path, "cannot replace");
    requireUntouched(path, before, path);
    confirm();
    if (rename(held.c_str(), path.c_str()) != 0) throw FileError::fromErrno(path, "cannot replace");
  }
  syncFolder(parentFolder(path));
}

}  // namespace

std::optional<FileStamp> stampOfName(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0) return stampOf(status);
  if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return std::nullopt;
  throw FileError::fromErrno(path, "cannot examine");
}

std::string parentFolder(const std::string& path) { return std::filesystem::path(path).parent_path(); }

bool haveSameBytes(const std::string& one, const std::string& other) {
  std::error_code unknown;
  for (const std::string& path : {one, other}) {
    if (!is_regular_file(std::filesystem::symlink_status(path, unknown))) return false;
  }
  Input first(one);
  Input second(other);
  std::vector<char> left(kTransferBytes);
  std::vector<char> right(kTransferBytes);
  while (left.size() == kTransferBytes) {
    left.resize(first.read(left));
    right.resize(second.read(right));
    if (left != right) return false;
  }
  return true;
}

void transferFile(const std::string& from, const std::string& to, const RecordedFile& file,
                  const Confirmation& confirm) {
  const FileStamp before = stampOfPresent(from);
  if (renameWithoutReplacing(from, to)) {
    if (!stampOfPresent(to).sameSizeAndTime(before)) throw FileError(from, "it changed meanwhile", EAGAIN);
    confirm();
    syncFolder(parentFolder(to));
    syncFolder(parentFolder(from));
    return;
  }
  std::error_code unknown;
  if (from == file.path && std::filesystem::hard_link_count(from, unknown) > 1)
    throw FileError(from, "it has another hard link, which a move to another file system would break");
  copyToDraft(from, to, file);
  if (stampOfPresent(from) != before) throw FileError(from, "it changed while it was copied", EAGAIN);
  renameInFolder(draftBeside(to), to);
  syncFolder(parentFolder(to));
  removeOnceConfirmed(from, before, [&] {
    if (DigestReader(to).stamp().size != before.size) throw FileError(to, "it changed meanwhile", EAGAIN);
    confirm();
  });
}

void removeTwin(const std::string& path, const std::string& twin) {
  removeOnceConfirmed(path, stampOfPresent(path), [&] { DigestReader{twin}; });
}

void replaceByLink(const RecordedFile& file, const std::string& kept, const Confirmation& confirm) {
  const std::string& path = file.path;
  const FileStamp before = stampOfPresent(path);
  const Input source(kept);
  const std::string draft = draftBeside(path);
  if (const FileHandle clone = createDraft(path); ioctl(clone.get(), FICLONE, source.fd()) == 0) {
    finishDraft(clone, file.traits, path, true);
  } else {
    removeName(draft);
    if (readTraits(kept).owner != file.traits.owner)
      throw FileError(path, "a hard link would give it to the owner of " + kept);
    if (linkat(AT_FDCWD, kept.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0)
      throw FileError::fromErrno(path, "cannot link it to " + kept);
  }
  // Its own bytes are about to go, and a hash is not enough for that.
  if (!haveSameBytes(path, draft)) throw FileError(path, "its bytes are not those of " + kept);
  swapInDraft(path, before, confirm);
}

void restoreFromLink(const RecordedFile& file) {
  const std::string& path = file.path;
  const FileStamp before = stampOfPresent(path);
  // A reflink has the file's traits already.
  if (std::filesystem::hard_link_count(path) == 1 && readTraits(path).sameAs(file.traits)) return;
  if (isSymbolicLink(path) || DigestReader(path).hash() != file.hash)
    throw FileError(path, "it has been changed since it was linked, and is left as it is", EEXIST);
  copyToDraft(path, path, file);
  swapInDraft(path, before, [] {});
}

void tidyAround(const std::string& path) {
  if (stampOfName(draftBeside(path))) removeName(draftBeside(path));
  const std::string held = heldBeside(path);
  if (!stampOfName(held)) return;
  if (!stampOfName(path)) return renameInFolder(held, path);
  if (!haveSameBytes(held, path))
    throw FileError(path, "another file has taken its name; it is now at " + held);
  removeName(held);
}

}  // namespace micc
