// A quick pass: few keyframes, with true times, for little reading.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "libmicc/io/launcher.h"
#include "libmicc/video/read_keyframes.h"
#include "tests/unit/video/clips.h"

namespace micc {
namespace {

constexpr int kSlowRate = 5;
constexpr int kSlowFrames = 450;
constexpr double kSlowSeconds = double{kSlowFrames} / kSlowRate;
const std::string kSparseX264 =
    "-pix_fmt yuv420p -c:v libx264 -preset veryfast -sc_threshold 0 -b_strategy 0 -g 10 ";

Reading readSparsely(const std::string& path) {
  Reading reading;
  reading.facts = readSparseKeyframes(path, 0, [&](const Keyframe& frame) -> KeyframeDelivery {
    return [&, frame](const std::vector<Glimpse>&) { reading.frames.push_back(frame); };
  });
  return reading;
}

void expectSparse(const Reading& reading, double seconds) {
  EXPECT_GE(reading.frames.size(), seconds / 20);
  EXPECT_LE(reading.frames.size(), 7 + seconds / 20);
  EXPECT_EQ(reading.facts.damage, "");
}

TEST(Sparse, KeyframesAreFewAndHaveTheirTrueTimesInEveryFormat) {
  const std::vector<std::pair<std::string, std::string>> encodings = {
      {"a.mp4", kSparseX264},
      {"open.mp4", kSparseX264 + "-x264-params open-gop=1"},
      {"hevc.mp4", "-pix_fmt yuv420p -c:v libx265 -preset ultrafast -x265-params log-level=0:keyint=10"},
      {"intra.mov", "-c:v mjpeg"},
      {"mpeg4.avi", "-c:v mpeg4 -g 10"},
      {"mpeg2.mpg", "-c:v mpeg2video -g 10"}};
  const std::vector<std::pair<std::string, std::string>> remuxes = {
      {"a.mkv", ""},
      {"no-cues.mkv", "-live 1"},
      {"fragments.mp4", "-movflags frag_keyframe+empty_moov"},
      {"a.flv", ""},
      {"late.ts", "-output_ts_offset 3600"}};
  const TestFolder folder;
  std::string arguments = counterInput(folder, kSlowFrames, kSlowRate);
  for (const auto& [name, options] : encodings) arguments += fmt::format("{} {} ", options, name);
  ffmpeg(folder, arguments);
  arguments = "-i a.mp4 ";
  for (const auto& [name, options] : remuxes) arguments += fmt::format("-c copy {} {} ", options, name);
  ffmpeg(folder, arguments);

  for (const auto& files : {encodings, remuxes}) {
    for (const auto& [name, options] : files) {
      SCOPED_TRACE(name);
      const Reading reading = readSparsely(folder / name);
      expectSparse(reading, kSlowSeconds);
      EXPECT_NEAR(reading.facts.duration, kSlowSeconds, 0.5);
      // A program stream stamps only some frames, and after a leap libav may give a stamp to the wrong one.
      const double frames_out = name.ends_with(".mpg") ? 1.05 : 0.05;
      for (const Keyframe& frame : reading.frames)
        EXPECT_NEAR(frame.time * kSlowRate, numberShown(frame.picture), frames_out);
    }
  }
  const Reading twice = readSparsely(joined(folder, {"late.ts", "late.ts"}));
  expectSparse(twice, 2 * kSlowSeconds);
  EXPECT_NEAR(twice.facts.duration, 2 * kSlowSeconds, 20);
}

// MP4 seeks by other times than it lists, and they are seconds apart here.
TEST(Sparse, ALeapThatFallsShortStillEnds) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 100, 1) + kSparseX264 + "-bf 8 slides.mp4");
  const Reading reading = readSparsely(folder / "slides.mp4");
  EXPECT_GE(reading.frames.size(), 5);
  for (const Keyframe& frame : reading.frames) EXPECT_NEAR(frame.time, numberShown(frame.picture), 0.01);
}

TEST(Sparse, ReadsUnderAFifthOfALongVideo) {
  const TestFolder folder;
  ffmpeg(folder,
         "-f lavfi -i testsrc2=s=160x90:r=10:d=2,noise=alls=30:allf=t " + kSparseX264 + "-crf 18 part.mp4");
  ffmpeg(folder, "-stream_loop 99 -i part.mp4 -c copy a.mp4 -c copy a.mkv -c copy a.ts");
  for (const char* name : {"a.mp4", "a.mkv", "a.ts"}) {
    const int64_t before = bytesRead(getpid());
    expectSparse(readSparsely(folder / name), 200);
    EXPECT_LT(bytesRead(getpid()) - before, std::filesystem::file_size(folder / name) / 5) << name;
  }
}

}  // namespace
}  // namespace micc
