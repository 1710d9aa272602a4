#include "libmicc/io/file_list.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "libmicc/io/error.h"

namespace micc {

std::vector<std::string> FileListReader::next() {
  constexpr size_t kPartBytes = 64 << 10;
  // From a pipe that never pauses.
  constexpr size_t kMostNames = 100'000;
  std::vector<std::string> names;
  std::string part(kPartBytes, '\0');
  while (!ended_ && (names.empty() || !isPipe() || (names.size() < kMostNames && input_.waitForBytes(0)))) {
    const std::string_view bytes(part.data(), input_.readSome(part));
    if (!null_separated_ && bytes.find('\0') != std::string_view::npos) {
      throw FileError(input_.name(),
                      "holds NUL bytes: give -0 if they separate the names, or save it as UTF-8");
    }
    unfinished_ += bytes;
    ended_ = bytes.empty();
    takeNames(names);
  }
  return names;
}

void FileListReader::takeNames(std::vector<std::string>& names) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string_view separators = null_separated_ ? std::string_view("\0", 1) : "\r\n";
  const size_t finished = ended_ ? unfinished_.size() : unfinished_.find_last_of(separators) + 1;
  for (std::string_view rest(unfinished_.data(), finished); !rest.empty();) {
    std::string_view name = rest.substr(0, rest.find_first_of(separators));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    if (std::exchange(at_start_, false) && !null_separated_ && name.starts_with(kByteOrderMark))
      name.remove_prefix(kByteOrderMark.size());
    if (!null_separated_) name = name.substr(0, name.find_last_not_of(" \t") + 1);
    // Stdin is taken, so this can only be a file's name.
    if (name == "-" && from_stdin_) name = "./-";
    if (!name.empty()) names.emplace_back(name);
  }
  unfinished_.erase(0, finished);
}

std::vector<std::string> readFileList(const std::string& path, bool null_separated) {
  FileListReader reader(path, null_separated);
  std::vector<std::string> names;
  for (std::vector<std::string> some = reader.next(); !some.empty(); some = reader.next())
    std::ranges::move(some, std::back_inserter(names));
  return names;
}

}  // namespace micc
