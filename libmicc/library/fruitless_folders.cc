#include "libmicc/library/fruitless_folders.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "libmicc/library/folder.h"

namespace micc {
namespace {

std::string whyFruitless(const std::string& folder, WalkOptions options) {
  std::error_code unknown;
  const bool is_folder = std::filesystem::is_directory(folder, unknown);
  if (is_folder && namesIn(folder).empty())
    return "the folder is empty; if it is a mount point, nothing is mounted there";
  if (LibraryFolder{folder}.isComplete()) return "a library, not a folder of videos; a library goes with -l";
  if (!std::exchange(options.exclude, {}).empty() && !findVideos({folder}, options).files.empty())
    return "all its files are excluded";
  std::vector<std::string_view> wanted;
  std::vector<std::string_view> held;
  for (const auto& [name, taken] : kMediumNames) {
    Media alone{.video = false};
    alone.*taken = true;
    if (options.media.*taken) {
      wanted.push_back(name);
    } else if (!findVideos({folder}, {.media = alone}).files.empty()) {
      held.push_back(name);
    }
  }
  const std::string lack = fmt::format("holds no {}", fmt::join(wanted, " or "));
  if (held.empty() && !std::exchange(options.archives, true)) {
    options.select_members = [](const MemberRequest&) { return ArchiveListing{{{"any"}}}; };
    if (is_folder && !findVideos({folder}, options).files.empty())
      return lack + "; --archives reads its archives";
  }
  return held.empty() ? lack : fmt::format("{}; --media {} takes what it holds", lack, fmt::join(held, ","));
}

}  // namespace

void FruitlessFolders::note(const Walk& walk) {
  std::string_view last_folder;
  for (const FoundFile& file : walk.files) {
    if (file.named) left_.erase(file.path);
    const std::string_view folder = std::string_view(file.path).substr(0, file.path.rfind('/') + 1);
    if (folder == std::exchange(last_folder, folder)) continue;
    for (size_t length = 1; length <= folder.size(); ++length) {
      if (folder[length - 1] == '/' || folder[length] == '/') left_.erase(folder.substr(0, length));
    }
  }
}

void FruitlessFolders::explain(const WalkOptions& options, const PipeCopies& pipes) const {
  for (const FileError& reason : reasons(options)) report(pipes.shown(reason).what());
}

std::vector<FileError> FruitlessFolders::reasons(const WalkOptions& options) const {
  std::vector<FileError> all;
  for (const std::string_view named : left_) {
    const std::string path(named);
    std::error_code unknown;
    if (!std::filesystem::is_directory(path, unknown) && !hasArchiveName(path) && !isHeldFile(path)) continue;
    // Its files may have been found under other names, and its problems are reported anyway.
    const Walk own = findVideos({path}, options);
    if (own.files.empty() && own.problems.empty()) all.emplace_back(path, whyFruitless(path, options));
  }
  return all;
}

}  // namespace micc
