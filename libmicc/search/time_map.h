// Fitting a time map: which moment of the query shows each moment of the reference.
#pragma once

#include "libmicc/search/aligned_videos.h"

namespace micc {

// The query's frame for a time on its clock; nullopt if the time is outside the query.
std::optional<int> queryFrameAt(const Filmstrip& query, double time);

// The line, near `guess`, along which the pictures and their changes are most alike. In a still scene that
// may be many seconds from the guess, since features cannot tell one moment from the next.
TimeMap fitTimeMap(AlignedVideos& videos, const TimeMap& guess);

}  // namespace micc
