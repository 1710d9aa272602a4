#include "libmicc/video/pipe_copies.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "libmicc/io/hash.h"

namespace micc {
namespace {

bool isDescriptorName(const std::string& path) {
  return path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/");
}

}  // namespace

bool isPipe(const std::string& path) {
  std::error_code unknown;
  return isDescriptorName(path) || std::filesystem::is_fifo(path, unknown);
}

void requireOnePipeFor(const std::string& name, const std::vector<std::string>& paths) {
  if (!name.empty() && std::ranges::count_if(paths, isPipe) != 1)
    throw UsageError("--name needs exactly one input that is - or a FIFO");
}

std::string PipeCopies::copy(const std::string& path, Input& pipe) {
  if (isatty(pipe.fd())) throw UsageError(pipe.name() + " is a terminal: name a file, or pipe one in");
  constexpr size_t kPartBytes = 256 << 10;
  const auto file = std::make_shared<ScratchFile>();
  std::string part(kPartBytes, '\0');
  uint64_t hash = 0;
  while (const size_t length = pipe.read(part)) {
    file->append({part.data(), length});
    hash = hashBytes({part.data(), length}, hash);
  }
  const std::string origin =
      isDescriptorName(path) ? "pipe" : std::filesystem::path(path).filename().string();
  const Copy copy =
      name_.empty() ? Copy{file, path, fmt::format("{}:{:016x}", origin, hash)} : Copy{file, name_, name_};
  return copies_.emplace(file->heldPath(), copy).first->first;
}

std::vector<std::string> PipeCopies::copyAll(std::vector<std::string> paths) {
  requireOnePipeFor(name_, paths);
  for (std::string& path : paths) {
    if (!isPipe(path)) continue;
    Input pipe(path);
    path = copy(path, pipe);
  }
  return paths;
}

std::optional<std::string> PipeCopies::rename(const std::string& path, std::string Copy::*name) const {
  // A slash sorts before every digit, so a copy is the last entry up to the path of its member.
  const auto after = copies_.upper_bound(path);
  if (after == copies_.begin()) return std::nullopt;
  const auto& [held, copy] = *std::prev(after);
  if (path != held && !path.starts_with(held + '/')) return std::nullopt;
  return copy.*name + path.substr(held.size());
}

std::string PipeCopies::shown(const std::string& path) const {
  return rename(path, &Copy::shown).value_or(path);
}

std::optional<std::string> PipeCopies::lastingName(const std::string& path) const {
  return rename(path, &Copy::lasting);
}

}  // namespace micc
