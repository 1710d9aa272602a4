// Whether a kept file holds all of some copies: every byte accounted for, and their pictures and sound in it
// and no better. It says nothing of where the files are (docs/duplicates.md).
#pragma once

#include <functional>
#include <string>

#include "libmicc/proof/picture_proof.h"

namespace micc {

namespace proto {
class Comparison;
class ProofAnswer;
class ProofJob;
}  // namespace proto

// Raise it with any change that could alter a comparison: libraries then make theirs again.
constexpr int kProofVersion = 8;

// One copy beside the kept file. A sample has only `picture` and `lead`.
struct Comparison {
  FrameMatch frames = FrameMatch::kDifferent;  // of sound files, whether the sound was found
  Quality picture = {};
  // 1 if the copy is the better file, -1 if the kept one is: by its picture, else by its sound, else by
  // holding more.
  int lead = 0;
  double offset = 0;  // from the copy's time to the kept file's; exact if its frames were found
  Surplus own = {};
  Surplus kept = {};          // as far as the same pass shows it
  bool unlike_sound = false;  // see SoundFinding::unlike

  bool foundAllFrames() const { return frames >= FrameMatch::kFound; }
  bool losesNothing() const { return foundAllFrames() && own.empty(); }
};

// Reads each file once for its bytes, and decodes pictures and sound once if their packets differ from the
// kept file's. `reading` is called with a file's path before each step in reading it. Throws the FileError of
// a file that cannot be read.
proto::ProofAnswer runProof(const proto::ProofJob& job,
                            const std::function<void(const std::string&)>& reading);

proto::Comparison toProto(const Comparison& comparison);
Comparison fromProto(const proto::Comparison& message);

}  // namespace micc
