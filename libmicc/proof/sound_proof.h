// Whether the sound of some copies is in a kept file, and no better.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "libmicc/proof/surplus.h"
#include "libmicc/video/sound_reader.h"

namespace micc {

struct SoundFinding {
  Surplus own;   // empty only if each of its tracks is proved to be in its own track of the kept file, and no
                 // better
  Surplus kept;  // what the same pass showed the kept file to have: "better sound", "a further sound track"
  // +1 if the copy's sound is plainly the better (the parent) of the same sound, -1 if the kept file's is,
  // else 0.
  int lead = 0;
  // `own` holds one doubt and nothing else: the sound is the same, but does not show which was coded from
  // which. Pictures that prove the copy to be the recode settle it.
  bool only_lineage = false;
  // Its sound is plainly a coding of the kept file's, and no track leaves a doubt. Fewer channels or tracks
  // do not show that.
  bool recoded = false;
  // The numbers of each of its tracks and of the kept track that it was found in.
  std::vector<std::pair<int, int>> counterparts = {};
  bool differs = false;  // some of it is other sound, and not only better or worse
  bool unlike = false;   // for some seconds, much of it is
};

// Decodes each file once, all in step, in memory that does not grow with their length. A copy's offset is
// right to about 0.1 s. One finding for each copy. Throws the FileError of a file that cannot be read.
std::vector<SoundFinding> compareSound(const ProofInput& kept, std::span<const ProofInput> copies);

// A file's sound, wherever it comes from.
struct SoundSource {
  // The next block in the order of the file. Those that end before `from`, on its own clock, may be left out.
  std::function<std::optional<SoundBlock>(double from)> next;
  // Whether all of its tracks so far could be decoded.
  std::function<bool()> decodable = [] { return true; };
  double offset = 0;  // as in ProofInput
};

std::vector<SoundFinding> compareSound(SoundSource kept, std::vector<SoundSource> copies);

}  // namespace micc
