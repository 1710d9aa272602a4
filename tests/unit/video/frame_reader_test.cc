#include "libmicc/video/frame_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libmicc/video/colour_picture.h"
#include "tests/unit/video/clips.h"

namespace micc {
namespace {

TEST(Frames, SkippingGivesTheSameFramesAtTheSameTimes) {
  const TestFolder folder;
  const std::string x264 = "-pix_fmt yuv420p -preset ultrafast -bf 2 -g 40 ";
  // Five frames a second, so that a short file has long jumps.
  ffmpeg(folder, counterInput(folder, 400, 5) + x264 + "a.mp4 " + x264 + "-x264-params open-gop=1 open.mkv " +
                     x264 + "-intra-refresh 1 refresh.mp4 " + x264 + "a.ts");
  ffmpeg(folder,
         "-ss 3.1 -i a.mp4 -itsoffset 2 -i a.mp4 -f lavfi -i sine=d=1 -map 0 -c copy edited.mp4 "
         "-map 1 -map 2 -c:v copy late.mp4");
  for (const char* name : {"a.mp4", "open.mkv", "refresh.mp4", "a.ts", "edited.mp4", "late.mp4"}) {
    SCOPED_TRACE(name);
    const std::vector<ShownFrame> all = readFrames(folder / name).frames;
    ASSERT_GT(all.size(), 380);
    FrameReader reader(folder / name, {.threads = name[0] == 'a' ? 1 : 2});
    for (const size_t number : {3, 8, 39, 200, 203, 359, 378}) {
      reader.skipTo(all[number].time - (number % 2 ? 0 : 0.01));
      EXPECT_EQ(shownFrame(reader.next().value_or(Frame())), all[number]);
      EXPECT_EQ(shownFrame(reader.next().value_or(Frame())), all[number + 1]);
    }
    reader.skipTo(1e300);
    EXPECT_FALSE(reader.next());
    EXPECT_EQ(reader.facts().damage, "");
  }
}

TEST(Frames, AJumpByTheIndexLeavesTheRestUnread) {
  const TestFolder folder;
  const std::string big = "-c:v mjpeg -q:v 1 -vf scale=384:128,noise=alls=30 ";
  ffmpeg(folder, counterInput(folder, 100, 1) + big + "a.mov " + big + "a.mkv");
  for (const char* name : {"a.mov", "a.mkv"}) {
    size_t beats = 0;  // one for each block that is read
    FrameReader reader(folder / name, {.heartbeat = [&] { ++beats; }});
    reader.skipTo(95);
    EXPECT_EQ(shownFrame(reader.next().value_or(Frame())), (ShownFrame{95, 95}));
    EXPECT_LT(beats, readFile(folder / name).size() / (128 << 10)) << name;
  }
}

TEST(Frames, EachPixelFormatKeepsItsColourAndSaysWhatItLost) {
  struct Kind {
    std::string name, options;
    int chroma_width, bits;
    bool exact, lossless;
  };
  const std::vector<Kind> kinds = {{"a.mp4", "-pix_fmt yuv420p", 17, 8, true, false},
                                   {"lossless.mp4", "-pix_fmt yuv420p -qp 0", 17, 8, true, true},
                                   {"lossless.ts", "-c:v libx264 -pix_fmt yuv444p -qp 0", 34, 8, true, true},
                                   {"444.mp4", "-pix_fmt yuv444p", 34, 8, true, false},
                                   {"deep.mkv", "-c:v ffv1 -pix_fmt yuv422p10", 17, 10, false, true},
                                   {"packed.avi", "-c:v rawvideo -pix_fmt yuyv422", 17, 8, true, true},
                                   {"nv12.avi", "-c:v rawvideo -pix_fmt nv12", 17, 8, true, true},
                                   {"rgb.mov", "-c:v png -pix_fmt rgba", 34, 8, false, true},
                                   {"jpeg.avi", "-c:v mjpeg -pix_fmt yuvj420p", 17, 8, true, false},
                                   {"grey.mkv", "-c:v ffv1 -pix_fmt gray", 0, 8, true, true}};
  const TestFolder folder;
  std::string arguments = "-f lavfi -i color=0xc04020:s=34x18:d=0.4 ";
  for (const Kind& kind : kinds) arguments.append(kind.options).append(" ").append(kind.name).append(" ");
  ffmpeg(folder, arguments + "-vf format=rgba,colorchannelmixer=aa=0.5 -frames:v 1 clear.png");
  for (const Kind& kind : kinds) {
    SCOPED_TRACE(kind.name);
    std::optional<FrameReader> reader(std::in_place, folder / kind.name, FrameOptions());
    const Frame frame = reader->next().value_or(Frame());
    EXPECT_EQ(reader->isLossless(), kind.lossless);
    reader.reset();
    EXPECT_EQ(frame.planes[1].width, kind.chroma_width);
    EXPECT_EQ(frame.traits.bits, kind.bits);
    EXPECT_EQ(frame.exact, kind.exact);
    EXPECT_FALSE(frame.traits.transparent);
    const ColourPicture picture = colourPicture(frame, {8, 4});
    EXPECT_NEAR(picture[0].pixels[0], 99, 2);
    EXPECT_NEAR(picture[1].pixels[0], kind.chroma_width ? 90 : 128, 2);
    EXPECT_NEAR(picture[2].pixels[0], kind.chroma_width ? 195 : 128, 2);
  }
  EXPECT_TRUE(FrameReader(folder / "clear.png", {}).next().value_or(Frame()).traits.transparent);
}

TEST(Frames, AFrameThatIsLostOrConcealedIsDamage) {
  const TestFolder folder;
  ffmpeg(folder,
         "-f lavfi -i testsrc2=s=160x96:d=2 -preset ultrafast -bf 2 a.mp4 -bf 2 a.avi -c:v libvpx a.ivf");
  for (const char* name : {"a.mp4", "a.avi", "a.ivf"}) EXPECT_EQ(readFrames(folder / name).facts.damage, "");
  for (const auto& [name, filter] : {std::pair{"a.mp4", "amount=if(eq(n\\,25)\\,8\\,0)"},
                                     {"a.avi", "amount=if(eq(n\\,25)\\,8\\,0)"},
                                     {"a.ivf", "amount=if(eq(n\\,25)\\,1\\,0)"}}) {
    const std::string bad = std::string("bad-") + name;
    ffmpeg(folder, std::string("-i ") + name + " -c copy -bsf:v \"noise=" + filter + "\" " + bad);
    for (const int threads : {1, 3})
      EXPECT_THAT(readFrames(folder / bad, threads).facts.damage, testing::StartsWith("damaged at")) << name;
  }
}

TEST(Frames, ThoseThatVp9DoesNotShowAreNotMissed) {
  const TestFolder folder;
  ffmpeg(folder, counterInput(folder, 5) + "-pix_fmt yuv420p -c:v libvpx-vp9 -deadline realtime a.ivf");
  constexpr size_t kFirstFrame = 44;
  constexpr char kShowFrame = 2;
  std::string bytes = readFile(folder / "a.ivf");
  bytes[kFirstFrame] ^= kShowFrame;
  writeFile(folder / "a.ivf", bytes);
  const AllFrames all = readFrames(folder / "a.ivf");
  EXPECT_EQ(all.frames.size(), 4);
  EXPECT_EQ(all.facts.damage, "");
}

}  // namespace
}  // namespace micc
