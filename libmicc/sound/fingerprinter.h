// Making the fingerprint of a file while it is decoded.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "libmicc/sound/fingerprint.h"
#include "libmicc/video/sound_reader.h"

namespace micc {

class Fingerprinter {
 public:
  // A query keeps its relief too.
  enum class Use { kStored, kQuery };

  explicit Fingerprinter(Use use);
  ~Fingerprinter();
  Fingerprinter(const Fingerprinter&) = delete;
  Fingerprinter& operator=(const Fingerprinter&) = delete;

  // For readKeyframes() or readSound().
  SoundListener& listener() { return listener_; }

  // `facts` are what those gave. A file that has only sound gets its duration and bit rate here.
  Fingerprint finish(VideoFacts& facts);

 private:
  class Passage;

  void hear(const SoundBlock& block);
  void close(Passage& passage);

  Use use_;
  SoundListener listener_;
  std::map<int, std::unique_ptr<Passage>> open_;  // by track
  Fingerprint made_;
  size_t slices_ = 0;  // of made_.outline
  double end_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace micc
