// Noticing files that were joined with cat. Needs no FFmpeg.
#pragma once

#include <cstdint>

#include "libmicc/video/byte_source.h"
#include "libmicc/video/video.h"

namespace micc {

// Whether a video follows the last box of an MP4.
bool hasJoinedMp4(ByteSource& source, const Heartbeat& heartbeat);

// Whether another follows an FLV file whose last packet ends at `position`.
bool hasJoinedFlv(ByteSource& source, int64_t position);

}  // namespace micc
