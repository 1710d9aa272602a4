// Building an index from videos, in bounded memory.
#pragma once

#include "libmicc/index/held_sounds.h"

namespace micc {

class IndexBuilder {
 public:
  // Once postings take `memory` bytes they are sorted into a scratch file.
  IndexBuilder(Output& output, const IndexSettings& settings, size_t memory = size_t{512} << 20);

  // Videos are numbered from 0 in the order that they are added.
  uint32_t add(const CodedVideo& video);
  // For one that was added without its sound.
  void addSound(uint32_t video, const Fingerprint& sound) {
    sounds_.add(video, sound.outline, sound.records.chunks);
  }

  // The caller then commits the output.
  void finish();

 private:
  IndexWriter writer_;
  uint32_t videos_ = 0;
  PostingSorter postings_;
  HeldSounds sounds_;
  PostingSorter sound_postings_;
};

}  // namespace micc
