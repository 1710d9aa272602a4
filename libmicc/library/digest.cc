#include "libmicc/library/digest.h"

#include <fmt/core.h>
#include <xxhash.h>
#include <charconv>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <vector>

#include "libmicc/io/hash.h"
#include "libmicc/library/hosted_files.h"

namespace micc {
namespace {

// A part stays in the second-level cache between being read and being hashed.
constexpr int64_t kSampledPartBytes = 128 << 10;
// Each costs a seek on a hard disk.
constexpr int64_t kSampledParts = 8;

}  // namespace

// The stamp from after the opening counts, since that makes a network file system drop what it has cached.
DigestReader::DigestReader(const std::string& path) : path_(path) {
  const std::optional<FileStamp> before = stampOf(path);
  if (!splitHostedName(path)) source_ = openSource(path);
  const std::optional<FileStamp> stamp = stampOf(path);
  if (!stamp) throw FileError::fromErrno(path, "cannot open");
  if (!before || !before->sameInode(*stamp)) throw FileError(path, "changed while it was being read", EAGAIN);
  stamp_ = *stamp;
}

std::string_view DigestReader::read(int64_t offset, std::span<char> buffer) const {
  const size_t wanted = std::clamp<int64_t>(stamp_.size - offset, 0, buffer.size());
  return {buffer.data(), source_->readAt(offset, buffer.first(wanted))};
}

uint64_t DigestReader::sample() const {
  if (!source_) return digestOnHost(splitHostedName(path_).value(), false).sample;
  std::vector<char> buffer(std::min(stamp_.size, kSampledPartBytes));
  const int64_t step = std::max(kSampledPartBytes, (stamp_.size - kSampledPartBytes) / (kSampledParts - 1));
  uint64_t sample = 0;
  for (int64_t part = 0; part < kSampledParts && part * step < stamp_.size; ++part) {
    sample = hashBytes(read(part * step, buffer), sample);
  }
  return sample;
}

ContentHash DigestReader::hash(const Heartbeat& heartbeat) const {
  if (!source_) return digestOnHost(splitHostedName(path_).value(), true).hash;
  std::vector<char> buffer(std::min(stamp_.size, kSampledPartBytes));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  for (int64_t offset = 0; offset < stamp_.size; offset += kSampledPartBytes) {
    const std::string_view part = read(offset, buffer);
    XXH3_128bits_update(state.get(), part.data(), part.size());
    if (heartbeat) heartbeat();
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return {hash.low64, hash.high64};
}

void DigestReader::requireUnchanged() const {
  const std::optional<FileStamp> now = stampOf(path_);
  if (!now) throw FileError::fromErrno(path_, "cannot read");
  if (!now->sameInode(stamp_) || !now->sameSizeAndTime(stamp_)) {
    throw FileError(path_, "changed while it was being read", EAGAIN);
  }
}

std::string hashText(const ContentHash& hash) { return fmt::format("h{:016x}{:016x}", hash[1], hash[0]); }

std::optional<ContentHash> hashFromText(std::string_view text) {
  constexpr size_t kDigits = 16;
  if (text.size() != 1 + 2 * kDigits) return std::nullopt;
  ContentHash hash = {};
  std::from_chars(&text[1], &text[1] + kDigits, hash[1], 16);
  std::from_chars(&text[1 + kDigits], &text[1 + kDigits] + kDigits, hash[0], 16);
  return hashText(hash) == text ? std::optional(hash) : std::nullopt;
}

}  // namespace micc
