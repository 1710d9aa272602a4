#include "libmicc/query/inputs.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "libmicc/io/hash.h"
#include "libmicc/io/records.h"
#include "libmicc/library/fruitless_folders.h"
#include "libmicc/library/hosted_files.h"

namespace micc {
namespace {

bool isFeaturesFile(const std::string& path) {
  std::error_code unknown;
  try {
    return std::filesystem::is_regular_file(path, unknown) && Input(path).peek(kMagic.size()) == kMagic;
  } catch (const FileError&) {
    return false;  // decoding will meet the same fault, and report it
  }
}

}  // namespace

QueryInputs QueryFinder::find(const std::vector<std::string>& names, Repeats left_out) {
  QueryInputs inputs{PipeCopies(pipe_name_)};
  for (const std::string& name : names) {
    try {
      addName(name, left_out, inputs);
    } catch (const FileError& error) {
      if (error.path() != name) throw;
      inputs.files.push_back({{.path = name, .other_names = {}, .named = true}, error});
      inputs.files.push_back({{.path = name, .other_names = {}}, {}, true});
    }
  }
  return inputs;
}

void QueryFinder::addName(const std::string& name, Repeats left_out, QueryInputs& inputs) {
  if (!isPipe(name)) {
    return isFeaturesFile(name) ? inputs.features.push_back({name, nullptr})
                                : addWalk(name, left_out, inputs);
  }
  auto pipe = std::make_unique<Input>(name);
  // One that ends at once is what a failed stage of a pipeline leaves.
  if (kMagic.starts_with(pipe->peek(kMagic.size())))
    return inputs.features.push_back({name, std::move(pipe)});
  addWalk(inputs.pipes.copy(name, *pipe), Repeats::kNone, inputs);
}

// Which references are a query's own depends on its name, so each name of a file is a query.
void QueryFinder::addWalk(const std::string& path, Repeats left_out, QueryInputs& inputs) {
  const std::vector<std::string> paths = {path};
  Walk walk = splitHostedName(path) ? findVideosOnHost(path, walk_) : findVideos(paths, walk_);
  if (walk.files.empty() && walk.problems.empty()) FruitlessFolders(paths).explain(walk_, inputs.pipes);
  for (FoundFile& file : walk.files) {
    std::vector<std::string> names = std::exchange(file.other_names, {});
    names.insert(names.begin(), file.path);
    for (std::string& name : names) {
      file.path = std::move(name);
      if (!isRepeat(file, left_out)) inputs.files.push_back({file});
    }
  }
  for (const FileError& problem : walk.problems)
    inputs.files.push_back({{.path = problem.path(), .other_names = {}, .named = true}, problem});
  inputs.files.push_back({{.path = path, .other_names = {}}, {}, true});
}

bool QueryFinder::isRepeat(const FoundFile& file, Repeats left_out) {
  if (left_out == Repeats::kNone) return false;
  const uint64_t key = hashBytes(fmt::format("{} {} {}", file.size, file.changed_ns, file.path));
  return left_out == Repeats::kWalked && file.named ? seen_.contains(key) : !seen_.insert(key).second;
}

}  // namespace micc
