// Whether one file has all that another has, judged from the files themselves.
#pragma once

#include <string>

#include "libmicc/dups/loss.h"
#include "libmicc/dups/pairing.h"
#include "libmicc/video/video.h"

namespace micc {

// Raise it with any change that could alter a verdict: libraries then drop the verdicts that they hold.
constexpr int kCloseCheckVersion = 3;

struct CheckedPair {
  std::string own;  // the file that might be deleted
  std::string kept;
  Size own_size;  // as a player shows them
  Size kept_size;
  SharedStretch stretch;  // roughly where its footage is in the kept file, in time and on the screen
  int threads = 1;
  // Called before each step in reading that file.
  Heartbeat own_heartbeat = {};
  Heartbeat kept_heartbeat = {};
};

// Seconds by which the stretch's offset may be wrong: stored pictures are up to one and a half apart.
constexpr double kOffsetSlack = 1.5;

// These decode both files, and throw a FileError if one cannot be read.

// Each of its frames must be among the kept file's, over all of its area. Black bars may differ. Its pixels
// must hold no more than the kept file's.
Loss pictureLoss(const CheckedPair& pair);
// Each of its audio tracks must sound like one of the kept file's, wherever it is not silent.
Loss soundLoss(const CheckedPair& pair);
// Each of its subtitles must be in the kept file, and it must have no further tracks, chapters or tags.
Loss trackLoss(const CheckedPair& pair);

// The first loss that any of them finds.
inline Loss checkClosely(const CheckedPair& pair) {
  for (const auto check : {pictureLoss, trackLoss, soundLoss}) {
    if (const Loss loss = check(pair)) return loss;
  }
  return {};
}

}  // namespace micc
