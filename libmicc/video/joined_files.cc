#include "libmicc/video/joined_files.h"

#include <array>
#include <string>
#include <string_view>

#include "libmicc/video/file_kind.h"

namespace micc {

bool hasJoinedMp4(ByteSource& source, const Heartbeat& heartbeat) {
  constexpr uint64_t kBoxHeaderBytes = 8;
  const int64_t end = source.size().value_or(0);
  std::array<char, 2 * kBoxHeaderBytes> bytes{};
  const std::string_view head(bytes.data(), bytes.size());
  const auto bigEndian = [](std::string_view digits) {
    uint64_t number = 0;
    for (const uint8_t digit : digits) number = number << 8 | digit;
    return number;
  };
  bool had_header = false;
  for (int64_t position = 0; source.readAt(position, bytes) == bytes.size();) {
    if (had_header && head.substr(4, 4) == "ftyp") return hasVideoSignature(head);
    had_header |= head.substr(4, 4) == "moov";
    const uint64_t stated = bigEndian(head.substr(0, 4));
    const uint64_t length = stated == 1 ? bigEndian(head.substr(kBoxHeaderBytes)) : stated;
    if (length < kBoxHeaderBytes || length > static_cast<uint64_t>(end - position)) break;
    position += static_cast<int64_t>(length);
    if (heartbeat) heartbeat();
  }
  return false;
}

bool hasJoinedFlv(ByteSource& source, int64_t position) {
  // A few small tags can follow the last packet.
  constexpr size_t kMostBytesBetween = 4096;
  constexpr std::string_view kHeaderEnd("\0\0\0\x09\0\0\0\0", 8);
  std::string bytes(kMostBytesBetween, '\0');
  bytes.resize(source.readAt(position, bytes));
  const size_t start = bytes.find("FLV\1");
  return start != std::string::npos && bytes.find(kHeaderEnd, start) == start + 5;
}

}  // namespace micc
