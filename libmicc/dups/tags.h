// Comparing what two files say about themselves: titles, dates, places and chapters.
#pragma once

#include "libmicc/video/libav.h"

namespace micc {

// Whether each tag of `own` and of its tracks is in `kept`, apart from what coders and muxers write unasked.
// A tag that is not known to be such counts.
bool hasAllTags(const AVFormatContext& kept, const AVFormatContext& own);

// Whether each chapter of `own` is in `kept` by its title, `offset` seconds later give or take `slack`.
bool hasAllChapters(const AVFormatContext& kept, const AVFormatContext& own, double offset, double slack);

}  // namespace micc
