#include "libmicc/video/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "libmicc/io/file.h"
#include "libmicc/video/members.h"
#include "libmicc/video/video.h"

namespace micc {
namespace {

// All of a file, or the part of one that holds a member. It ends where it ended when it was opened.
class RegularFile : public ByteSource {
 public:
  explicit RegularFile(std::string path) : path_(std::move(path)) {
    const std::optional<MemberBytes> member = locateMember(path_);
    const char* file = member ? member->file.c_str() : path_.c_str();
    // The kind is checked before opening, which a pipe or a device would notice, and again after.
    struct stat status {};
    if (stat(file, &status) != 0) throw FileError::fromErrno(path_, "cannot open");
    if (S_ISREG(status.st_mode)) {
      handle_ = FileHandle(open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
      if (handle_.get() < 0 || fstat(handle_.get(), &status) != 0)
        throw FileError::fromErrno(path_, "cannot open");
    }
    if (!S_ISREG(status.st_mode)) throw NotVideoError(path_, "not a regular file");
    size_ = (member ? member->status : status).st_size;
    offset_ = member ? member->offset : 0;
  }

  const std::string& name() const override { return path_; }
  std::optional<int64_t> size() const override { return size_; }

  size_t readAt(int64_t position, std::span<char> buffer) override {
    const int64_t length = std::clamp<int64_t>(size_ - position, 0, std::ssize(buffer));
    return readAllAt(handle_.get(), offset_ + position, buffer.first(length), path_);
  }

 private:
  std::string path_;
  FileHandle handle_;
  int64_t offset_ = 0;
  int64_t size_ = 0;
};

}  // namespace

std::shared_ptr<ByteSource> openSource(const std::string& path) {
  return std::make_shared<RegularFile>(path);
}

}  // namespace micc
