// Making an index of features and fingerprints files: the map step of index generation.
#pragma once

#include <string>
#include <vector>

#include "libmicc/index/video_coder.h"
#include "libmicc/io/file.h"

namespace micc {

// Every features stream must be comparable with the vocabulary's. The caller then commits the output.
void indexFeatures(const std::vector<std::string>& paths, const Vocabulary& vocabulary,
                   const DeviceOptions& device, const CodingOptions& coding, size_t posting_memory,
                   Output& output);

// Says on stderr that no picture can match this video, if that is so.
void reportUnusablePicture(const VideoEntry& entry);
// What that would say of it; empty if nothing.
std::string whyUnusable(const VideoEntry& entry);

}  // namespace micc
