// From the names that the user gives to the queries behind them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "libmicc/video/pipe_copies.h"
#include "libmicc/video/walk.h"

namespace micc {

// A file to decode, a path that could not be followed, or the end of what a name has led to.
struct QueryFile {
  FoundFile file;
  std::optional<FileError> problem = {};
  bool ends_name = false;  // `file.path` is then that name

  bool isFile() const { return !problem && !ends_name; }
};

struct FeaturesQuery {
  std::string path;
  std::unique_ptr<Input> pipe;  // null for a file, which is opened in its turn
};

struct QueryInputs {
  PipeCopies pipes;
  std::vector<QueryFile> files = {};
  std::vector<FeaturesQuery> features = {};
};

// Which of the files that it has found before a QueryFinder leaves out, if they have not changed.
enum class Repeats {
  kNone,
  kAll,
  kWalked,  // those that it has met in a folder; a file that is named again is wanted again
};

class QueryFinder {
 public:
  // `pipe_name` is as in PipeCopies.
  QueryFinder(WalkOptions walk, std::string pipe_name)
      : walk_(std::move(walk)), pipe_name_(std::move(pipe_name)) {}

  // Reads pipes to their end, unless they bring features. Says why a folder holds nothing.
  QueryInputs find(const std::vector<std::string>& names, Repeats left_out);

 private:
  void addName(const std::string& name, Repeats left_out, QueryInputs& inputs);
  void addWalk(const std::string& path, Repeats left_out, QueryInputs& inputs);
  bool isRepeat(const FoundFile& file, Repeats left_out);

  WalkOptions walk_;
  std::string pipe_name_;
  std::unordered_set<uint64_t> seen_;
};

}  // namespace micc
