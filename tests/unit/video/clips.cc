#include "tests/unit/video/clips.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "libmicc/io/file.h"
#include "libmicc/io/parallel.h"
#include "libmicc/video/read_keyframes.h"

namespace micc {
namespace {

constexpr int kCounterBits = 12;

}  // namespace

void ffmpeg(const TestFolder& folder, const std::string& arguments) {
  const std::string command = "cd '" + folder.path() + "' && ffmpeg -nostdin -v error -y " + arguments;
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

std::string counterInput(const TestFolder& folder, int frames) {
  std::string bytes;
  for (int number = 0; number < frames; ++number) {
    std::string row;
    for (int bit = 0; bit < kCounterBits; ++bit) row.append(8, number >> bit & 1 ? '\xd0' : '\x30');
    for (int y = 0; y < 32; ++y) bytes += row;
  }
  writeFile(folder / "counter.raw", bytes);
  return "-f rawvideo -pix_fmt gray -s 96x32 -r 25 -i counter.raw ";
}

int numberShown(const Image& picture) {
  int number = 0;
  for (int bit = 0; bit < kCounterBits; ++bit) {
    const int x = (2 * bit + 1) * picture.width / (2 * kCounterBits);
    if (picture.row(picture.height / 2)[x] > 128) number |= 1 << bit;
  }
  return number;
}

double Reading::longestGap() const {
  double gap = 0;
  for (size_t i = 1; i < frames.size(); ++i) gap = std::max(gap, frames[i].time - frames[i - 1].time);
  return gap;
}

bool Reading::samePictures(const Reading& other) const {
  return std::ranges::equal(frames, other.frames, [](const Keyframe& a, const Keyframe& b) {
    return a.time == b.time && a.picture == b.picture && a.glimpses == b.glimpses;
  });
}

Reading readVideo(const std::string& path, const KeyframeOptions& options, int threads) {
  setThreadCount(threads);
  Reading reading;
  reading.facts = readKeyframes(path, options, [&](Keyframe frame) -> KeyframeDelivery {
    return [&, frame = std::move(frame)](std::vector<Glimpse> glimpses) {
      reading.frames.emplace_back(frame).glimpses = std::move(glimpses);
    };
  });
  return reading;
}

}  // namespace micc
