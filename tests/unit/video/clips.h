// Making small videos with the ffmpeg program, and reading them back.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "libmicc/video/frame_reader.h"
#include "tests/unit/support.h"

namespace micc {

constexpr int kCounterRate = 25;

// Writes frames that show their own number, and returns the ffmpeg arguments that read them.
std::string counterInput(const TestFolder& folder, int frames, int rate = kCounterRate);
int numberShown(const Image& picture);

struct Reading {
  std::vector<Keyframe> frames;
  VideoFacts facts;

  double longestGap() const;
  bool samePictures(const Reading& other) const;
};

Reading readVideo(const std::string& path, const KeyframeOptions& options = {}, int threads = 1);

struct ShownFrame {
  double time = 0;
  int number = -1;

  bool operator==(const ShownFrame&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const ShownFrame& frame);
ShownFrame shownFrame(const Frame& frame);

struct AllFrames {
  std::vector<ShownFrame> frames;
  VideoFacts facts;
  bool further_pictures = false;
};

AllFrames readFrames(const std::string& path, int threads = 1);

// Puts files of the folder end to end, and returns the path of the result.
std::string joined(const TestFolder& folder, const std::vector<std::string>& names);

}  // namespace micc
