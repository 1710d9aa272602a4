// A picture of sound, for people to compare two files by.
#pragma once

#include <optional>
#include <string>

#include "libmicc/video/video.h"

namespace micc {

// The relief of the eight seconds around `time`, which is the same however loud or dull the recording is.
// Time runs to the right and pitch upwards. It shows the first track that has sound then, and is nullopt if
// none has. Throws FileError.
std::optional<Image> reliefPicture(const std::string& path, double time, const Heartbeat& heartbeat);

}  // namespace micc
