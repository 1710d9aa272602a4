// Adding things to a video file by editing its bytes. The file plays as before, except that
// a decoder may refuse a packet with bytes after its frame.
#pragma once

#include <random>
#include <string>
#include <string_view>

namespace micc {

struct Addition {
  std::string bytes;  // the whole new file
  std::string what;   // for a test's message
};

// Adds random bytes at a random place: as a box, an element, a chunk, a descriptor, an SEI message, a NAL
// unit, a track, a tag or a trailer, or hidden in a known part, in padding or between samples. `file` is as
// the ffmpeg program writes it by default, and its first track is the picture. MP4, Matroska, MPEG-TS, AVI
// and FLV get the most kinds.
Addition addSomething(std::string_view file, std::mt19937& random);

// Has the edit list of an MP4 file's first track show only this share of what it did.
std::string withShorterEdit(std::string_view file, double share);

}  // namespace micc
