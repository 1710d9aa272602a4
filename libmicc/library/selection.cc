#include "libmicc/library/selection.h"

#include <filesystem>
#include <map>
#include <tuple>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/io/error.h"

namespace micc {

std::string storedPath(const Catalogue& catalogue, const std::string& path) {
  if (path.empty()) throw UsageError("a path is empty");
  std::filesystem::path literal = std::filesystem::absolute(path).lexically_normal();
  if (!literal.has_filename()) literal = literal.parent_path();
  std::string resolved = libraryPath(path);
  for (const std::string& name : {literal.string(), resolved, path}) {
    bool is_stored = false;
    catalogue.visitNames(name, [&](const NameRow&) {
      is_stored = true;
      return false;
    });
    if (is_stored) return name;
  }
  return resolved;
}

std::vector<NameRow> selectNames(const Catalogue& catalogue, const std::vector<std::string>& paths) {
  std::vector<NameRow> names;
  const auto take = [&](NameRow name) {
    names.push_back(std::move(name));
    return true;
  };
  if (paths.empty()) catalogue.visitNames("/", take);
  for (const std::string& path : paths) {
    const size_t before = names.size();
    catalogue.visitNames(storedPath(catalogue, path), take);
    if (names.size() == before) throw FileError(path, "not in this library");
  }
  if (paths.size() < 2) return names;
  std::ranges::sort(names, {}, &NameRow::path);
  const auto same = [](const NameRow& one, const NameRow& other) { return one.path == other.path; };
  names.erase(std::unique(names.begin(), names.end(), same), names.end());
  return names;
}

LibraryFile asFoundOnDisk(const NameRow& name) {
  LibraryFile file{name.path, {}, name.stamp, Status::kOffline, name.cause, name.content};
  if (!name.path.starts_with('/') && (name.stamp.inode == 0 || !splitHostedName(name.path))) return file;
  if (const std::optional<FileStamp> now = stampOf(name.path, name.stamp.size)) {
    file.stamp = *now;
    file.status = now->sameSizeAndTime(name.stamp) ? name.status : Status::kChanged;
  }
  return file;
}

// Goes by the disk where it can, since device numbers last only until a drive is mounted again.
std::vector<LibraryFile> joinNames(const std::vector<NameRow>& names) {
  std::vector<LibraryFile> files;
  std::map<std::tuple<uint64_t, uint64_t, int64_t, ContentId>, size_t> numbers;
  for (const NameRow& name : names) {
    LibraryFile file = asFoundOnDisk(name);
    if (file.stamp.inode == 0) {  // a link that has never led anywhere, or a video from a pipe
      files.push_back(std::move(file));
      continue;
    }
    const auto [known, is_new] = numbers.try_emplace(
        {file.stamp.device, file.stamp.inode, file.stamp.modified_ns, file.content}, files.size());
    // A pool or a share can give a file and its copy one inode number.
    const auto isAnother = [&](const LibraryFile& first) {
      return first.status != Status::kOffline && file.status != Status::kOffline && first.stamp != file.stamp;
    };
    if (is_new || isAnother(files[known->second])) {
      files.push_back(std::move(file));
      continue;
    }
    LibraryFile& first = files[known->second];
    const auto rank = [](const LibraryFile& one) {
      return std::pair(one.status == Status::kOffline, isSymbolicLink(one.path));
    };
    if (rank(file) < rank(first)) {
      file.other_names.swap(first.other_names);
      std::swap(file, first);
    }
    first.other_names.push_back(std::move(file.path));
  }
  std::ranges::sort(files, {}, &LibraryFile::path);
  return files;
}

}  // namespace micc
