#include "libmicc/dups/close_check.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "libmicc/dups/colour_reader.h"
#include "libmicc/dups/sound_difference.h"
#include "libmicc/dups/track_reader.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

class CloseCheck : public testing::Test {
 protected:
  std::string make(const std::string& name, const std::string& arguments) {
    const std::string command =
        fmt::format("cd '{}' && ffmpeg -nostdin -v error {} {}", folder.path(), arguments, name);
    EXPECT_EQ(std::system(command.c_str()), 0) << command;
    return folder / name;
  }

  // A square that crosses a fixed picture.
  std::string crossing(const std::string& name, const std::string& x, int y) {
    return make(
        name,
        fmt::format("-lavfi 'testsrc2=160x90:d=0.04,loop=-1:1[a];color=white:24x24[b];[a][b]overlay={}:{}' "
                    "-t 3 -preset ultrafast",
                    x, y));
  }

  static LossKind lossOf(const std::string& own, const std::string& kept, Size own_size = {160, 90},
                         double offset = 0) {
    return checkClosely({own, kept, own_size, {160, 90}, {{0, 3}, {offset, offset + 3}}}).kind;
  }

  TestFolder folder;
};

TEST_F(CloseCheck, AnotherMomentOfOneViewIsOtherFootage) {
  const std::string kept = crossing("kept.mp4", "45*t", 10);
  EXPECT_EQ(lossOf(crossing("later.mp4", "135-45*t", 55), kept), LossKind::kOtherFootage);
  EXPECT_EQ(lossOf(kept, crossing("empty.mp4", "-50", 10)), LossKind::kPicture);
  EXPECT_EQ(lossOf(make("bright.mp4", "-i kept.mp4 -vf eq=contrast=0.4"), kept), LossKind::kPicture);
  EXPECT_EQ(
      lossOf(make("odd.mkv", "-i kept.mp4 -ss 1 -s 101x57 -pix_fmt yuv422p -c:v ffv1"), kept, {101, 57}, 1.8),
      LossKind::kNothing);
  EXPECT_EQ(lossOf(kept, make("short.mp4", "-i kept.mp4 -t 2.6")), LossKind::kPicture);
  EXPECT_NE(lossOf(kept, make("blurred.mp4", "-i kept.mp4 -vf gblur=sigma=0.8")), LossKind::kNothing);
}

TEST_F(CloseCheck, AFaintMarkInEitherFileIsALoss) {
  const std::string clean =
      make("clean.mp4",
           "-lavfi 'mandelbrot=160x90:maxiter=60,eq=contrast=0.5' -t 2 -pix_fmt yuv420p -preset ultrafast");
  const auto recode = [&](const std::string& name, const std::string& filter) {
    return make(name + ".mp4", "-i clean.mp4 -preset veryfast -crf 20 -vf " + filter);
  };
  EXPECT_EQ(lossOf(recode("plain", "null"), clean), LossKind::kNothing);
  const std::string text = "drawtext=text=MARK:fontsize=18:x=10:y=10:";
  const std::string tinted = recode("tinted", text + "fontcolor=white@0.12");
  EXPECT_EQ(lossOf(tinted, clean), LossKind::kPicture);
  EXPECT_EQ(lossOf(clean, tinted), LossKind::kPicture);
  EXPECT_EQ(lossOf(recode("embossed", text + "fontcolor=white@0.15:shadowcolor=black@0.15:shadowx=2"), clean),
            LossKind::kPicture);
  EXPECT_EQ(lossOf(recode("brief", text + "fontcolor=white@0.2 -frames 12"), clean), LossKind::kPicture);
}

TEST_F(CloseCheck, CodingNoiseIsNoSharpness) {
  const std::string source = make(
      "source.mp4",
      "-lavfi 'life=s=20x12:seed=1:ratio=0.5:r=1,scale=160:90,gblur=5,fps=25,scroll=h=0.01' -t 3 -pix_fmt "
      "yuv420p -crf 10");
  const std::string small = make("small.mp4", "-i source.mp4 -s 106x60 -preset ultrafast -crf 32");
  EXPECT_EQ(lossOf(small, source, {106, 60}), LossKind::kNothing);
  const std::string sharp = crossing("sharp.mp4", "45*t", 10);
  EXPECT_NE(lossOf(make("half.mp4", "-i sharp.mp4 -s 106x60"),
                   make("enlarged.mp4", "-i sharp.mp4 -vf scale=64:36,scale=160:90"), {106, 60}),
            LossKind::kNothing);
}

TEST_F(CloseCheck, EveryTrackNeedsItsLike) {
  const std::string mute = crossing("mute.mp4", "45*t", 10);
  const std::string sounds =
      "-i mute.mp4 -f lavfi -i sine=300:d=3 -f lavfi -i sine=700:d=3 -c:v copy -map 0 ";
  const std::string both = make("both.mkv", sounds + "-map 1 -map 2 -c:a flac");
  const std::string second = make("second.mp4", sounds + "-map 2");
  EXPECT_EQ(lossOf(second, both), LossKind::kNothing);
  EXPECT_EQ(lossOf(both, second), LossKind::kSound);
  EXPECT_EQ(lossOf(second, mute), LossKind::kSound);
  const std::string stereo = make("stereo.mkv", sounds + "-lavfi '[1][2]amerge' -c:a flac");
  EXPECT_EQ(lossOf(stereo, make("mono.mkv", "-i stereo.mkv -c:v copy -ac 1 -c:a flac")), LossKind::kChannels);
  EXPECT_EQ(lossOf(make("angles.mkv", "-i mute.mp4 -map 0 -map 0 -c copy"), mute), LossKind::kOtherTracks);
}

TEST_F(CloseCheck, PixelsMayHoldNoMoreThanTheKeptOnes) {
  const std::string plain =
      make("plain.mkv", "-lavfi gradients=160x90:seed=1:c0=gray:c1=tan:d=0.2 -pix_fmt yuv420p");
  const auto recode = [&](const std::string& name, const std::string& options) {
    return make(name + ".mkv", "-i plain.mkv -c:v ffv1 " + options);
  };
  const std::string deep = recode("deep", "-pix_fmt yuv420p10le");
  EXPECT_EQ(lossOf(deep, plain), LossKind::kDepth);
  EXPECT_EQ(lossOf(plain, deep), LossKind::kNothing);
  EXPECT_EQ(lossOf(recode("hdr", "-pix_fmt yuv420p10le -color_trc smpte2084"), deep), LossKind::kHdr);
  EXPECT_EQ(lossOf(recode("full", "-pix_fmt yuv444p"), plain), LossKind::kChroma);
  EXPECT_EQ(lossOf(recode("small", "-pix_fmt yuv444p -s 80x44"), plain, {80, 44}), LossKind::kNothing);
  EXPECT_EQ(lossOf(make("opaque.nut", "-i plain.mkv -c:v ffv1 -pix_fmt yuva420p"), plain),
            LossKind::kNothing);
  EXPECT_EQ(lossOf(recode("clear", "-vf format=yuva420p,lutyuv=a=128"), plain), LossKind::kTransparency);
  const std::string webm = make("clear.webm", "-i clear.mkv -deadline realtime -lossless 1");
  EXPECT_EQ(lossOf(webm, make("flat.mkv", "-i clear.webm")), LossKind::kTransparency);
}

TEST_F(CloseCheck, TagsCountUnlessAMuxerWroteThem) {
  const std::string bare = make("bare.mp4", "-lavfi testsrc2=160x90:d=0.2");
  const auto tagged = [&](const std::string& name, const std::string& tag) {
    return make(name, "-i bare.mp4 -c copy -metadata " + tag);
  };
  const std::string titled = tagged("titled.mkv", "title=Wedding");
  EXPECT_EQ(lossOf(titled, bare), LossKind::kTags);
  EXPECT_EQ(lossOf(titled, tagged("titled.mp4", "title=Wedding")), LossKind::kNothing);
  EXPECT_EQ(lossOf(tagged("other.mkv", "title=Party"), titled), LossKind::kTags);
  const std::string early = tagged("early.mkv", "creation_time=2015-06-01T10:00:00.5Z");
  const std::string late = tagged("late.mp4", "creation_time=2024-01-01T00:00:00Z");
  EXPECT_EQ(lossOf(early, bare), LossKind::kTags);
  EXPECT_EQ(lossOf(early, late), LossKind::kTags);
  EXPECT_EQ(lossOf(late, early), LossKind::kNothing);
  const std::string placed = tagged("placed.mkv", "location=+48.87891+002.33761/");
  EXPECT_EQ(lossOf(placed, tagged("here.mp4", "location=+48.87891+002.33761/")), LossKind::kNothing);
  EXPECT_EQ(lossOf(placed, tagged("there.mp4", "location=+48.8789+003.3376/")), LossKind::kTags);
  EXPECT_EQ(lossOf(tagged("unset.flv", "creation_time=1970-01-01T00:00:00Z"), bare), LossKind::kNothing);
}

TEST_F(CloseCheck, ChaptersAreKnownByTitleAndTime) {
  crossing("bare.mp4", "45*t", 10);
  const auto chaptered = [&](const std::string& title, int start) {
    writeFile(
        folder / "chapters",
        fmt::format(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART={}\nEND=3\ntitle={}\n", start, title));
    return make(fmt::format("{}{}.mkv", title, start), "-i bare.mp4 -i chapters -c copy");
  };
  const std::string own = chaptered("Vows", 2);
  EXPECT_EQ(lossOf(own, chaptered("Vows", 1)), LossKind::kNothing);
  EXPECT_EQ(lossOf(own, chaptered("Vows", 0)), LossKind::kOtherTracks);
  EXPECT_EQ(lossOf(own, chaptered("Cake", 2)), LossKind::kOtherTracks);
}

TEST_F(CloseCheck, FramesAreTurnedAndFoundByTime) {
  crossing("plain.mp4", "45*t", 10);
  for (const std::string& path :
       {make("turned.mp4", "-i plain.mp4 -vf transpose -g 10"), make("turned.ts", "-i turned.mp4 -c copy")}) {
    ColourReader reader(path, {.size = {}, .area = 0});
    reader.skipTo(1.59);
    const ColourFrame frame = reader.next().value_or(ColourFrame());
    EXPECT_NEAR(frame.time, 1.6, 1e-3);
    EXPECT_EQ(frame.planes[1].height, 80);
  }
}

std::vector<float> noise(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> samples(count);
  for (float& sample : samples) sample = std::normal_distribution<float>(0, 0.1F)(random);
  return samples;
}

TEST(SoundComparer, FindsAPieceAtAnyVolumeAndTellsOtherNoise) {
  const SoundComparer comparer;
  const std::vector<float> kept = noise(2 * kSoundRate, 1);
  std::vector<float> own(kept.begin() + 1234, kept.begin() + 1234 + kSoundRate);
  for (float& sample : own) sample /= 2;
  ASSERT_EQ(comparer.align(own, kept), 1234U);
  const auto aligned = std::span(kept).subspan(1234);
  EXPECT_EQ(comparer.firstDifference(own, aligned), std::nullopt);
  EXPECT_EQ(comparer.firstDifference(std::vector<float>(kSoundRate), aligned), std::nullopt);
  EXPECT_EQ(comparer.firstDifference(noise(kSoundRate, 2), aligned), 0U);
}

TEST(SoundComparer, HearsAQuietSoundUnderLoudNoiseInEither) {
  const SoundComparer comparer;
  const std::vector<float> clean = noise(3 * kSoundRate, 1);
  std::vector<float> coded = noise(clean.size(), 2);
  for (size_t i = 0; i < clean.size(); ++i) coded[i] = clean[i] + coded[i] / 8;
  EXPECT_EQ(comparer.firstDifference(coded, clean), std::nullopt);
  // A second of a vowel 20 dB below the noise, and a hum that never pauses.
  std::vector<float> voiced = coded;
  std::vector<float> humming = coded;
  for (size_t i = 0; i < clean.size(); ++i) {
    const float phase = 0.06F * static_cast<float>(i);
    if (i / kSoundRate == 1) voiced[i] += 0.01F * (std::sin(phase) + std::sin(3 * phase));
    humming[i] += 0.01F * std::sin(phase);
  }
  EXPECT_NEAR(comparer.firstDifference(voiced, clean).value_or(0), kSoundRate, 0.1 * kSoundRate);
  EXPECT_NE(comparer.firstDifference(clean, voiced), std::nullopt);
  EXPECT_NE(comparer.firstDifference(humming, clean), std::nullopt);
}

}  // namespace
}  // namespace micc
