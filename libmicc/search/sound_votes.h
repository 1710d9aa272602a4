// Hough voting for sound: the landmarks of a slot of the query vote for where it begins in a reference, at
// each of a fixed list of speeds and pitches. It reads postings and no peaks.
#pragma once

#include <span>
#include <vector>

#include "libmicc/cluster/procedure.h"
#include "libmicc/search/soundtrack.h"

namespace micc {

// About ten seconds of one passage of the query, in slices.
struct SoundSlot {
  size_t passage = 0;
  int64_t begin = 0;
  int64_t end = 0;
};
std::vector<SoundSlot> slotsOf(const SoundOutline& query);

struct SoundSeed {
  VideoId reference;
  // Where the slot begins, in frames from the reference's first slice in the index.
  double frame = 0;
  double speed = 1;  // frames of the reference in each of the query
  double pitch = 1;  // the query's frequencies over the reference's
  int reach = 0;     // frames by which `frame` may be wrong
  int votes = 0;
};

// A word to look up, and what its postings vote for.
struct SoundProbe {
  uint32_t word = 0;
  uint16_t frame = 0;  // frames of the reference since the slot began
  uint8_t guess = 0;   // the number of a speed and a pitch
};

// In order of word. `thorough` takes many weak landmarks too, which a recording with much noise needs.
std::vector<SoundProbe> probesOf(const Soundtrack& query, const SoundSlot& slot, bool thorough);

// Far fewer, for a stored file that is sought among clean copies. Without `any_speed`, a sixteenth of that.
std::vector<SoundProbe> sparseProbesOf(const Soundtrack& query, const SoundSlot& slot, bool any_speed);

// Fewer are common by chance, even between two files.
constexpr int kLeastSoundVotes = 4;

// Most votes first. They do not depend on how the videos are shared out among the indexes.
std::vector<SoundSeed> findSoundSeeds(std::span<const Index> indexes, std::span<const SoundProbe> probes,
                                      int least_votes = kLeastSoundVotes);

// For findSoundSeeds(), which has nodes count the votes of their indexes.
Procedures soundProcedures();

// The landmarks of part of one reference, for comparing two files without reading a library's lists.
class LandmarkList {
 public:
  LandmarkList(const Soundtrack& reference, Span part);

  std::vector<SoundSeed> findSeeds(std::span<const SoundProbe> probes) const;

 private:
  std::vector<uint32_t> words_;  // rising
  std::vector<uint32_t> frames_;
  uint32_t slices_;
};

}  // namespace micc
