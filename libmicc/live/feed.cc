#include "libmicc/live/feed.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <thread>
#include <utility>

#include "libmicc/io/error.h"
#include "libmicc/video/pipe_copies.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

// How a container begins. A question mark is any byte. Each has too many bits to turn up by chance.
struct ContainerStart {
  std::string_view pattern;
  size_t key;  // where its longest part without a question mark begins
  bool is_header = true;
};

constexpr std::array kContainerStarts = {
    ContainerStart{"\x1a\x45\xdf\xa3?\x42\x86\x81\x01"sv, 0},
    ContainerStart{"\x1a\x45\xdf\xa3\1\0\0\0\0\0\0?\x42\x86"sv, 0},
    ContainerStart{"FLV\1?\0\0\0\x09\0\0\0\0"sv, 0},
    ContainerStart{"\0\0\0?ftyp"sv, 4},
    ContainerStart{"nut/multimedia"sv, 0},
    ContainerStart{"YUV4MPEG2 W"sv, 0},
    // The first table of a transport stream, which is repeated all through it.
    ContainerStart{"\x47\x40\0?\0\0\xb0"sv, 0, false},
};
constexpr size_t kLongestContainerStart = 14;

// The first place from `from` on, or npos.
size_t findStart(const ContainerStart& start, std::string_view bytes, size_t from) {
  const std::string_view rest = start.pattern.substr(start.key);
  const std::string_view key = rest.substr(0, rest.find('?'));
  const auto same = [](char byte, char wanted) { return wanted == '?' || byte == wanted; };
  for (size_t at = bytes.find(key, from + start.key); at != bytes.npos; at = bytes.find(key, at + 1)) {
    if (std::ranges::equal(bytes.substr(at - start.key, start.pattern.size()), start.pattern, same))
      return at - start.key;
  }
  return bytes.npos;
}

}  // namespace

Feed::Feed(std::string path, std::function<bool(double)> go_on)
    : path_(std::move(path)), go_on_(std::move(go_on)), input_(path_), grows_(!isPipe(path_)) {
  std::error_code unknown;
  if (grows_ && !std::filesystem::is_regular_file(path_, unknown))
    throw FileError(path_, "neither a pipe nor a regular file");
}

bool Feed::nextPiece() {
  while (wouldDrop()) read();
  held_.erase(0, std::exchange(given_, 0));
  if (held_.empty()) file_ended_ = false;
  while (held_.empty() && !ended_) fill();
  at_start_ = true;
  piece_ended_ = held_.empty();
  return !piece_ended_;
}

std::string_view Feed::read() {
  held_.erase(0, std::exchange(given_, 0));
  if (piece_ended_) return {};
  while (held_.size() <= kLongestContainerStart && !file_ended_) fill();
  // The last bytes may prove to be the first of another container.
  given_ = held_.size() - (file_ended_ ? 0 : kLongestContainerStart);
  if (at_start_) {
    has_header_ = std::ranges::any_of(kContainerStarts, [&](const ContainerStart& start) {
      return start.is_header && findStart(start, held_.substr(0, kLongestContainerStart), 0) == 0;
    });
  }
  for (const ContainerStart& start : kContainerStarts) {
    if (start.is_header || has_header_) given_ = std::min(given_, findStart(start, held_, at_start_));
  }
  at_start_ = false;
  piece_ended_ = given_ == 0;
  return {held_.data(), given_};
}

// Returns once it has some bytes, or the file has ended.
void Feed::fill() {
  constexpr std::chrono::duration<double> kLookInterval(0.1);
  std::array<char, 64 << 10> part;
  const auto since = std::chrono::steady_clock::now();
  for (file_ended_ = false; !file_ended_;) {
    const std::chrono::duration<double> silence = std::chrono::steady_clock::now() - since;
    file_ended_ = ended_ = !go_on_(silence.count());
    if (ended_ || !input_.waitForBytes(kLookInterval.count())) continue;
    // This is asked first, so that all that was written before is read.
    const bool replaced = grows_ && wasReplaced();
    if (const size_t length = input_.readSome(part)) {
      held_.append(part.data(), length);
      arrival_ = std::chrono::system_clock::now();
      return;
    }
    ended_ = !grows_;
    file_ended_ = ended_ || replaced;
    if (replaced) input_ = Input(path_);
    if (!file_ended_) std::this_thread::sleep_for(kLookInterval);
  }
}

// By another file of its name, or by being cut to nothing and written again.
bool Feed::wasReplaced() const {
  struct stat named {};
  struct stat open {};
  if (stat(path_.c_str(), &named) != 0 || fstat(input_.fd(), &open) != 0) return false;
  return named.st_ino != open.st_ino || static_cast<uint64_t>(open.st_size) < input_.position();
}

}  // namespace micc
