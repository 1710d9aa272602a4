#include "libmicc/cluster/task_files.h"

#include <cerrno>
#include <filesystem>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/video/byte_source.h"

namespace micc {
namespace {

void sendVideo(const std::string& path, const Replies<std::string>& reply) {
  constexpr size_t kPieceBytes = size_t{1} << 18;
  const std::shared_ptr<ByteSource> source = openSource(path);
  std::string piece(kPieceBytes, '\0');
  for (int64_t at = 0; piece.size() == kPieceBytes; at += kPieceBytes) {
    piece.resize(source->readAt(at, piece));
    reply(piece);
  }
}
constexpr Procedure<std::string, std::string> kSendVideo{"send-video", Callers::kAnyNode, sendVideo};

}  // namespace

std::string TaskFiles::pathOf(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto known = paths_.find(name); known != paths_.end()) return known->second;
  const std::optional<HostedName> hosted = splitHostedName(name);
  if (!hosted) return name;
  return paths_[name] = hosted->host == thisHost() ? hosted->path : fetch(name, hosted->host, hosted->path);
}

std::optional<std::string> TaskFiles::tryPathOf(const std::string& name) {
  try {
    return pathOf(name);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::string TaskFiles::fetch(const std::string& name, const std::string& host, const std::string& path) {
  // The extension has a bearing on how a file is read.
  std::string copy = (fetched_ ? *fetched_ : fetched_.emplace()).newPath() +
                     std::filesystem::path(path).extension().string();
  try {
    writeWorkFile(copy, [&](Output& output) {
      kSendVideo.call(host, path, [&](const std::string& piece) { output.write(piece); });
    });
  } catch (const FileError& error) {
    if (error.path() != path) throw;
    throw FileError(name, error.cause(), error.systemCode());
  } catch (const Unreachable& error) {
    if (in_task_) throw;
    throw FileError(name, error.what(), EHOSTUNREACH);
  }
  return copy;
}

FileError TaskFiles::renamed(const FileError& error) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, path] : paths_) {
    if (path == error.path()) return {name, error.cause(), error.systemCode()};
  }
  return error;
}

Procedures taskFileProcedures() { return {kSendVideo.served()}; }

}  // namespace micc
