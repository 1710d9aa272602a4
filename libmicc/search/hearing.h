// What the sound of two files shows, as plain measurements. judge() says what they amount to.
#pragma once

#include <optional>

#include "libmicc/search/match.h"

namespace micc {

// A part of the query whose relief is high at the peaks of a part of the reference.
struct Hearing {
  Stretch stretch = {};  // it has no score or likeness yet
  double pitch = 1;      // the query's frequencies over the reference's
  bool fitted = false;   // the speed or the pitch had to be changed
  int peaks = 0;         // of the reference, within the stretch
  // The mean relief at those peaks and their sum, in standard deviations of what chance would give.
  double height = 0;
  double strength = 0;
  // The strength when the two are a little out of step. Any piece that holds the same notes has that much.
  double held = 0;
  double searched_hours = 0;  // of all the sound that it was sought in
};

// What sound says of a stretch that the pictures have found.
struct SoundSigns {
  double heard = 0;    // seconds of it in which both files have sound
  double in_step = 0;  // those in which it is the same sound, at the same moment as the pictures
  // The same sound within the stretch, at whatever moment of the reference.
  std::optional<Stretch> shared = {};
  // How many of the searched files have that sound. It is counted only where the pictures leave doubt.
  int holders = 0;
};

}  // namespace micc
