#include "libmicc/proof/byte_cursor.h"

#include <algorithm>

#include "libmicc/io/file.h"
#include "libmicc/io/hash.h"

namespace micc {
namespace {

// The sample table of a hundred hours of video is smaller.
constexpr uint64_t kMostTextBytes = 128 << 20;

template <typename Visit>
bool everyPiece(ByteCursor bytes, Visit visit) {
  for (; !bytes.empty(); bytes.takeUpTo(ByteWindow::kMostBytes)) {
    if (!visit(bytes.peek(ByteWindow::kMostBytes))) return false;
  }
  return true;
}

}  // namespace

std::string_view ByteCursor::peek(size_t most) const {
  const size_t length = std::min<uint64_t>(most, size());
  return file_ ? file_->view(begin_, length) : std::string_view(memory_ + begin_, length);
}

ByteCursor ByteCursor::take(uint64_t size) {
  ByteCursor taken = *this;
  taken.end_ = skip(size).begin_;
  return taken;
}

ByteCursor& ByteCursor::skip(uint64_t size) {
  if (size > this->size()) throw MalformedBytes();
  begin_ += size;
  return *this;
}

uint64_t ByteCursor::bigEndian(int bytes) {
  uint64_t value = 0;
  for (const uint8_t each : take(bytes).peek(bytes)) value = value << 8 | each;
  return value;
}

uint64_t ByteCursor::littleEndian(int bytes) {
  return bytes == 0 ? 0 : __builtin_bswap64(bigEndian(bytes)) >> (64 - 8 * bytes);
}

std::string ByteCursor::text() const {
  if (size() > kMostTextBytes) throw MalformedBytes();
  std::string all;
  everyPiece(*this, [&](std::string_view piece) { return all += piece, true; });
  return all;
}

uint64_t ByteCursor::hash(uint64_t seed) const {
  everyPiece(*this, [&](std::string_view piece) { return seed = hashBytes(piece, seed), true; });
  return seed;
}

bool ByteCursor::isBlank() const { return isAll('\0') || isAll('\xff') || isAll(' '); }

bool ByteCursor::isAll(char fill) const {
  if (!empty() && peek(1)[0] != fill) return false;
  return everyPiece(*this, [&](std::string_view piece) {
    return piece[0] == fill && piece.substr(1) == piece.substr(0, piece.size() - 1);
  });
}

uint64_t extendHash(uint64_t before, uint64_t next) {
  return hashBytes(asBytes(std::span(&next, 1)), before);
}

}  // namespace micc
