#include "tests/unit/video/clips.h"

#include <algorithm>

#include "libmicc/io/file.h"
#include "libmicc/io/parallel.h"
#include "libmicc/video/read_keyframes.h"

namespace micc {
namespace {

constexpr int kCounterBits = 12;

}  // namespace

std::string counterInput(const TestFolder& folder, int frames, int rate) {
  std::string bytes;
  for (int number = 0; number < frames; ++number) {
    std::string row;
    for (int bit = 0; bit < kCounterBits; ++bit) row.append(8, number >> bit & 1 ? '\xd0' : '\x30');
    for (int y = 0; y < 32; ++y) bytes += row;
  }
  writeFile(folder / "counter.raw", bytes);
  return "-f rawvideo -pix_fmt gray -s 96x32 -r " + std::to_string(rate) + " -i counter.raw ";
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

std::ostream& operator<<(std::ostream& stream, const ShownFrame& frame) {
  return stream << "frame " << frame.number << " at " << frame.time;
}

ShownFrame shownFrame(const Frame& frame) {
  if (!frame.owner) return {};
  return {frame.time, numberShown(resample(frame.planes[0], {96, 2}))};
}

AllFrames readFrames(const std::string& path, int threads) {
  FrameReader reader(path, {.threads = threads});
  AllFrames all;
  while (const std::optional<Frame> frame = reader.next()) all.frames.push_back(shownFrame(*frame));
  all.facts = reader.facts();
  all.further_pictures = reader.hasFurtherPictures();
  return all;
}

std::string joined(const TestFolder& folder, const std::vector<std::string>& names) {
  std::string bytes;
  for (const std::string& name : names) bytes += readFile(folder / name);
  writeFile(folder / "joined", bytes);
  return folder / "joined";
}

}  // namespace micc
