#include "libmicc/video/still_file.h"

#include "libmicc/video/libav.h"

namespace micc {

std::string readStillFile(ByteSource& file) {
  constexpr size_t kPieceBytes = 256 << 10;
  std::string bytes;
  for (size_t length = kPieceBytes; length == kPieceBytes;) {
    if (file.size().value_or(std::ssize(bytes)) > kMaxStillBytes)
      throw tooManyPixels(file.name(), kMaxStillPixels);
    const size_t filled = bytes.size();
    bytes.resize(filled + kPieceBytes);
    length = file.readAt(static_cast<int64_t>(filled), std::span(bytes).subspan(filled));
    bytes.resize(filled + length);
  }
  return bytes;
}

}  // namespace micc
