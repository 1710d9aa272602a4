// Decoding every channel of every sound track, in one pass over the file.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/video/video.h"

namespace micc {

struct SoundBlock {
  int track = 0;    // the container's number for it. A track may first appear at any time
  double time = 0;  // of the first sample, on the same clock as frames; may be negative
  int rate = 0;
  int bits = 0;        // of a sample, if the codec is lossless (PCM, FLAC, ALAC...); 0 if it is lossy
  std::string layout;  // such as "stereo" or "5.1(side)"
  std::vector<std::vector<float>> channels;  // none is mixed or dropped; full scale is 1
  int64_t bytes = 0;                         // of the packets of its track since the block before
};

// Throws FileError. The file need have no picture.
class SoundReader {
 public:
  SoundReader(const std::string& path, const Heartbeat& heartbeat);
  ~SoundReader();

  // In the order of the file, so the tracks come interleaved. Decoders are drained at the end. The samples
  // that prime a decoder are left out. A block starts exactly where the one before it in its track ended,
  // unless the file's timestamps put it more than their usual error from there.
  // Sound that lies well before `from` is passed over without decoding.
  std::optional<SoundBlock> next(double from = -std::numeric_limits<double>::infinity());

  // The tracks so far that have no decoder, or of which more than a stray packet was refused.
  std::vector<int> undecodableTracks() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Is given each block that a SoundReader would give, by one thread at a time.
struct SoundListener {
  std::function<void(const SoundBlock&)> hear;
  std::string damage = {};  // set at the end, if sound was lost
};

// Decodes the sound and no picture, so the facts lack the size. Throws FileError.
VideoFacts readSound(const std::string& path, SoundListener& listener, const Heartbeat& heartbeat);

}  // namespace micc
