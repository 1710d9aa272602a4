#include "libmicc/library/writer.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "libmicc/io/error.h"

namespace micc {
namespace {

constexpr std::string_view kDraftPrefix = "draft-";

void makeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw FileError(path, "cannot create: " + error.message(), error.value());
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
    makeFolders(folder);
    requireNoOtherFiles(folder_);
  }
  lock_ = lockForWriting(folder_, if_locked);
  if (wanted && !folder_.exists()) create(*wanted);
  load();
}

void LibraryWriter::create(const LibraryBasis& basis) {
  folder_.storeVocabulary(basis.vocabulary);
  Catalogue(folder_.catalogue(), {basis.settings, basis.vocabulary.identity()})
      .commit([&](std::string_view image) { writeCatalogues(image); });
  syncFolder(folder_.path + "/..");
}

void LibraryWriter::load() {
  const MappedFile file(folder_.catalogue());
  catalogue_ = std::make_unique<Catalogue>(file.name(), verifiedCatalogueImage(file), true);
  makeFolders(folder_.segments());
  removeUnlisted(true);
}

std::string LibraryWriter::draftPath(int64_t number) const {
  // The process id keeps it apart from the drafts of a killed writer, whose workers may be slow to die.
  return fmt::format("{}/{}{}-{}.ifi", folder_.segments(), kDraftPrefix, process_, number);
}

int64_t LibraryWriter::addSegment(const std::string& draft, int64_t videos) {
  const std::optional<FileStamp> stamp = stampOf(draft);
  if (!stamp) throw FileError::fromErrno(draft, "cannot open");
  const int64_t id = catalogue_->addSegment(videos, stamp->size);
  if (rename(draft.c_str(), folder_.segment(id).c_str()) != 0) {
    throw FileError::fromErrno(folder_.segment(id), "cannot create");
  }
  return id;
}

void LibraryWriter::commit() {
  const auto write = [&](std::string_view image) {
    syncFolder(folder_.segments());
    writeCatalogues(image);
  };
  if (catalogue_->commit(write)) removeUnlisted(false);
  committed_ = std::chrono::steady_clock::now();
}

void LibraryWriter::commitIfDue() {
  constexpr std::chrono::seconds kCommitInterval{20};
  if (std::chrono::steady_clock::now() - committed_ >= kCommitInterval) commit();
}

// The spare comes first, so that there is never a catalogue without one.
void LibraryWriter::writeCatalogues(std::string_view image) const {
  writeCatalogue(image, folder_.spareCatalogue());
  writeCatalogue(image, folder_.catalogue());
  syncFolder(folder_.path);
}

// Readers that have such a file open keep it. One that cannot be removed now goes another time.
void LibraryWriter::removeUnlisted(bool drafts_too) const {
  std::set<std::string> listed;
  for (const SegmentRow& segment : catalogue_->segments()) listed.insert(folder_.segment(segment.id));
  for (const std::string& name : namesIn(folder_.segments())) {
    const std::string path = folder_.segments() + "/" + name;
    const bool draft = name.starts_with(kDraftPrefix) || isAbandonedOutput(name);
    if (draft ? drafts_too : name.ends_with(".ifi") && !listed.contains(path)) unlink(path.c_str());
  }
  for (const std::string& name : namesIn(folder_.path)) {
    if (isAbandonedOutput(name)) unlink((folder_.path + "/" + name).c_str());
  }
}

}  // namespace micc
