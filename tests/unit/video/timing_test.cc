// Every frame of these videos shows its number, so the time given for a keyframe can be checked by its
// pixels.
#include <gtest/gtest.h>

#include <cmath>

#include "libmicc/video/clock.h"
#include "tests/unit/video/clips.h"

namespace micc {
namespace {

const std::string kX264 = "-pix_fmt yuv420p -c:v libx264 -preset veryfast -sc_threshold 0 -b_strategy 0 ";
constexpr KeyframeOptions kEveryFrame{.interval = 0.001};

void expectTrueTimes(const Reading& reading, int first_number = 0) {
  for (const Keyframe& frame : reading.frames) {
    ASSERT_NEAR(frame.time * kCounterRate, numberShown(frame.picture) - first_number, 0.05);
  }
}

TEST(Timing, EachKeyframeHasTheTimeOfItsPictureInEveryFormat) {
  const std::string x265 =
      "-pix_fmt yuv420p -c:v libx265 -preset ultrafast -x265-params log-level=0:keyint=40:scenecut=0";
  const std::vector<std::pair<std::string, std::string>> encodings = {
      {"long.mp4", kX264},
      {"open.mp4", kX264 + "-g 30 -x264-params open-gop=1"},
      {"fragments.mp4", kX264 + "-g 50 -movflags frag_keyframe+empty_moov"},
      {"refresh.mp4", kX264 + "-g 30 -intra-refresh 1 -refs 1"},
      {"a.mkv", kX264 + "-g 7"},
      {"a.flv", kX264 + "-g 50"},
      {"late.ts", kX264 + "-g 50 -output_ts_offset 3600"},
      {"wraps.ts", kX264 + "-g 50 -output_ts_offset 95440"},
      {"h264.avi", kX264 + "-g 50"},
      {"raw.h264", kX264 + "-g 50"},
      {"raw.hevc", x265},
      {"layers.mp4", x265 + ":temporal-layers=1"},
      {"mpeg4.avi", "-c:v mpeg4 -bf 2 -g 33 -sc_threshold 1000000000"},
      {"mpeg2.mpg", "-c:v mpeg2video -bf 2 -g 15"},
      {"raw.m2v", "-c:v mpeg2video -bf 2 -g 15"},
      {"vp9.webm", "-pix_fmt yuv420p -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 50"},
      {"a.wmv", "-c:v wmv2"},
      {"a.ogv", "-pix_fmt yuv420p -c:v libtheora -q:v 7"},
      {"ffv1.mkv", "-c:v ffv1"},
      {"raw.mjpeg", ""},
      {"a.y4m", ""},
      {"a.gif", ""}};
  const TestFolder folder;
  std::string arguments = counterInput(folder, 140);
  for (const auto& [name, options] : encodings)
    arguments.append(options).append(" ").append(name).append(" ");
  ffmpeg(folder, arguments);

  for (const auto& [name, options] : encodings) {
    for (const double interval : {1.0, 0.125, kEveryFrame.interval}) {
      SCOPED_TRACE(name + " every " + std::to_string(interval));
      const Reading reading = readVideo(folder / name, {.interval = interval});
      expectTrueTimes(reading);
      EXPECT_EQ(reading.frames[0].time, 0);
      EXPECT_LE(reading.longestGap(), std::max(1.5 * interval, 0.04) + 1e-3);
      EXPECT_GE(reading.frames.back().time, 5.6 - std::max(1.5 * interval, 0.04) - 1e-3);
      EXPECT_LE(reading.frames.size(), 1.3 * 5.6 / interval + 1);
      EXPECT_NEAR(reading.facts.duration, 5.6, 0.002);
      EXPECT_NEAR(reading.facts.frame_rate, kCounterRate, 0.01);
      EXPECT_EQ(reading.facts.damage, "");
      EXPECT_FALSE(reading.facts.still);
      if (interval != kEveryFrame.interval) continue;
      const AllFrames all = readFrames(folder / name);
      ASSERT_EQ(all.frames.size(), 140);
      for (const Keyframe& frame : reading.frames) {
        const int number = numberShown(frame.picture);
        ASSERT_EQ(all.frames.at(number), (ShownFrame{frame.time, number}));
      }
      EXPECT_EQ(all.facts, reading.facts);
    }
  }
}

TEST(Timing, JoinedTransportStreamsPlayOneAfterTheOther) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 150) + kX264 + "-vf trim=0:2 a.ts " + kX264 +
                     "-vf trim=2:4,setpts=PTS-STARTPTS,scale=192:48,setsar=1 -output_ts_offset 3600 b.ts " +
                     kX264 + "-vf trim=4:6,setpts=PTS-STARTPTS c.ts " + kX264 +
                     "-mpegts_start_pid 300 renumbered.ts");
  writeFile(folder / "abc.ts",
            readFile(folder / "a.ts") + readFile(folder / "b.ts") + readFile(folder / "c.ts"));
  const Reading reading = readVideo(folder / "abc.ts", kEveryFrame);
  expectTrueTimes(reading);
  ASSERT_EQ(reading.frames.size(), 150);
  EXPECT_EQ(reading.frames[49].picture.width, 96);
  EXPECT_EQ(reading.frames[50].picture.width, 192);
  EXPECT_NEAR(reading.facts.duration, 6, 0.002);
  EXPECT_EQ(reading.facts.damage, "");

  writeFile(folder / "mixed.ts", readFile(folder / "a.ts") + readFile(folder / "renumbered.ts"));
  const VideoFacts mixed = readVideo(folder / "mixed.ts", kEveryFrame).facts;
  EXPECT_NEAR(mixed.duration, 8, 0.05);
  EXPECT_EQ(mixed.damage, "");
}

// A program stream states a time of showing only for the first frame of each of its packs.
TEST(Timing, FramesWithoutATimeOfShowingKeepTheirPlaceBeforeAJoin) {
  Clock clock({.tick = 1, .frame_duration = 1, .may_jump = true}, 0);
  std::vector<double> times;
  for (const auto& [first, stated] : {std::pair{10, true}, {12, false}, {10, true}}) {
    std::vector<CodedFrame> run(2);
    for (int64_t decoded = first; CodedFrame & frame : run) {
      frame.packet = newPacket();
      frame.entry = decoded == first;
      frame.packet->dts = decoded++;
      if (stated) frame.packet->pts = decoded;
      clock.stamp(frame);
    }
    clock.place(run, {});
    for (const CodedFrame& frame : run) times.push_back(frame.time);
  }
  EXPECT_EQ(times, (std::vector<double>{0, 1, 2, 3, 4, 5}));
}

TEST(Timing, ARecordingThatStartsWithinAGroupIsWhole) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 150) + kX264 + "-g 50 -bf 0 a.ts");
  const std::string whole = readFile(folder / "a.ts");
  writeFile(folder / "tail.ts", whole.substr(whole.size() / 188 / 6 * 188));
  const Reading reading = readVideo(folder / "tail.ts");
  EXPECT_EQ(numberShown(reading.frames[0].picture), 50);
  expectTrueTimes(reading, 50 - std::lround(reading.frames[0].time * kCounterRate));
  EXPECT_EQ(reading.facts.damage, "");
}

TEST(Timing, APauseStaysAGapAndItsPictureIsAKeyframe) {
  const TestFolder folder;
  const std::string paused = kX264 + "-vf 'select=not(between(n\\,33\\,699))' -vsync vfr ";
  ffmpeg(folder, counterInput(folder, 750) + paused + "a.mp4 " + paused + "a.mkv");
  for (const char* name : {"a.mp4", "a.mkv"}) {
    const Reading reading = readVideo(folder / name);
    expectTrueTimes(reading);
    EXPECT_NEAR(reading.longestGap(), (700 - 32) / 25.0, 0.002) << name;
    EXPECT_NEAR(reading.facts.duration, 30, 0.05) << name;
  }
}

TEST(Timing, EditListsLateSoundAndCarelessMuxersAreFollowed) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 150) + kX264 + "a.mp4 " + kX264 + "a.h264 -frames:v 1 one.mp4");
  ffmpeg(folder,
         "-ss 2.4 -i a.mp4 -itsoffset 2 -i a.mp4 -f lavfi -i sine=d=1 -i a.h264 -map 0 -c copy edited.mp4 "
         "-map 1 -map 2 -c:v copy -c:a pcm_s16le late.mkv -map 3 -c copy careless.mp4");
  const Reading edited = readVideo(folder / "edited.mp4");
  expectTrueTimes(edited, 60);
  EXPECT_EQ(edited.frames[0].time, 0);
  EXPECT_NEAR(edited.facts.duration, 3.6, 0.002);

  const Reading late = readVideo(folder / "late.mkv");
  expectTrueTimes(late, -50);
  EXPECT_EQ(late.facts.audio_tracks, 1);

  const Reading careless = readVideo(folder / "careless.mp4", kEveryFrame);
  expectTrueTimes(careless, numberShown(careless.frames[0].picture));
  EXPECT_EQ(readVideo(folder / "one.mp4").frames.size(), 1);
}

TEST(Timing, ARunLongerThanAJobHandsItsDecoderOn) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 2300) + kX264 +
                     "-g 2200 -vf setsar=1 -s 192x96 -sws_flags neighbor -preset ultrafast -bf 2 a.mp4");
  const Reading alone = readVideo(folder / "a.mp4", kEveryFrame);
  EXPECT_EQ(alone.frames.size(), 2300);
  expectTrueTimes(alone);
  EXPECT_TRUE(readVideo(folder / "a.mp4", kEveryFrame, 3).samePictures(alone));
  const Reading sparse = readVideo(folder / "a.mp4");
  expectTrueTimes(sparse);
  EXPECT_LE(sparse.longestGap(), 1.501);
}

TEST(Timing, SettingsGivenOnceReachEveryDecoder) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 100) + "-pix_fmt yuv420p -s 1152x384 -preset ultrafast -g 10 a.h264");
  // Removes all but the first SPS and PPS, which stand together before each IDR slice.
  std::string bytes = readFile(folder / "a.h264");
  const std::string sps("\0\0\0\1\x67", 5);
  for (size_t at = 0; (at = bytes.find(sps, 1)) != std::string::npos;) {
    bytes.erase(at, bytes.find(std::string("\0\0\1\x65", 4), at) - at);
  }
  writeFile(folder / "twice.h264", bytes + bytes.substr(bytes.find(std::string("\0\0\1\x65", 4))));
  const Reading reading = readVideo(folder / "twice.h264", kEveryFrame, 2);
  EXPECT_EQ(reading.frames.size(), 200);
  EXPECT_EQ(reading.facts.damage, "");
}

TEST(Glimpses, ComeBetweenKeyframesAndShowTheirOwnFrames) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 4 * kCounterRate) + " -bf 0 -pix_fmt yuv420p clip.mp4");
  const Reading reading = readVideo(folder / "clip.mp4");
  ASSERT_EQ(reading.frames.size(), 4);
  for (size_t number = 1; number < reading.frames.size(); ++number) {
    ASSERT_EQ(reading.frames[number].glimpses.size(), 3);
    for (const Glimpse& glimpse : reading.frames[number].glimpses) {
      EXPECT_GT(glimpse.time, reading.frames[number - 1].time);
      EXPECT_LT(glimpse.time, reading.frames[number].time);
      EXPECT_NEAR(numberShown(glimpse.picture), glimpse.time * kCounterRate, 1e-3);
    }
  }
}

TEST(Keyframes, AOneSecondClipIsNotJudgedByItsFirstFrameAlone) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, kCounterRate) + " -pix_fmt yuv420p clip.mp4");
  EXPECT_EQ(readVideo(folder / "clip.mp4").frames.size(), 2);
}

}  // namespace
}  // namespace micc
