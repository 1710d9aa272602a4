// Where the samples of an MP4 file lie, by its sample tables and its fragments.
#pragma once

#include "libmicc/proof/structure.h"

namespace micc {

// Each read function consumes the body of one box. Samples that the demuxer did not deliver go to the walk's
// onUndelivered.
class Mp4Samples {
 public:
  explicit Mp4Samples(StructureWalk& walk) : walk_(walk), allowance_(walk.file.size()) {}

  // A track, or a track's share of a fragment. The end returns the number of its samples.
  void beginTrack() { track_ = {}; }
  uint64_t endTrack();

  void readTrackHeader(ByteCursor& body);
  void readSoundDescription(ByteCursor& body);
  void readChunkRuns(ByteCursor& body);
  void readSizes(ByteCursor& body);
  void readOffsets(ByteCursor& body, int bytes);

  void beginFragment(uint64_t position) { fragment_ = next_ = position; }
  void readFragmentDefaults(ByteCursor& body);
  void readFragmentHeader(ByteCursor& body);
  void readRun(ByteCursor& body);

  const ByteRanges& used() const { return used_; }

 private:
  struct Tables {
    int64_t id = 0;
    uint64_t samples = 0;
    uint64_t common_size = 0;
    std::string sizes, chunk_runs, offsets;
    int offset_bytes = 4;
    // QuickTime's older sound tracks give each sample the size 1, and the truth in their description.
    uint64_t frame_bytes = 0;
    uint64_t frame_samples = 1;
    uint64_t base = 0;  // of a fragment's offsets
  };

  void addSample(uint64_t size);

  StructureWalk& walk_;
  ByteRanges used_;
  Tables track_;
  std::map<int64_t, uint64_t> default_sizes_;
  uint64_t fragment_ = 0;
  uint64_t next_ = 0;  // where the next sample lies
  // Samples that overlap, or are empty, could otherwise take time out of all proportion to the file.
  uint64_t allowance_;
};

}  // namespace micc
