#include "libmicc/library/fruitless_folders.h"

#include <filesystem>

#include "libmicc/library/folder.h"

namespace micc {
namespace {

std::string whyFruitless(const std::string& folder, WalkOptions options) {
  if (namesIn(folder).empty()) return "the folder is empty; if it is a mount point, nothing is mounted there";
  if (LibraryFolder{folder}.isComplete()) return "a library, not a folder of videos; a library goes with -l";
  if (!std::exchange(options.exclude, {}).empty() && !findVideos({folder}, options).files.empty())
    return "all its videos are excluded";
  if (options.still_images) return "holds no video or image";
  if (findVideos({folder}, {.still_images = true}).files.empty()) return "holds no video";
  return "holds no video, only still images, which are indexed only if they are named";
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

void FruitlessFolders::explain(const WalkOptions& options) const {
  for (const std::string_view named : left_) {
    const std::string path(named);
    std::error_code unknown;
    if (!std::filesystem::is_directory(path, unknown)) continue;
    // Its files may have been found under other names, and its problems are reported anyway.
    const Walk own = findVideos({path}, options);
    if (own.files.empty() && own.problems.empty()) report(path + ": " + whyFruitless(path, options));
  }
}

}  // namespace micc
