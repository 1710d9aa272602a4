// What one file has that another lacks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libmicc/video/video.h"

namespace micc {

// Each is a phrase that can follow "it has", such as "subtitles" or "other sound at 1:05". Doubt counts too:
// "a track that cannot be read".
using Surplus = std::vector<std::string>;

// These add only what is not there yet.
void addPhrase(Surplus& surplus, std::string_view phrase);
void addPhrases(Surplus& surplus, const Surplus& more);

// Seconds by which a search's offset may be wrong: stored pictures are up to one and a half apart.
constexpr double kOffsetSlack = 1.5;

// One of the files that a proof reads.
struct ProofInput {
  std::string path;
  // Seconds from its time to the kept file's. 0 for the kept file itself.
  double offset = 0;
  Heartbeat heartbeat = {};  // to be called before each step in reading this file
};

// "1:05", or "1:01:05".
std::string clockTime(double seconds);

}  // namespace micc
