#include "libmicc/tidy/steps.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "libmicc/dups/volume.h"

namespace micc {
namespace {

template <typename Action>
std::optional<FileError> faultIn(const Action& action) {
  try {
    action();
    return std::nullopt;
  } catch (const FileError& error) {
    return error;
  } catch (const std::filesystem::filesystem_error& error) {
    return FileError(error.path1().string(), error.code().message(), error.code().value());
  }
}

// Of the deepest folder on the way to `path` that exists.
std::string mountPointAbove(std::string path) {
  std::optional<FileStamp> stamp;
  while (!stamp) stamp = stampOfName(path = parentFolder(path));
  return VolumeTable().find(path, 0, stamp->device)->mount_point;
}

void requireRoomFor(const Journal& journal, const TidyStep& step) {
  for (const RecordedFile& file : step.files) {
    const std::string place = journal.placeOf(file.path);
    if (stampOfName(place)) throw FileError(file.path, "there is a file at " + place + " already");
    // A link could lead anywhere, even back to the file's own folder.
    for (std::string above = parentFolder(place); above.size() > journal.folder().size();
         above = parentFolder(above)) {
      if (isSymbolicLink(above)) throw FileError(file.path, above + " is a symbolic link");
    }
  }
}

void removeEmptyFolders(const Journal& journal, const std::string& place) {
  for (std::string folder = parentFolder(place); folder.size() > journal.folder().size();
       folder = parentFolder(folder)) {
    if (rmdir(folder.c_str()) != 0 && errno != ENOENT) return;
  }
}

// False if there is nothing to move.
bool canMoveHome(const std::string& place, const std::string& home, bool interrupted) {
  const bool away = stampOfName(place).has_value();
  const bool at_home = stampOfName(home).has_value();
  if (!away && !at_home) throw FileError(home, "it is no longer at " + place, ENOENT);
  if (!away || !at_home) return away;
  if (!interrupted || !haveSameBytes(place, home))
    throw FileError(home, "another file has taken its name; it stays at " + place, EEXIST);
  removeTwin(place, home);
  return false;
}

void moveHome(const Journal& journal, const TidyStep& step, const RecordedFile& file, bool interrupted) {
  const std::string place = journal.placeOf(file.path);
  tidyAround(place);
  if (canMoveHome(place, file.path, interrupted)) {
    const std::string folder = parentFolder(file.path);
    if (!stampOfName(folder) && mountPointAbove(folder) != step.mount_point)
      throw FileError(file.path, "its folder is gone, and its drive is not mounted at " + step.mount_point,
                      ENOENT);
    makeFolderPath(folder, step.folder_mode);
    transferFile(place, file.path, file, [] {});
  }
  removeEmptyFolders(journal, place);
}

}  // namespace

void makeFolderPath(const std::string& path, int64_t mode) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) return;
  makeFolderPath(parentFolder(path), mode);
  if (mkdir(path.c_str(), mode | S_IRWXU) != 0 &&
      !(errno == EEXIST && std::filesystem::is_directory(path, unknown)))
    throw FileError::fromErrno(path, "cannot create the folder");
  syncFolder(parentFolder(path));
}

std::optional<FileError> takeStep(Journal& journal, TidyStep step, const Confirmation& before,
                                  const Confirmation& after) {
  std::optional<FileError> fault = faultIn([&] {
    if (step.action == TidyAction::kMove) requireRoomFor(journal, step);
    step.mount_point = mountPointAbove(step.path());
    step.folder_mode = static_cast<int64_t>(std::filesystem::status(parentFolder(step.path())).permissions());
  });
  if (fault) return fault;
  const size_t number = journal.begin(step);
  if ((fault = faultIn(before))) {
    journal.mark(number, StepState::kPutBack);
    return fault;
  }
  fault = faultIn([&] {
    if (step.action == TidyAction::kLink) return replaceByLink(step.files[0], step.kept, after);
    for (const RecordedFile& file : step.files) {
      // The file's own folder may have been all that kept others from reading it.
      makeFolderPath(parentFolder(journal.placeOf(file.path)), S_IRWXU);
      transferFile(file.path, journal.placeOf(file.path), file, after);
    }
  });
  if (!fault) {
    journal.mark(number, StepState::kDone);
  } else if (const std::optional<FileError> stuck = putStepBack(journal, number)) {
    report(stuck->what());
  }
  return fault;
}

std::optional<FileError> putStepBack(Journal& journal, size_t number) {
  const TidyStep& step = journal.steps()[number];
  const StepState former = step.state;
  const bool interrupted = former == StepState::kUnderWay;
  if (!interrupted) journal.mark(number, StepState::kUnderWay);
  std::optional<FileError> first;
  for (const RecordedFile& file : step.files) {
    const std::optional<FileError> fault = faultIn([&] {
      tidyAround(file.path);
      step.action == TidyAction::kMove ? moveHome(journal, step, file, interrupted) : restoreFromLink(file);
    });
    // A draft that has filled the disk is not left there.
    if (fault) faultIn([&] { tidyAround(file.path); });
    if (fault && first) report(fault->what());
    if (!first) first = fault;
    // Sidecars stay with their video.
    if (fault && &file == step.files.data()) break;
  }
  if (!first) {
    journal.mark(number, StepState::kPutBack);
  } else if (first->systemCode() == EEXIST || first->systemCode() == ENOENT) {
    // Its place is taken, or it is gone: nothing is half done, and the next run need not try again.
    journal.mark(number, interrupted ? StepState::kDone : former);
  }
  return first;
}

}  // namespace micc
