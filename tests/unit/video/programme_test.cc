// Footage that is not simply the one picture track of its file, from its first entry on.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "libmicc/video/nal_units.h"
#include "libmicc/video/packet_reader.h"
#include "tests/unit/video/clips.h"

namespace micc {
namespace {

constexpr size_t kTsPacket = 188;

// Four clips of 50 frames, which count on from each other.
class Programmes : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = std::make_unique<TestFolder>();
    const auto clip = [](int number, const std::string& options) {
      return "-vf trim=" + std::to_string(2 * number) + ":" + std::to_string(2 * number + 2) +
             ",setpts=PTS-STARTPTS -pix_fmt yuv420p " + options + " ";
    };
    const std::string x264 = "-c:v libx264 -preset ultrafast -bf 2 -g 20 ";
    const std::string x265 =
        "-c:v libx265 -preset ultrafast -x265-params log-level=0:pools=1:frame-threads=1";
    ffmpeg(*folder, counterInput(*folder, 200) + clip(0, x264 + "0.ts") + clip(1, x264 + "1.ts") +
                        clip(0, "-bf 2 0-mpeg2.ts") + clip(2, "-bf 2 2-mpeg2.ts") +
                        clip(3, x265 + " 3-hevc.ts") + clip(1, x264 + "-mpegts_start_pid 300 1-moved.ts") +
                        clip(2, x264 + "-mpegts_start_pid 400 -mpegts_service_id 7 2-service.ts") +
                        clip(0, x264 + "-mpegts_m2ts_mode 1 0.m2ts") +
                        clip(1, "-bf 2 -mpegts_m2ts_mode 1 1.m2ts") + clip(0, x264 + "0.mp4") +
                        "-pix_fmt yuv420p " + x264 + "-bf 0 -intra-refresh 1 refresh.ts " +
                        "-pix_fmt yuv420p " + x265 +
                        ":intra-refresh=1:keyint=20:bframes=0:ref=1:repeat-headers=1 " + "refresh-hevc.ts");
  }
  static void TearDownTestSuite() { folder.reset(); }

  // Every reader gives frames 0 to `count`, at 25 a second.
  static void expectPlaysThrough(const std::string& path, int count, bool further_pictures = false) {
    const AllFrames all = readFrames(path);
    ASSERT_EQ(all.frames.size(), count);
    for (int number = 0; number < count; ++number) {
      ASSERT_EQ(all.frames[number].number, number);
      ASSERT_NEAR(all.frames[number].time - all.frames[0].time, number / 25.0, 0.03);
    }
    EXPECT_EQ(all.further_pictures, further_pictures);
    EXPECT_EQ(all.facts.damage, "");
    const Reading reading = readVideo(path, {.interval = 0.4}, 2);
    EXPECT_EQ(reading.facts, all.facts);
    EXPECT_NEAR(reading.facts.duration - all.frames[0].time, count / 25.0, 0.03);
    EXPECT_LE(reading.longestGap(), 0.81);
    EXPECT_GE(numberShown(reading.frames.back().picture), count - 16);
    for (const Keyframe& frame : reading.frames)
      EXPECT_EQ(frame.time, all.frames.at(numberShown(frame.picture)).time);
    FrameReader reader(path, {});
    reader.skipTo(all.frames[count - 7].time);
    EXPECT_EQ(shownFrame(reader.next().value_or(Frame())), all.frames[count - 7]);
  }

  static inline std::unique_ptr<TestFolder> folder;
};

TEST_F(Programmes, AStreamPlaysOnThroughChangesOfCodecAndOfTrack) {
  expectPlaysThrough(joined(*folder, {"0-mpeg2.ts", "1.ts", "2-mpeg2.ts", "3-hevc.ts"}), 200);
  expectPlaysThrough(joined(*folder, {"0.ts", "1-moved.ts", "2-service.ts", "3-hevc.ts"}), 200);
  expectPlaysThrough(joined(*folder, {"0.m2ts", "1.m2ts"}), 100);
}

TEST_F(Programmes, FurtherPictureTracksFollowTheFirst) {
  const std::string three = "-map 0 -map 1 -map 2 -c copy ";
  ffmpeg(*folder, "-i 0.ts -i 1.ts -i 2-mpeg2.ts " + three +
                      "-program st=0 -program st=1 -program st=2 three.ts " + three + "three.mkv " + three +
                      "three.mp4 -map 0 -map 1 -c copy -frames:v:1 1 -max_interleave_delta 0 poster.mkv");
  for (const char* name : {"three.ts", "three.mkv", "three.mp4"}) {
    SCOPED_TRACE(name);
    expectPlaysThrough(*folder / name, 150, true);
  }
  EXPECT_FALSE(readFrames(*folder / "poster.mkv").further_pictures);
}

TEST_F(Programmes, EachPacketComesOnceAndWithItsOwnProgramme) {
  ffmpeg(*folder,
         "-i 0.ts -i 1.ts -f lavfi -i sine=d=2 -map 0 -map 2 -map 1 -map 2 -c:v copy -c:a ac3 "
         "-program st=0:st=1 -program st=2:st=3 two.ts");
  std::map<int, std::vector<double>> times;
  PacketReader reader(openSource(joined(*folder, {"two.ts", "2-mpeg2.ts"})), {});
  while (const std::optional<TimedPacket> packet = reader.next()) {
    EXPECT_EQ(packet->shown, packet->track % 2 == 0);
    times[packet->track].push_back(packet->time.value_or(-1));
  }
  ASSERT_EQ(times.size(), 5);
  EXPECT_EQ(times[1].size(), times[3].size());
  EXPECT_NEAR(times[1][0] - times[0][0], times[3][0] - times[2][0], 1e-5);
  std::vector<double> pictures;
  for (const int track : {0, 2, 4}) pictures.insert(pictures.end(), times[track].begin(), times[track].end());
  std::ranges::sort(pictures);
  EXPECT_TRUE(std::ranges::equal(pictures, readFrames(*folder / "joined").frames, {}, {}, &ShownFrame::time));
}

TEST_F(Programmes, APictureThatAppearsLateIsFound) {
  ffmpeg(*folder, "-f lavfi -i sine=d=12 -b:a 32k -mpegts_start_pid 500 radio.ts -t 1 short-radio.ts");
  for (const char* radio : {"radio.ts", "short-radio.ts"}) {
    SCOPED_TRACE(radio);
    expectPlaysThrough(joined(*folder, {radio, "0.ts"}), 50);
    EXPECT_THROW(readVideo(*folder / radio), NotVideoError);
  }
}

TEST_F(Programmes, AnIntraRefreshStreamIsReadWithoutAnEntry) {
  for (const auto& [name, next] : {std::pair{"refresh.ts", "0.ts"}, {"refresh-hevc.ts", "3-hevc.ts"}}) {
    const std::string whole = readFile(*folder / name);
    writeFile(*folder / "tail.ts", whole.substr(whole.size() / kTsPacket / 4 * kTsPacket));
    for (const std::vector<std::string>& parts : {std::vector<std::string>{"tail.ts"}, {"tail.ts", next}}) {
      SCOPED_TRACE(name + std::to_string(parts.size()));
      const std::string path = joined(*folder, parts);
      const AllFrames all = readFrames(path);
      const size_t own = all.frames.size() - 50 * (parts.size() - 1);
      ASSERT_GT(own, 100);
      for (int back = 1; back < 90; ++back) ASSERT_EQ(all.frames[own - back].number, 200 - back);
      const Reading reading = readVideo(path);
      EXPECT_EQ(reading.facts.damage, "");
      const auto isLate = [&](const Keyframe& frame) {
        return frame.time >= all.frames[own - 89].time && frame.time <= all.frames[own - 1].time &&
               std::ranges::count(all.frames, ShownFrame{frame.time, numberShown(frame.picture)});
      };
      EXPECT_GE(std::ranges::count_if(reading.frames, isLate), 2);
    }
  }
}

// Each sample keeps its size, since a length and a long start code both take four bytes.
TEST_F(Programmes, StartCodesWithinAnMp4SampleAreNotDamage) {
  ffmpeg(*folder, "-i 0.ts -c copy delimited.mp4");
  for (const bool one_length : {true, false}) {
    const std::string original = readFile(*folder / "delimited.mp4");
    std::string bytes = original;
    PacketReader reader(openSource(*folder / "delimited.mp4"), {});
    while (const std::optional<TimedPacket> sample = reader.next()) {
      const std::string_view data =
          std::string_view(original).substr(sample->packet->pos, sample->packet->size);
      const std::vector<std::string_view> units = unitsAfterLengths(data, 4);
      ASSERT_GT(units.size(), 1);
      for (const std::string_view unit : units)
        bytes.replace(unit.data() - original.data() - 4, 4, "\0\0\0\1", 4);
      if (one_length) bytes.replace(sample->packet->pos, 4, framedUnit(data.substr(4), 4), 0, 4);
    }
    writeFile(*folder / "careless.mp4", bytes);
    expectPlaysThrough(*folder / "careless.mp4", 50);
  }
}

TEST_F(Programmes, AnUnreadableHeicIsCalledThat) {
  writeFile(*folder / "a.heic", std::string("\0\0\0\x18"
                                            "ftypheic\0\0\0\0mif1heic\0\0\0\x10mdat12345678",
                                            40));
  EXPECT_THAT(errorOf([] { readVideo(*folder / "a.heic"); }),
              testing::HasSubstr("cannot read this HEIC or AVIF image"));
}

TEST_F(Programmes, RandomChangesGiveFramesOrAFileError) {
  ffmpeg(*folder,
         "-i 0.ts -i 1.ts -f lavfi -i sine=d=2 -map 0 -map 1 -map 2 -c:v copy -program st=0 "
         "-program st=1:st=2 both.ts");
  const std::string whole = readFile(joined(*folder, {"both.ts", "2-mpeg2.ts"}));
  std::mt19937 random(1);
  int readable = 0;
  for (int round = 0; round < 30; ++round) {
    std::string bytes = whole.substr(0, whole.size() - random() % 20000);
    for (int i = 0; i < 30; ++i)
      bytes[random() % (bytes.size() / kTsPacket) * kTsPacket + random() % 24] = static_cast<char>(random());
    writeFile(*folder / "changed", bytes);
    readable += errorOf([&] {
                  PacketReader packets(openSource(*folder / "changed"), {});
                  size_t shown = 0;
                  while (const std::optional<TimedPacket> packet = packets.next()) shown += packet->shown;
                  const AllFrames all = readFrames(*folder / "changed");
                  EXPECT_TRUE(all.frames.size() >= shown || !all.facts.damage.empty()) << round;
                }).empty();
  }
  EXPECT_GT(readable, 20);
}

}  // namespace
}  // namespace micc
