#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <random>

#include "libmicc/video/read_keyframes.h"
#include "tests/unit/video/clips.h"

// Stands in for the C library's pread, to play a disk that fails from this offset on.
static std::atomic<off_t> failing_offset = -1;

extern "C" ssize_t pread(int fd, void* buffer, size_t size, off_t offset) {
  if (failing_offset < 0 || offset + static_cast<off_t>(size) <= failing_offset)
    return syscall(SYS_pread64, fd, buffer, size, offset);
  errno = EIO;
  return offset < failing_offset ? syscall(SYS_pread64, fd, buffer, failing_offset - offset, offset) : -1;
}

namespace micc {
namespace {

using testing::HasSubstr;

std::string notVideoCause(const std::string& path) {
  try {
    readVideo(path);
  } catch (const NotVideoError& error) {
    return error.cause();
  } catch (const FileError& error) {
    return "broken: " + error.cause();
  }
  return "read";
}

class Damage : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = std::make_unique<TestFolder>();
    const std::string x264 = "-preset veryfast -g 25 ";
    ffmpeg(*folder, "-f lavfi -i testsrc2=s=66x50:d=6 " + x264 + "-movflags faststart a.mp4 " + x264 +
                        "a.mkv " + x264 + "a.ts " + x264 +
                        "a.flv a.avi a.wmv -frames:v 1 a.jpg -frames:v 1 a.png");
  }
  static void TearDownTestSuite() { folder.reset(); }

  static std::string fileOf(std::string_view bytes) {
    writeFile(*folder / "changed", bytes);
    return *folder / "changed";
  }

  static inline std::unique_ptr<TestFolder> folder;
  static constexpr std::array kVideos = {"a.mp4", "a.mkv", "a.ts", "a.flv", "a.avi", "a.wmv"};
};

TEST_F(Damage, AHalfCopiedFileGivesWhatItHolds) {
  for (const char* name : kVideos) {
    SCOPED_TRACE(name);
    const std::string bytes = readFile(*folder / name);
    EXPECT_EQ(readVideo(*folder / name).facts.damage, "");
    const Reading reading = readVideo(fileOf(bytes.substr(0, bytes.size() / 2 + 1)));
    EXPECT_THAT(reading.facts.damage, HasSubstr("cut short"));
    EXPECT_NEAR(reading.facts.duration, 2.5, 1);
    EXPECT_GE(reading.frames.size(), 2);
  }
}

TEST_F(Damage, AnUnfinishedDownloadEndsWhereItsZerosBegin) {
  for (const char* name : {"a.mp4", "a.mkv", "a.avi"}) {
    std::string bytes = readFile(*folder / name);
    std::fill(bytes.begin() + bytes.size() / 2, bytes.end(), '\0');
    const VideoFacts facts = readVideo(fileOf(bytes)).facts;
    EXPECT_NE(facts.damage, "") << name;
    EXPECT_NEAR(facts.duration, 2.5, 1) << name;
    EXPECT_NEAR(facts.declared_duration, 6, 0.01) << name;
  }
}

TEST_F(Damage, AHalfCopiedImageIsNotTakenForWhole) {
  for (const char* name : {"a.jpg", "a.png"}) {
    const std::string bytes = readFile(*folder / name);
    std::string damage;
    const std::string error =
        errorOf([&] { damage = readVideo(fileOf(bytes.substr(0, bytes.size() / 2))).facts.damage; });
    EXPECT_NE(error + damage, "") << name;
  }
}

TEST_F(Damage, RandomChangesGiveRisingTimesOrAFileError) {
  std::mt19937 random(1);
  int readable = 0;
  for (int round = 0; round < 120; ++round) {
    std::string bytes = readFile(*folder / kVideos[round % kVideos.size()]);
    for (int i = 0; i < 8; ++i) bytes[random() % (i < 2 ? 2000 : bytes.size())] = static_cast<char>(random());
    Reading reading;
    try {
      reading = readVideo(fileOf(bytes));
    } catch (const FileError&) {
      continue;
    }
    ++readable;
    ASSERT_FALSE(reading.frames.empty());
    EXPECT_GE(reading.frames[0].time, 0);
    EXPECT_LE(reading.frames.back().time, reading.facts.duration) << round;
    for (size_t i = 1; i < reading.frames.size(); ++i)
      EXPECT_GT(reading.frames[i].time, reading.frames[i - 1].time);
  }
  EXPECT_GT(readable, 60);
}

TEST_F(Damage, OtherKindsOfFileAreToldFromBrokenVideos) {
  ffmpeg(*folder,
         "-f lavfi -i sine=d=0.2 -i a.jpg -map 0 -map 1 -c:v copy -disposition:v attached_pic song.mp4");
  EXPECT_EQ(notVideoCause(*folder / "song.mp4"), "not a video: it has only sound");
  EXPECT_EQ(notVideoCause(fileOf("export const answer = 42;\n")), "not a video: it is text");
  EXPECT_EQ(notVideoCause(fileOf("ffconcat version 1.0\nfile a.mp4\n")), "not a video: it is a playlist");
  EXPECT_EQ(notVideoCause(fileOf("#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\na.ts\n#EXT-X-ENDLIST\n")),
            "not a video: it is a playlist");
  ASSERT_EQ(mkfifo((*folder / "pipe.mp4").c_str(), 0600), 0);
  EXPECT_EQ(notVideoCause(*folder / "pipe.mp4"), "not a regular file");

  EXPECT_EQ(notVideoCause(fileOf("")), "broken: the file is empty");
  EXPECT_EQ(notVideoCause(fileOf(std::string(5000, '\0'))), "broken: not in any known video format");
  for (const char* name : kVideos) {
    EXPECT_THAT(notVideoCause(fileOf(readFile(*folder / name).substr(0, 300))), HasSubstr("broken")) << name;
  }
}

TEST_F(Damage, OnlyFaultsOfTheSystemHaveACode) {
  const auto code = [](const std::string& path) {
    try {
      readVideo(path);
    } catch (const FileError& error) {
      return error.systemCode();
    }
    return -1;
  };
  EXPECT_EQ(code(*folder / "absent.mp4"), ENOENT);
  EXPECT_EQ(code(fileOf("")), 0);
  for (const char* name : kVideos) {
    const off_t size = readFile(*folder / name).size();
    for (const off_t offset : {off_t{0}, off_t{100}, size / 2}) {
      failing_offset = offset;
      EXPECT_EQ(code(*folder / name), EIO) << name << " " << offset;
    }
    failing_offset = -1;
  }
}

TEST_F(Damage, InputPastALimitIsRefused) {
  EXPECT_THAT(errorOf([] { readVideo(fileOf("YUV4MPEG2 W9000 H9000 F25:1 Cmono\nFRAME\nxx")); }),
              HasSubstr("the limit is 67 million pixels"));
  for (const char* side : {"16000", "60000"}) {
    EXPECT_THAT(errorOf([&] { readVideo(fileOf(std::string("P5\n") + side + " " + side + "\n255\nxx")); }),
                HasSubstr("the limit is 250 million pixels"));
  }
  ffmpeg(*folder, "-f lavfi -i color=s=16x16:r=1/36000 -frames:v 26 -c:v mjpeg long.mkv");
  EXPECT_THAT(errorOf([] { readVideo(*folder / "long.mkv"); }), HasSubstr("the limit is 240 hours"));
}

TEST_F(Damage, ThinningReducesAndDropsTheFramesThatItNames) {
  using Use = Thinning::Use;
  std::map<double, Use> uses;
  const auto use = [&](double time) {
    return uses[time] = std::array{Use::kWhole, Use::kNone, Use::kReduced}[uses.size() % 3];
  };
  std::vector<Keyframe> frames;
  readKeyframes(*folder / "a.mp4", {.interval = 0.2},
                [&](const Keyframe& frame) { return [&, frame](const auto&) { frames.push_back(frame); }; },
                {}, {use, 100});
  std::erase_if(uses, [](const auto& one) { return one.second == Use::kNone; });
  ASSERT_GT(uses.size(), 10);
  ASSERT_EQ(frames.size(), uses.size());
  for (auto frame = frames.begin(); const auto& [time, wanted] : uses) {
    EXPECT_NEAR(frame->time, time, 1e-5);
    EXPECT_EQ(frame->reduced, wanted == Use::kReduced);
    EXPECT_EQ(frame->picture.pixels.size() < 120, frame->reduced);
    ++frame;
  }
}

TEST_F(Damage, TheHeartBeatsWhileFramesAreDecoded) {
  std::atomic<int> beats = 0;
  readKeyframes(
      *folder / "a.mp4", {.interval = 0.001}, [](const Keyframe&) { return [](const auto&) {}; },
      [&] { ++beats; });
  EXPECT_GE(beats, 150);
}

}  // namespace
}  // namespace micc
