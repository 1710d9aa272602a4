#include "libmicc/proof/proof.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "proto/proof.pb.h"
#include "tests/unit/proof/additions.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Proofs : public testing::Test {
 protected:
  // Each output is its options and then its name.
  void make(const std::string& inputs, const std::vector<std::string>& outputs) const {
    std::string arguments = inputs;
    for (const std::string& output : outputs) arguments += " -threads 1 " + output;
    ffmpeg(folder, arguments);
  }

  // A square that crosses a fixed picture.
  void crossing(const std::string& name, const std::string& x, int y) const {
    make(fmt::format("-lavfi 'testsrc2=160x90:d=0.04,loop=-1:1[a];color=white:24x24[b];[a][b]overlay={}:{}'",
                     x, y),
         {"-t 3 -preset ultrafast " + name});
  }

  // Two seconds that move everywhere, with fine and coarse detail.
  void original(const std::string& name = "original.mp4") const {
    make("-lavfi 'mandelbrot=320x180:maxiter=80:end_pts=40:r=25,eq=contrast=0.6'",
         {"-t 2 -pix_fmt yuv420p -preset veryfast -crf 14 " + name});
  }

  Comparison compare(const std::string& own, const std::string& kept = "original.mp4",
                     double offset = 0) const {
    proto::ProofJob job;
    job.set_kept(folder / kept);
    job.set_threads(1);
    proto::ProofJob::Copy& copy = *job.add_copies();
    copy.set_path(folder / own);
    copy.set_offset(offset);
    copy.set_kept_width(1);
    copy.set_kept_height(1);
    copy.set_bit_share(bit_share);
    return fromProto(runProof(job, [](const std::string&) {}).comparisons(0));
  }

  TestFolder folder;
  double bit_share = 0.5;  // what the headers are taken to say
};

TEST_F(Proofs, ARecodeGoesForItsParentWhateverItsHeadersSay) {
  original();
  make("-i original.mp4",
       {"-preset veryfast -crf 24 rough.mp4", "-s 160x90 -preset veryfast small.mp4",
        "-s 480x270 -preset veryfast -crf 24 upscaled.mp4", "-r 60 -preset veryfast -crf 26 padded.mp4",
        "-vf framestep=2 -preset veryfast choppy.mp4", "-c:v mpeg4 -q:v 6 mpeg4.avi"});
  for (const char* name :
       {"rough.mp4", "small.mp4", "upscaled.mp4", "padded.mp4", "choppy.mp4", "mpeg4.avi"}) {
    const Comparison down = compare(name);
    EXPECT_THAT(down.own, IsEmpty()) << name;
    EXPECT_TRUE(down.losesNothing() && down.lead < 0) << name;
    const Comparison up = compare("original.mp4", name);
    EXPECT_TRUE(!up.losesNothing() && up.lead > 0) << name;
  }
}

TEST_F(Proofs, FiltersAndGrainDoNotMakeAParent) {
  original();
  const std::string rich = " -preset veryfast -crf 10 ";
  make("-i original.mp4",
       {"-vf unsharp" + rich + "sharpened.mp4", "-vf unsharp=3:3:0.3" + rich + "slightly.mp4",
        "-vf noise=c0s=6:c0f=t" + rich + "noisy.mp4", "-vf eq=contrast=1.02" + rich + "contrast.mp4",
        "-vf scale=640:360:flags=lanczos" + rich + "enlarged.mp4", "-preset fast -tune grain grain.mp4"});
  for (const char* name : {"sharpened.mp4", "slightly.mp4", "noisy.mp4", "contrast.mp4", "enlarged.mp4"})
    EXPECT_FALSE(compare("original.mp4", name).losesNothing()) << name;
  EXPECT_GT(compare("original.mp4", "enlarged.mp4").lead, 0);
  bit_share = 2;
  EXPECT_FALSE(compare("original.mp4", "grain.mp4").losesNothing());
}

TEST_F(Proofs, EveryFrameCountsButRepeatsOfASlideDoNot) {
  make("-lavfi 'mandelbrot=320x180:maxiter=80:end_pts=4:r=1,eq=contrast=0.6'",
       {"-t 4 -pix_fmt yuv420p -crf 14 slides.mp4"});
  make("-i slides.mp4", {"-r 25 -preset veryfast -crf 30 repeated.mp4"});
  const Comparison repeated = compare("repeated.mp4", "slides.mp4");
  EXPECT_EQ(repeated.frames, FrameMatch::kFound) << testing::PrintToString(repeated.own);

  make("-f lavfi -i 'mandelbrot=320x180:maxiter=80:end_pts=4000,eq=contrast=0.6,format=yuv420p'",
       {"-t 1 -preset veryfast whole.mp4",
        "-t 1 -preset veryfast -crf 10 -vf select=n-12 -fps_mode vfr dropped.mp4"});
  EXPECT_FALSE(compare("whole.mp4", "dropped.mp4").losesNothing());
}

TEST_F(Proofs, LesserSoundShowsThatASofterPictureIsTheCopy) {
  original("mute.mp4");
  make("-i mute.mp4 -f lavfi -i anoisesrc=c=pink:seed=1:d=2,tremolo", {"-c:v copy -b:a 192k original.mp4"});
  const std::string soft = "-vf gblur=0.45 -preset veryfast -crf 16 ";
  make("-i original.mp4",
       {soft + "-c:a copy same.mp4", soft + "-b:a 48k lesser.mp4", soft + "-af volume=0 silent.mp4"});
  EXPECT_THAT(compare("same.mp4").own, ElementsAre("a picture that may be no worse"));
  EXPECT_THAT(compare("silent.mp4").own, ElementsAre("a picture that may be no worse"));
  EXPECT_THAT(compare("lesser.mp4").own, IsEmpty());
}

TEST_F(Proofs, AnOffsetIsMendedToTheFrame) {
  original();
  make("-i original.mp4", {"-ss 0.8 -t 1 -preset veryfast part.mp4"});
  const Comparison found = compare("part.mp4", "original.mp4", 0.1);
  EXPECT_TRUE(found.losesNothing());
  EXPECT_NEAR(found.offset, 0.8, 0.02);
  EXPECT_FALSE(compare("original.mp4", "part.mp4", -0.8).losesNothing());
}

TEST_F(Proofs, AnotherMomentOfOneViewDiffers) {
  crossing("kept.mp4", "45*t", 10);
  crossing("later.mp4", "135-45*t", 55);
  crossing("empty.mp4", "-50", 10);
  make("-i kept.mp4", {"-vf eq=contrast=0.4 pale.mp4"});
  EXPECT_EQ(compare("later.mp4", "kept.mp4").frames, FrameMatch::kDifferent);
  EXPECT_EQ(compare("kept.mp4", "empty.mp4").frames, FrameMatch::kDifferent);
  EXPECT_EQ(compare("pale.mp4", "kept.mp4").frames, FrameMatch::kDifferent);
}

TEST_F(Proofs, AFaintMarkInEitherFileKeepsBoth) {
  original();
  const std::string text = "-preset veryfast -vf drawtext=text=MARK:fontsize=20:x=20:y=20:";
  make("-i original.mp4", {text + "fontcolor=white@0.06 tinted.mp4",
                           text + "fontcolor=white@0.12:shadowcolor=black@0.12:shadowx=2 embossed.mp4",
                           text + "fontcolor=white@0.2:enable='between(n\\,20\\,31)' brief.mp4"});
  for (const char* name : {"tinted.mp4", "embossed.mp4", "brief.mp4"}) {
    EXPECT_EQ(compare(name).frames, FrameMatch::kDifferent) << name;
    EXPECT_EQ(compare("original.mp4", name).frames, FrameMatch::kDifferent) << name;
  }
}

TEST_F(Proofs, PixelsMayHoldNoMoreThanTheKeptOnes) {
  make("-lavfi testsrc2=160x90:d=0.2,gblur=3", {"-pix_fmt yuv420p original.mp4"});
  make("-i original.mp4",
       {"-c:v ffv1 unpacked.mkv", "-c:v ffv1 -pix_fmt yuv420p10le deep.mkv",
        "-c:v ffv1 -pix_fmt yuv420p10le -color_trc smpte2084 hdr.mkv", "-c:v ffv1 -pix_fmt yuv444p full.mkv",
        "-c:v ffv1 -vf format=yuva420p,lutyuv=a=128 clear.mkv"});
  EXPECT_TRUE(compare("unpacked.mkv").losesNothing());
  EXPECT_THAT(compare("original.mp4", "unpacked.mkv").own,
              ElementsAre("the coding that the other was unpacked from"));
  EXPECT_THAT(compare("deep.mkv").own, Contains("a greater bit depth"));
  EXPECT_THAT(compare("hdr.mkv", "deep.mkv").own, Contains("HDR or a wider gamut"));
  EXPECT_THAT(compare("full.mkv").own, Contains("finer colour"));
  EXPECT_THAT(compare("clear.mkv").own, Contains("transparency"));
}

TEST_F(Proofs, OnlyOneLastFrameThatCarriesTheShotOnMayBeMissing) {
  original("whole.mp4");
  const std::string one = "-frames 41 -preset veryfast ";
  const std::string last = "enable=eq(n\\,40)' ";
  make("-i whole.mp4", {"-frames 40 -crf 8 -preset veryfast original.mp4", one + "one.mp4",
                        "-frames 43 -preset veryfast three.mp4", one + "-vf 'hflip=" + last + "card.mp4",
                        one + "-vf 'drawtext=text=4711:x=220:y=70:fontcolor=white:" + last + "note.mp4"});
  EXPECT_THAT(compare("one.mp4").own, IsEmpty());
  EXPECT_THAT(compare("three.mp4").own, ElementsAre(StartsWith("further frames")));
  EXPECT_THAT(compare("note.mp4").own, ElementsAre(StartsWith("further frames")));
  EXPECT_THAT(compare("card.mp4").own, ElementsAre(StartsWith("further frames")));
}

TEST_F(Proofs, EqualPacketsAreNotDecoded) {
  original();
  std::string bytes = readFile(folder / "original.mp4");
  // A decoder would find this damage.
  bytes.replace(bytes.size() / 2, 40, std::string(40, '\x55'));
  writeFile(folder / "original.mp4", bytes);
  make("-v fatal -i original.mp4", {"-c copy remux.mkv"});
  EXPECT_EQ(compare("remux.mkv").frames, FrameMatch::kEqual);
}

// Options that make a lesser recode of 96x64 pixels and 12 frames with stereo sound, and add one thing to it.
class SignalAdditions {
 public:
  static constexpr std::string_view kRecode = "-c:v h264 -preset ultrafast -crf 24 -c:a mp2 -b:a 64k";

  explicit SignalAdditions(std::mt19937& random) : random_(random) {}

  std::string patch() {
    const int x = 2 * between(0, (96 - 12) / 2);
    const int y = 2 * between(0, (64 - 12) / 2);
    const int first = between(0, 11);
    const int last = between(0, 1) ? first : between(first, 11);
    const int step = between(48, 120);
    return fmt::format(
        "-vf \"split[a][b];[b]crop=12:12:{0}:{1},lutyuv=y='val+if(gt(val,127),-{4},{4})'[b];"
        "[a][b]overlay={0}:{1}:enable='between(t*25+0.5,{2},{3}+1)'\"",
        x, y, first, last, step);
  }

  std::string frame() {
    const int place = between(0, 11);
    const std::array<std::string_view, 4> looks = {"hflip=", "vflip=", "negate=", "drawbox=t=fill:c=navy:"};
    const int shown = place + between(0, 1);
    return fmt::format("-vf \"loop=1:1:{},setpts=N/25/TB,{}enable='eq(n,{})'\"", place + 1,
                       looks.at(between(0, 3)), shown);
  }

  std::string sound() {
    const int channel = between(0, 1);
    const int start = between(0, 25);
    const int pitch = between(100, 3000);
    const int loudness = between(5, 30);
    const std::string tone =
        fmt::format("+{}/100*sin(2*PI*{}*t)*between(100*t,{},{}+20)", loudness, pitch, start, start);
    return fmt::format("-af \"aeval='val(0){}|val(1){}'\"", channel == 0 ? tone : "",
                       channel == 1 ? tone : "");
  }

 private:
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  std::mt19937& random_;
};

TEST_F(Proofs, AnythingAddedToARedundantCopyKeepsIt) {
#ifdef __SANITIZE_ADDRESS__
  constexpr int kCasesOfEachKind = 50;
#else
  constexpr int kCasesOfEachKind = 250;
#endif
  constexpr int kCasesInRun = 50;
  make(
      "-lavfi "
      "'mandelbrot=96x64:maxiter=80:end_pts=40,eq=contrast=0.6;anoisesrc=c=pink:a=0.3:seed=1:r=16000[l];"
      "anoisesrc=c=pink:a=0.3:seed=2:r=16000[r];[l][r]amerge'",
      {"-t 0.48 -pix_fmt yuv420p -crf 12 -c:a flac original.mkv"});
  const auto isKept = [&](const std::string& name) { return !compare(name, "original.mkv").losesNothing(); };
  const std::vector<std::string> plain = {"plain.mkv", "plain.mp4", "plain.ts"};
  for (const std::string& name : plain) {
    make("-i original.mkv", {fmt::format("{} {}", SignalAdditions::kRecode, name)});
    ASSERT_THAT(compare(name, "original.mkv").own, IsEmpty()) << name;
  }

  std::mt19937 random(1);
  int refused = 0;
  for (int number = 0; number < kCasesOfEachKind;) {
    const Addition added = addSomething(readFile(folder / plain[number % plain.size()]), random);
    // Only equal packets show bytes within the coded data that a decoder passes over, as the manual says.
    if (added.what.starts_with("bytes after a frame")) continue;
    ++number;
    writeFile(folder / "added", added.bytes);
    // A decoder may refuse the file, which keeps it too.
    const std::string refusal = errorOf([&] { EXPECT_TRUE(isKept("added")) << added.what; });
    refused += !refusal.empty();
  }
  EXPECT_LT(refused, kCasesOfEachKind / 10);
  SignalAdditions additions(random);
  for (const auto kind : {&SignalAdditions::patch, &SignalAdditions::frame, &SignalAdditions::sound}) {
    for (int done = 0; done < kCasesOfEachKind; done += kCasesInRun) {
      std::vector<std::string> outputs;
      outputs.reserve(kCasesInRun);
      for (int i = 0; i < kCasesInRun; ++i)
        outputs.push_back(fmt::format("{} {} {}.mkv", (additions.*kind)(), SignalAdditions::kRecode, i));
      make("-filter_threads 1 -i original.mkv", outputs);
      for (int i = 0; i < kCasesInRun; ++i) EXPECT_TRUE(isKept(fmt::format("{}.mkv", i))) << outputs[i];
    }
  }
}

}  // namespace
}  // namespace micc
