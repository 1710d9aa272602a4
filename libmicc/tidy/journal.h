// The record of what micc-tidy has done, from which it can be undone (docs/tidying.md).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libmicc/io/file.h"
#include "libmicc/library/catalogue_rows.h"
#include "libmicc/tidy/file_traits.h"

namespace micc {

// A file as it was before its step.
struct RecordedFile {
  std::string path;
  ContentHash hash = {};
  FileTraits traits = {};
};

enum class TidyAction { kMove, kLink };

// Journals store these characters.
enum class StepState : char {
  kUnderWay = '?',  // in either direction, so the files may be in any state between the two
  kDone = '+',
  kReported = '=',  // done, and the library knows
  kPutBack = '-',
};

struct TidyStep {
  TidyAction action = TidyAction::kMove;
  std::vector<RecordedFile> files = {};  // the spare file, and then the sidecars that move with it
  std::string kept = {};
  std::string library = {};
  // To make the spare file's folder again, if it has been removed.
  std::string mount_point = {};
  int64_t folder_mode = 0;
  StepState state = StepState::kUnderWay;

  const std::string& path() const { return files.front().path; }
};

// One process has a journal at a time, and others wait. After a failure it must be given up.
class Journal {
 public:
  // FileError if the file is anything but a journal, or if there is none and `create` is false.
  Journal(const std::string& path, bool create);

  const std::string& path() const { return path_; }
  const std::vector<TidyStep>& steps() const { return steps_; }
  // Where the file that was at `path` is after a move. It follows the journal, so their folder may be moved.
  std::string placeOf(const std::string& path) const { return folder_ + path; }
  const std::string& folder() const { return folder_; }

  // Returns the step's number once it is on the disk.
  size_t begin(TidyStep step);
  // Overwrites one byte, so a full disk does not stop an undo. kUnderWay is on the disk when this returns.
  // Any other state may be lost until sync(), and the step then counts as interrupted.
  void mark(size_t number, StepState state);
  void sync();

 private:
  void parse(std::string_view text);
  void writeAt(uint64_t position, std::string_view bytes);

  std::string path_;
  std::string folder_;
  FileHandle file_;
  std::vector<TidyStep> steps_;
  std::vector<uint64_t> positions_;
  uint64_t end_ = 0;  // of the last whole line
};

}  // namespace micc
