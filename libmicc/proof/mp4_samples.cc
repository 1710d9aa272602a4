#include "libmicc/proof/mp4_samples.h"

#include <algorithm>
#include <bit>

namespace micc {
namespace {

// Samples of one size below this are plain sound, which is taken by the chunk.
constexpr uint64_t kMostPlainSoundBytes = 32;

}  // namespace

void Mp4Samples::readTrackHeader(ByteCursor& body) {
  const bool wide = body.startsWith("\1");
  track_.id = static_cast<int32_t>(body.skip(wide ? 20 : 12).bigEndian(4));
  body.skip(wide ? 72 : 68);
}

void Mp4Samples::readSoundDescription(ByteCursor& body) {
  const uint64_t version = body.skip(8).bigEndian(2);
  const uint64_t channels = body.skip(6).bigEndian(2);
  track_.frame_bytes = channels * body.bigEndian(2) / 8;
  body.skip(8);
  if (version == 1) {
    track_.frame_samples = body.bigEndian(4);
    track_.frame_bytes = body.skip(4).bigEndian(4);
    body.skip(4);
  } else if (version == 2) {
    track_.frame_bytes = body.skip(28).bigEndian(4);
    track_.frame_samples = body.bigEndian(4);
  }
}

void Mp4Samples::readChunkRuns(ByteCursor& body) {
  track_.chunk_runs = body.take(12 * body.skip(4).bigEndian(4)).text();
}

void Mp4Samples::readSizes(ByteCursor& body) {
  track_.common_size = body.skip(4).bigEndian(4);
  track_.samples = body.bigEndian(4);
  if (track_.common_size == 0) track_.sizes = body.take(4 * track_.samples).text();
}

void Mp4Samples::readOffsets(ByteCursor& body, int bytes) {
  track_.offset_bytes = bytes;
  track_.offsets = body.take(bytes * body.skip(4).bigEndian(4)).text();
}

uint64_t Mp4Samples::endTrack() {
  ByteCursor runs(track_.chunk_runs), sizes(track_.sizes), offsets(track_.offsets);
  uint64_t left = track_.samples;
  uint64_t per_chunk = 0;
  for (uint64_t chunk = 1; !offsets.empty(); ++chunk) {
    while (!runs.empty() && ByteCursor(runs).bigEndian(4) <= chunk)
      per_chunk = runs.take(12).skip(4).bigEndian(4);
    next_ = offsets.bigEndian(track_.offset_bytes);
    const uint64_t count = std::min(per_chunk, left);
    left -= count;
    if (track_.common_size == 1 && track_.frame_bytes > 0 && track_.frame_samples > 0) {
      addSample(count / track_.frame_samples * track_.frame_bytes);
    } else if (track_.common_size == track_.frame_bytes && track_.common_size - 1 < kMostPlainSoundBytes) {
      addSample(count * track_.common_size);
    } else {
      for (uint64_t i = 0; i < count; ++i)
        addSample(track_.common_size ? track_.common_size : sizes.bigEndian(4));
    }
  }
  walk_.items.addUnlessBlank(sizes);
  return track_.samples;
}

void Mp4Samples::readFragmentDefaults(ByteCursor& body) {
  const auto id = static_cast<int32_t>(body.skip(4).bigEndian(4));
  default_sizes_[id] = body.skip(8).bigEndian(4);
  body.skip(4);
}

// ISO/IEC 14496-12, 8.8.7: each flag adds a field.
void Mp4Samples::readFragmentHeader(ByteCursor& body) {
  const uint64_t flags = body.bigEndian(4);
  track_.id = static_cast<int32_t>(body.bigEndian(4));
  track_.base = next_ = flags & 1 ? body.bigEndian(8) : flags & 0x20000 ? fragment_ : next_;
  body.skip(4 * std::popcount(flags & 0xa));
  track_.common_size = flags & 0x10 ? body.bigEndian(4) : default_sizes_[track_.id];
  body.skip(flags & 0x20 ? 4 : 0);
}

// 8.8.8, likewise.
void Mp4Samples::readRun(ByteCursor& body) {
  const uint64_t flags = body.bigEndian(4);
  const uint64_t count = body.bigEndian(4);
  if (flags & 1) next_ = track_.base + static_cast<int32_t>(body.bigEndian(4));
  body.skip(flags & 4 ? 4 : 0);
  for (uint64_t i = 0; i < count; ++i, ++track_.samples) {
    body.skip(flags & 0x100 ? 4 : 0);
    addSample(flags & 0x200 ? body.bigEndian(4) : track_.common_size);
    body.skip(4 * std::popcount(flags & 0xc00));
  }
}

void Mp4Samples::addSample(uint64_t size) {
  const uint64_t cost = std::max<uint64_t>(size, 1);
  if (cost > allowance_ || next_ > walk_.file.size() - size) {
    walk_.damaged = true;
    throw MalformedBytes();
  }
  allowance_ -= cost;
  used_.add(next_, next_ + size);
  walk_.delivered.forEachGap(ByteCursor(walk_.file).skip(next_).take(size),
                             [&](ByteCursor sample) { walk_.onUndelivered(track_.id, sample); });
  next_ += size;
}

}  // namespace micc
