// The sound of these files is silent but for a beep half a second into each second, so the time given for a
// sample can be checked by its value.
#include "libmicc/video/sound_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "tests/unit/video/clips.h"

namespace micc {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Times = std::vector<double>;

const std::string kBeeps =
    "-f lavfi -i 'aevalsrc=between(mod(t\\,1)\\,0.5\\,0.6)*cos(2000*PI*t)*0.8:s=48000:d=2' ";
const std::string kQuickPicture = "-pix_fmt yuv420p -c:v libx264 -preset ultrafast -bf 2 -g 20 ";

std::map<int, Times> beepsOf(const std::string& path) {
  std::map<int, Times> beeps;
  SoundReader reader(path, {});
  while (const std::optional<SoundBlock> block = reader.next()) {
    Times& times = beeps[block->track];
    for (size_t at = 0; at < block->channels[0].size(); ++at) {
      const double time = block->time + 1.0 * at / block->rate;
      if (std::abs(block->channels[0][at]) > 0.35 && (times.empty() || std::abs(time - times.back()) > 0.2))
        times.push_back(time);
    }
  }
  EXPECT_THAT(reader.undecodableTracks(), ElementsAre());
  return beeps;
}

// Up to the first gap or overlap.
double unbrokenSeconds(const std::string& path) {
  SoundReader reader(path, {});
  std::optional<double> end;
  while (const std::optional<SoundBlock> block = reader.next()) {
    if (end && block->time != *end) break;
    end = block->time + 1.0 * block->channels[0].size() / block->rate;
  }
  return end.value_or(0);
}

// When the frames with these numbers are shown, plus half a second.
Times halfASecondAfter(const std::string& path, int every) {
  Times times;
  for (const ShownFrame& frame : readFrames(path).frames) {
    if (frame.number % every == 0) times.push_back(frame.time + 0.5);
  }
  return times;
}

TEST(Sound, IsOnTheClockOfThePictureWhateverPrimesItsDecoder) {
  const TestFolder folder;
  const std::vector<std::pair<std::string, std::string>> encodings = {
      {"aac.mp4", "aac"}, {"opus.mp4", "libopus"}, {"flac.mkv", "flac"}, {"vorbis.mkv", "libvorbis"},
      {"ac3.ts", "ac3"},  {"aac.ts", "aac"},       {"mp2.mpg", "mp2"},   {"pcm.mov", "pcm_s24be"}};
  std::string arguments = counterInput(folder, 50) + kBeeps;
  for (const auto& [name, codec] : encodings)
    arguments.append(kQuickPicture).append("-c:a ").append(codec).append(" ").append(name).append(" ");
  ffmpeg(folder, arguments + "-vn alone.mp3 -vn alone.m4a -vn alone.opus -vn alone.wav");
  for (const auto& [name, codec] : encodings) {
    EXPECT_THAT(beepsOf(folder / name).at(1),
                Pointwise(DoubleNear(0.002), halfASecondAfter(folder / name, 25)))
        << name;
  }
  for (const char* name : {"alone.mp3", "alone.m4a", "alone.opus", "alone.wav"})
    EXPECT_THAT(beepsOf(folder / name).at(0), Pointwise(DoubleNear(0.001), Times{0.5, 1.5})) << name;
}

TEST(Sound, FollowsThePictureThroughJoinsAndChangesOfCodec) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 50) + kBeeps + kQuickPicture + "a.ts " + kQuickPicture +
                     "-output_ts_offset 3600 far.ts " + kQuickPicture + "-an mute.ts " + kQuickPicture +
                     "-c:a ac3 ac3.ts " + kQuickPicture + "-t 0.96 short.ts");
  const auto expectBeeps = [&](const std::vector<std::string>& parts, size_t mute_seconds, size_t tracks) {
    const std::string path = joined(folder, parts);
    Times expected = halfASecondAfter(path, 25);
    expected.erase(expected.begin(), expected.begin() + mute_seconds);
    Times all;
    const std::map<int, Times> beeps = beepsOf(path);
    for (const auto& [track, times] : beeps) all.insert(all.end(), times.begin(), times.end());
    EXPECT_THAT(all, Pointwise(DoubleNear(0.004), expected)) << parts[0] << " " << parts[1];
    EXPECT_EQ(beeps.size(), tracks);
  };
  expectBeeps({"a.ts", "far.ts", "a.ts", "a.ts"}, 0, 1);
  expectBeeps({"short.ts", "short.ts", "short.ts", "a.ts"}, 0, 1);
  expectBeeps({"mute.ts", "far.ts", "a.ts"}, 2, 1);
  expectBeeps({"a.ts", "ac3.ts", "a.ts"}, 0, 3);
}

TEST(Sound, EveryTrackAndChannelComesAsItIs) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 50) + "-itsoffset 1.25 " + kBeeps +
                     "-f lavfi -i 'aevalsrc=0|0.125|0.25|-0.5|0|0:c=5.1:s=8000:d=0.2' -map 0 -map 1 -map 2 " +
                     kQuickPicture + "-c:a:0 pcm_u8 -c:a:1 flac -sample_fmt:a:1 s32 a.mkv");
  EXPECT_THAT(beepsOf(folder / "a.mkv").at(1), Pointwise(DoubleNear(0.002), Times{1.75, 2.75}));
  SoundReader reader(folder / "a.mkv", {});
  size_t samples = 0;
  while (const std::optional<SoundBlock> block = reader.next()) {
    EXPECT_EQ(block->bits, block->track == 1 ? 8 : 24);
    EXPECT_EQ(block->layout, block->track == 1 ? "mono" : "5.1");
    if (block->track == 1) continue;
    EXPECT_NEAR(block->time, samples / 8000.0, 1e-9);
    EXPECT_EQ(block->channels.at(1).back(), 0.125);
    EXPECT_EQ(block->channels.at(3).back(), -0.5);
    samples += block->channels[0].size();
  }
  EXPECT_EQ(samples, 1600);

  std::string bytes = readFile(folder / "a.mkv");
  writeFile(folder / "unknown.mkv", bytes.replace(bytes.find("A_FLAC"), 6, "A_NONE"));
  SoundReader unknown(folder / "unknown.mkv", {});
  while (unknown.next()) continue;
  EXPECT_THAT(unknown.undecodableTracks(), ElementsAre(2));
}

TEST(Sound, RunsOnUnbrokenWhereTimestampsAreRough) {
  const TestFolder folder;
  ffmpeg(folder, kBeeps + "a.ogg -c:a libvorbis a.mka a.wma -c:a aac a.flv");
  for (const char* name : {"a.ogg", "a.mka", "a.wma", "a.flv"})
    EXPECT_NEAR(unbrokenSeconds(folder / name), 2, 0.1) << name;
}

TEST(Sound, GoesOnLongAfterThePictureHasStopped) {
  const TestFolder folder;
  ffmpeg(folder, "-itsoffset 1 " + counterInput(folder, 5) + "-f lavfi -i anullsrc=cl=7.1:r=192000:d=2 " +
                     kQuickPicture + "-c:a pcm_f64le a.mkv");
  EXPECT_NEAR(unbrokenSeconds(folder / "a.mkv"), 2, 0.01);
}

}  // namespace
}  // namespace micc
