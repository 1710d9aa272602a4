// Fingerprints that wait for their place in an index, which comes after all its videos.
#pragma once

#include <map>

#include "libmicc/index/index_writer.h"
#include "libmicc/index/posting_sorter.h"

namespace micc {

class HeldSounds {
 public:
  // In any order of videos.
  void add(uint32_t video, const SoundOutline& outline, const Spool& chunks);
  bool has(uint32_t video) const { return held_.contains(video); }
  // What they take in an index.
  size_t slices() const { return slices_; }

  // Gives the writer the sound of `video`, which it knows by `number`, and the sorter its postings.
  void write(uint32_t video, uint32_t number, IndexWriter& writer, PostingSorter& postings) const;

 private:
  struct Held {
    SoundOutline outline;
    size_t first_chunk;
  };
  std::map<uint32_t, Held> held_;
  Spool chunks_;
  size_t slices_ = 0;
};

}  // namespace micc
