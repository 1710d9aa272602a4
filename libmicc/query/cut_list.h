// A time line in the formats of editors and players.
#pragma once

#include <string>
#include <vector>

#include "libmicc/search/match.h"

namespace micc {

struct TimelineRow {
  std::string path;  // of the source; empty for a gap
  std::string label;
  Stretch stretch;
};

// CMX 3600, with an event for each row but the gaps. Its time codes count whole frames from 0, without
// dropping any.
std::string edlOf(const std::string& title, double frame_rate, const std::vector<TimelineRow>& rows);

// FFmpeg's metadata format, with a chapter for each row.
std::string chaptersOf(const std::vector<TimelineRow>& rows);

}  // namespace micc
