#include "libmicc/cluster/work_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"

namespace micc {
namespace {

FileHandle openFolder(const std::string& path) {
  return FileHandle(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

std::string randomName() {
  uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) throw FileError::fromErrno("getentropy", "failed");
  return fmt::format("{:016x}", random);
}

FileHandle createFile(const std::string& path) {
  FileHandle file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (file.get() < 0) throw FileError::fromErrno(path, "cannot create");
  return file;
}

void writeWorkFile(const std::string& path, const std::function<void(Output&)>& write) {
  const FileHandle file = createFile(path);
  const std::string alias = fmt::format("/proc/self/fd/{}", file.get());
  try {
    Output output(alias);
    write(output);
    output.commit();
  } catch (const FileError& error) {
    if (error.path() != alias) throw;
    std::error_code unknown;
    throw FileError(std::filesystem::canonical(path, unknown).string(), error.cause(), error.systemCode());
  }
}

std::string cacheFolder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  return (cache && *cache ? std::string(cache) : std::string(home ? home : "") + "/.cache") + "/micc";
}

WorkFolder::WorkFolder() : real_path_(temporaryFolder() + "/micc-XXXXXX") {
  if (!mkdtemp(real_path_.data())) throw FileError::fromErrno(real_path_, "cannot create");
  handle_ = openFolder(real_path_);
  path_ = std::filesystem::canonical("/proc/self/fd") / std::to_string(handle_.get());
  janitor_.emplace("trap '' TERM HUP; read -r; rm -rf " + shellWord(real_path_), lifeline_.read.get(), -1, -1,
                   ChildProcess::kOutlivesThread);
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(real_path_, ignored);
  lifeline_.write = FileHandle();
}

ResumeFolder::ResumeFolder(uint64_t job_identity) {
  if (!claim(fmt::format("{:016x}", job_identity)) && !claim(randomName()))
    throw FileError::fromErrno(path_, "cannot create");
}

// Others may write to $TMPDIR, so a folder that is there already must be this user's.
bool ResumeFolder::claim(const std::string& name) {
  path_ = temporaryFolder() + "/micc-resume-" + name;
  mkdir(path_.c_str(), 0700);
  lock_ = openFolder(path_);
  struct stat status {};
  return lock_.get() >= 0 && fstat(lock_.get(), &status) == 0 && status.st_uid == geteuid() &&
         flock(lock_.get(), LOCK_EX | LOCK_NB) == 0;
}

ResumeFolder::~ResumeFolder() { rmdir(path_.c_str()); }

void ResumeFolder::discard() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace micc
