#include "libmicc/proof/inventory.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "libmicc/proof/structure.h"
#include "tests/unit/proof/additions.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

// Each is the options and the name of one output.
using Outputs = std::vector<std::string>;

std::string nameOf(const std::string& output) { return output.substr(output.rfind(' ') + 1); }

// The tests share one folder, in which "source.mp4" is a second of H.264 with B frames, and AAC.
class Inventories : public testing::Test {
 protected:
  static const TestFolder& folder() {
    static const TestFolder shared;
    return shared;
  }

  // Starting ffmpeg is most of the cost, so one run writes many files.
  static void make(const std::string& inputs, const Outputs& outputs) {
    std::string command = fmt::format("cd '{}' &&  ffmpeg -nostdin -y -v fatal {}", folder().path(), inputs);
    for (const std::string& output : outputs) command += " -threads 1 " + output;
    ASSERT_EQ(std::system(command.c_str()), 0) << command;
  }

  static void SetUpTestSuite() {
    make("-f lavfi -i testsrc2=64x48:d=1 -f lavfi -i anoisesrc=seed=1:d=1:r=44100", {"-g 10 source.mp4"});
  }

  static Inventory of(const std::string& name) { return takeInventory({folder() / name}); }
  static Accounting beside(const std::string& own, const std::string& kept = "source.mp4",
                           double offset = 0) {
    return account(of(own), of(kept), offset);
  }
  static Surplus surplus(const std::string& own, const std::string& kept = "source.mp4", double offset = 0) {
    return beside(own, kept, offset).surplus;
  }

  static const Outputs& containers() {
    static const Outputs outputs = {"-c copy a.mp4",
                                    "-c copy -movflags faststart a.mov",
                                    "-c copy a.mkv",
                                    "-c copy a.ts",
                                    "-c copy a.flv",
                                    "-c:a mp3 a.avi",
                                    "a.mpg",
                                    "a.wmv",
                                    "a.ogv",
                                    "a.gif",
                                    "-c:v vp9 -deadline realtime a.webm"};
    [[maybe_unused]] static const bool made = (make("-i source.mp4", outputs), true);
    return outputs;
  }
};

TEST_F(Inventories, RemuxesHaveTheSamePackets) {
  const Outputs remuxes = {"-c copy r.mp4",
                           "-c copy r.mov",
                           "-c copy r.mkv",
                           "-c copy r.ts",
                           "-c copy r.flv",
                           "-c copy r.3gp",
                           "-c copy -live 1 live.mkv",
                           "-c copy -movflags frag_keyframe+delay_moov pieces.mp4",
                           "-c copy -movflags dash+global_sidx+delay_moov dash.mp4",
                           "-c copy -muxrate 500k padded.ts",
                           "-c copy -flvflags add_keyframe_index indexed.flv",
                           "-c copy -bsf:v h264_metadata=aud=insert delimited.mp4"};
  make("-i source.mp4", remuxes);
  for (const std::string& remux : remuxes) {
    for (const Accounting& result :
         {beside(nameOf(remux), "source.mp4", 0.08), beside("source.mp4", nameOf(remux))}) {
      EXPECT_THAT(result.surplus, IsEmpty()) << remux;
      EXPECT_THAT(result.look, IsEmpty()) << remux;
      EXPECT_TRUE(result.same_pictures && result.same_sound) << remux;
    }
  }
  // Matroska's clock starts with the 1,024 samples that prime the sound.
  EXPECT_NEAR(beside("source.mp4", "r.mkv").offset, 0.023, 0.001);
}

TEST_F(Inventories, RecodesAndTheirRemuxesHaveNoSurplus) {
  const Outputs portable = {
      "-c:v libx265 -x265-params log-level=none:pools=none:hash=1 -preset ultrafast -c:a ac3 hevc.mp4",
      "-c:v vp9 -deadline realtime -c:a libopus vp9.webm",
      "-c:v libaom-av1 -cpu-used 8 -usage realtime -c:a flac av1.mkv",
      "-c:v mpeg4 -bf 2 -c:a mp3 mpeg4.mp4",
      "-c:v mpeg2video -bf 2 -c:a mp2 mpeg2.ts",
      "-c:v mjpeg -c:a pcm_s16le mjpeg.mov"};
  Outputs recodes = {
      "-c:v libxvid -c:a ac3 xvid.avi",
      "-c:v h264 -c:a pcm_s16le h264.avi",
      "-c:a ac3 -f dvd dvd.vob",
      "-c:a pcm_s16be -ar 48000 -f vob plain.vob",
      "-ac 2 -f vcd vcd.mpg",
      "-ac 2 -f svcd svcd.mpg",
      "-c:v h264 -c:a ac3 disc.m2ts",
      "-c:v h264 -c:a libopus opus.ts",
      "-c:a libopus opus.ogv",
      "-c:a flac flac.ogv",
      "-c:v vp8 -c:a libvorbis vp8.webm",
      "-c:a libopus opus.mp4",
      "-c:a flac -strict -2 flac.mp4",
      "-c:a mp3 mp3.mov",
      "-c:a ac3 ac3.mov",
      "-c:a eac3 eac3.ts",
      "-c:v prores -c:a pcm_s24le prores.mov",
      "-c:a alac alac.m4v",
      "-c:v ffv1 ffv1.mkv",
      "spark.flv",
      "-c:v h264 -c:a aac h264.asf",
      "-s 128x96 -c:a aac h263.3gp",
      "-x264-params nal-hrd=cbr -b:v 200k -minrate 200k -maxrate 200k -bufsize 100k -c:v h264 filled.ts",
      "smooth.ismv",
      "-timecode 00:00:00:00 coded.mov"};
  recodes.insert(recodes.end(), portable.begin(), portable.end());
  make("-i source.mp4", recodes);
  recodes.insert(recodes.end(), containers().begin(), containers().end());
  for (const std::string& recode : recodes) EXPECT_THAT(surplus(nameOf(recode)), IsEmpty()) << recode;

  const std::vector<std::pair<int, std::string>> remuxes = {{0, "ts"},  {0, "mkv"}, {1, "mp4"}, {2, "mp4"},
                                                            {3, "mkv"}, {4, "mkv"}, {5, "mkv"}, {5, "avi"}};
  std::string inputs;
  for (const std::string& recode : portable) inputs += " -i " + nameOf(recode);
  Outputs outputs;
  for (const auto& [input, type] : remuxes)
    outputs.push_back(fmt::format("-map {0} -c copy -strict -2 {0}.{1}", input, type));
  make(inputs, outputs);
  for (const auto& [input, type] : remuxes) {
    const Accounting result = beside(fmt::format("{}.{}", input, type), nameOf(portable[input]));
    EXPECT_THAT(result.surplus, IsEmpty()) << portable[input] << " as " << type;
    EXPECT_THAT(result.look, IsEmpty()) << portable[input] << " as " << type;
    EXPECT_TRUE(result.same_pictures) << portable[input] << " as " << type;
    EXPECT_TRUE(result.same_sound) << portable[input] << " as " << type;
  }
}

TEST_F(Inventories, EqualPacketsThatAreShownOtherwiseAreNotTheSame) {
  const Outputs others = {"-map 0 -c copy -metadata:s:v rotate=180 turned.mp4",
                          "-map 0 -c copy -aspect 2 wide.mkv",
                          "-map 0 -c copy -color_range pc full.mkv",
                          "-map 0 -c copy -bsf:v h264_metadata=video_full_range_flag=1 full.ts",
                          "-map 0 -c copy -bsf:v h264_metadata=crop_right=16 cropped.mp4",
                          "-map 0 -c copy -color_trc smpte2084 pq.mkv",
                          "-map 1:v -map 0:a -c copy slow.mp4",
                          "-map 0 -c copy -frames:v 20 short.mp4"};
  Outputs outputs = others;
  outputs.insert(outputs.end(), {"-map 0:v -map 2:a -c copy late.mkv", "-map 0:v -c copy mute.mp4",
                                 "-map 0 -map 0:a -c copy twice.mp4", "-map 0 -c:a copy small.mkv"});
  make("-i source.mp4 -itsscale 1.01 -i source.mp4 -itsoffset 0.02 -i source.mp4", outputs);
  for (const std::string& other : others) {
    EXPECT_FALSE(beside(nameOf(other)).same_pictures) << other;
    EXPECT_FALSE(beside("source.mp4", nameOf(other)).same_pictures) << other;
  }
  EXPECT_THAT(surplus("pq.mkv"), ElementsAre("HDR colour (PQ)"));
  EXPECT_THAT(surplus("cropped.mp4", "small.mkv"),
              ElementsAre("more picture beyond the edges that a player shows"));
  EXPECT_TRUE(beside("late.mkv").same_pictures);
  EXPECT_FALSE(beside("late.mkv").same_sound);
  EXPECT_TRUE(beside("mute.mp4").same_sound);
  EXPECT_FALSE(beside("source.mp4", "mute.mp4").same_sound);
  EXPECT_FALSE(beside("twice.mp4").same_sound);
  EXPECT_TRUE(beside("small.mkv").same_sound);
  EXPECT_FALSE(beside("small.mkv", "source.mp4", 0.5).same_sound);

  // The unit of its shape becomes a number of pixels to crop.
  std::string bytes = readFile(folder() / "wide.mkv");
  bytes.replace(bytes.find("\x54\xb2"), 2, "\x54\xaa");
  writeFile(folder() / "trimmed.mkv", bytes);
  EXPECT_THAT(surplus("trimmed.mkv", "wide.mkv"), ElementsAre("a setting that crops or turns its picture"));
  EXPECT_FALSE(beside("trimmed.mkv", "wide.mkv").same_pictures);
}

TEST_F(Inventories, WhatAnEditListHidesMustBeInTheKeptFile) {
  make("-ss 0.3 -i source.mp4 -i source.mp4",
       {"-map 0 -c copy cut.mp4", "-map 1 recode.mkv", "-map 1 -bf 0 ordered.mp4"});
  EXPECT_THAT(surplus("cut.mp4", "source.mp4", 0.3), IsEmpty());
  EXPECT_THAT(surplus("cut.mp4", "recode.mkv", 0.3), ElementsAre(kHiddenFrames, kHiddenSound));
  // The demuxer does not deliver most of these at all.
  writeFile(folder() / "ended.mp4", withShorterEdit(readFile(folder() / "source.mp4"), 0.1));
  EXPECT_THAT(surplus("ended.mp4"), IsEmpty());
  EXPECT_THAT(surplus("ended.mp4", "recode.mkv"), ElementsAre(kHiddenFrames));
  EXPECT_FALSE(beside("source.mp4", "ended.mp4").same_pictures);
  // Muxers end the edit at the start of the last frame when they do not know its duration. It is shown.
  writeFile(folder() / "ended.mp4", withShorterEdit(readFile(folder() / "ordered.mp4"), 0.96));
  EXPECT_TRUE(beside("ended.mp4", "ordered.mp4").same_pictures);
}

TEST_F(Inventories, AnEarlyStopOrSilenceIsNoAlteration) {
  make("-i source.mp4", {"-g 5 whole.mp4", "-g 5 -t 0.7 start.mp4", "-af volume=0 silent.mp4",
                         "-af volume=0 -flags:a bitexact hushed.mp4"});
  EXPECT_THAT(surplus("silent.mp4", "hushed.mp4"), IsEmpty());
  EXPECT_THAT(surplus("start.mp4", "whole.mp4"), IsEmpty());
}

TEST_F(Inventories, FurtherTracksAreKnownByContent) {
  writeFile(folder() / "one.bin", "position 48.87 2.33");
  writeFile(folder() / "two.bin", "position 48.87 2.34");
  make("-i source.mp4 -f data -i one.bin -f data -i two.bin -f lavfi -i color=red:16x16:d=0.04",
       {"-map 0 -map 1 -c copy one.ts", "-map 0:v -map 1 -c copy mute.ts", "-map 0 -map 2 -c copy two.ts",
        "-map 0 -map 0:v -c copy angles.mkv", "-map 0 -map 0:v -c copy angles.mp4",
        "-map 0 -c copy -attach one.bin -metadata:s:t mimetype=a/b attached.mkv",
        "-map 0 -map 3 -c copy -c:v:1 png -disposition:v:1 attached_pic cover.mp4",
        "-map 0 -c:v copy -c:a eac3 -ac 6 surround.mkv",
        "-map 0 -c copy -metadata:s:v stereo_mode=left_right stereo.mkv",
        "-map 0 -c:v vp9 -deadline realtime -pix_fmt yuva420p -an clear.webm", "-map 0 -c copy a.nut",
        "-map 0:v -c:v libx265 -x265-params log-level=none:pools=none:max-cll=1000,400 bright.mp4"});
  EXPECT_THAT(surplus("one.ts", "two.ts"), ElementsAre(kDataTrack));
  EXPECT_THAT(surplus("mute.ts", "one.ts"), IsEmpty());
  EXPECT_THAT(surplus("angles.mkv"), ElementsAre("a further picture track"));
  EXPECT_THAT(surplus("angles.mkv", "angles.mp4"), IsEmpty());
  EXPECT_THAT(surplus("attached.mkv"), Contains("an attached file"));
  EXPECT_THAT(surplus("cover.mp4"), ElementsAre(kCoverPicture));
  EXPECT_THAT(surplus("surround.mkv"), ElementsAre("surround sound that may include Atmos or DTS:X"));
  EXPECT_THAT(surplus("surround.mkv", "surround.mkv"), IsEmpty());
  EXPECT_THAT(surplus("stereo.mkv"), Contains(kStereoSettings));
  EXPECT_THAT(surplus("clear.webm"), ElementsAre("transparency"));
  EXPECT_THAT(surplus("bright.mp4"), ElementsAre(kHdrData));
  EXPECT_THAT(surplus("a.nut"), ElementsAre("a container whose bytes cannot be accounted for"));
  EXPECT_THAT(surplus("a.nut", "a.nut"), IsEmpty());
}

TEST_F(Inventories, SubtitlesAndChaptersAreKnownByWordsAndTime) {
  std::string inputs = "-i source.mp4";
  for (const auto& [name, start, words] : {std::tuple("plain", "100", "Hello,\nyou"),
                                           {"late", "800", "Hello, you"},
                                           {"other", "100", "Goodbye"},
                                           {"leaning", "100", "<i>Hello,</i> you"}}) {
    writeFile(folder() / (std::string(name) + ".srt"),
              fmt::format("1\n00:00:00,{} --> 00:00:00,900\n{}\n", start, words));
    inputs += fmt::format(" -i {}.srt", name);
  }
  for (const auto& [name, start] : {std::pair("Vows", 4), {"Cake", 4}, {"Vows", 9}}) {
    writeFile(
        folder() / fmt::format("{}{}", name, start),
        fmt::format(
            ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND={0}\ntitle=Start\n[CHAPTER]\nTIMEBASE=1/"
            "10\nSTART={0}\nEND=10\ntitle={1}\n",
            start, name));
    inputs += fmt::format(" -i {}{}", name, start);
  }
  Outputs outputs;
  for (const char* each : {"1 -c:s srt plain.mkv", "1 -c:s ass plain-ass.mkv", "1 -c:s webvtt plain-vtt.mkv",
                           "1 -c:s mov_text plain.mp4", "2 -c:s srt late.mkv", "3 -c:s srt other.mkv",
                           "4 -c:s srt leaning.mkv", "4 -c:s mov_text leaning.mp4"})
    outputs.push_back(std::string("-c copy -map_chapters -1 -map 0 -map ") + each);
  for (const char* each : {"5 vows.mkv", "5 vows.mp4", "6 cake.mkv", "7 later.mkv"})
    outputs.push_back(std::string("-c copy -map 0 -map_chapters ") + each);
  make(inputs, outputs);
  for (const char* name : {"plain.mkv", "plain-ass.mkv", "plain-vtt.mkv", "plain.mp4"}) {
    EXPECT_THAT(surplus(name, "leaning.mkv"), IsEmpty()) << name;
    for (const char* kept : {"source.mp4", "late.mkv", "other.mkv"})
      EXPECT_THAT(surplus(name, kept), ElementsAre("subtitles")) << name;
  }
  EXPECT_THAT(surplus("plain.mkv", "late.mkv", 0.7), ElementsAre("subtitles"))
      << "equal pictures overrule an offset";
  EXPECT_THAT(surplus("leaning.mkv", "plain.mkv"), ElementsAre("styles or positions for its subtitles"));
  EXPECT_THAT(surplus("leaning.mp4", "leaning.mkv"), IsEmpty());
  EXPECT_THAT(surplus("vows.mp4", "vows.mkv"), IsEmpty());
  EXPECT_THAT(surplus("vows.mkv", "vows.mp4"), IsEmpty());
  for (const char* kept : {"source.mp4", "cake.mkv", "later.mkv"})
    EXPECT_THAT(surplus("vows.mp4", kept), ElementsAre("chapters")) << kept;
}

TEST_F(Inventories, TagsCountUnlessAMuxerWroteThem) {
  Outputs outputs = {"-metadata title=Wedding titled.ogv", "-metadata title=Wedding titled.wmv",
                     "-metadata title=Wedding titled.avi", "-c copy -timecode 10:20:30:04 timed.mov"};
  for (const char* each :
       {" title=Wedding titled.mkv", " title=Wedding titled.mp4", " title=Wedding titled.mov",
        " title=Wedding titled.3gp", " title=Wedding titled.flv", " title=Wedding titled.ts",
        " title=Party party.mkv", " creation_time=2015-06-01T10:00:00.5Z early.mkv",
        " creation_time=2024-01-01T00:00:00Z late.mp4", " creation_time=1970-01-01T00:00:00Z unset.flv",
        " location=+48.87891+002.33761/ placed.mkv", " location=+48.87891+002.33761/ here.mp4",
        " location=+48.8789+003.3376/ there.mp4", ":s:a language=fre french.mkv",
        ":s:a language=fra french.ts", ":s:v language=eng english.mp4",
        ":s:a handler_name=Commentary named.mp4"})
    outputs.push_back(std::string("-c copy -metadata") + each);
  make("-i source.mp4", outputs);
  for (const std::string type : {"mp4", "mov", "3gp", "flv", "ts", "ogv", "wmv", "avi"}) {
    EXPECT_THAT(surplus("titled." + type, "party.mkv"), ElementsAre(testing::EndsWith(": Wedding)"))) << type;
    EXPECT_THAT(surplus("titled." + type, "titled.mkv"), IsEmpty()) << type;
  }
  EXPECT_THAT(surplus("titled.mkv"), ElementsAre("a tag (title: Wedding)"));
  EXPECT_THAT(surplus("timed.mov"), ElementsAre("a tag (timecode: 10:20:30:04)"));
  EXPECT_THAT(surplus("early.mkv"), ElementsAre("a recording date"));
  EXPECT_THAT(surplus("early.mkv", "late.mp4"), ElementsAre("an earlier recording date"));
  EXPECT_THAT(surplus("late.mp4", "early.mkv"), IsEmpty());
  EXPECT_THAT(surplus("unset.flv"), IsEmpty());
  EXPECT_THAT(surplus("placed.mkv", "here.mp4"), IsEmpty());
  EXPECT_THAT(surplus("here.mp4", "placed.mkv"), IsEmpty());
  EXPECT_THAT(surplus("placed.mkv", "there.mp4"), ElementsAre("the place where it was recorded"));
  EXPECT_THAT(surplus("french.mkv"), ElementsAre("a tag (spoken language: fra)"));
  EXPECT_THAT(surplus("french.mkv", "french.ts"), IsEmpty());
  EXPECT_THAT(surplus("english.mp4"), IsEmpty());
  EXPECT_THAT(surplus("named.mp4"), ElementsAre("a tag (handler_name: Commentary)"));
}

TEST_F(Inventories, TagsAreKnownByNameAndLanguagesByTrack) {
  writeFile(folder() / "one.srt", "1\n00:00:00,100 --> 00:00:00,900\nHallo\n");
  writeFile(folder() / "two.srt", "1\n00:00:00,100 --> 00:00:00,900\nSalut\n");
  const auto spoken = [](const char* first, const char* second, const char* name) {
    return fmt::format("-map 0 -map 1:a -c copy -metadata:s:a:0 language={} -metadata:s:a:1 language={} {}",
                       first, second, name);
  };
  const auto written = [](const char* first, const char* second, const char* name) {
    return fmt::format(
        "-map 0 -map 2 -map 3 -c copy -metadata:s:s:0 language={} -metadata:s:s:1 language={} {}", first,
        second, name);
  };
  make("-f lavfi -i anoisesrc=seed=2:d=1:r=44100", {"dub.m4a"});
  make("-i source.mp4 -i dub.m4a -i one.srt -i two.srt",
       {"-map 0 -c copy -metadata track=3 -metadata disc=1 third.mkv",
        "-map 0 -c copy -metadata track=3 -metadata disc=1 third.mp4",
        "-map 0 -c copy -metadata track=1 -metadata disc=3 first.mkv", spoken("ger", "fre", "right.mkv"),
        spoken("deu", "fra", "right.mp4"), spoken("fre", "ger", "swapped.mkv"),
        "-map 0:v -map 1:a -c copy -metadata:s:a language=fre dub.mkv", written("ger", "fre", "read.mkv"),
        written("fre", "ger", "misread.mkv"),
        "-map 0 -c copy -metadata album=Alps -metadata:s:a language=ger alps.mkv",
        "-map 0 -metadata album=Alps alps.avi", "-map 0 -metadata:s:a language=ger alps.wmv"});
  for (const char* name : {"alps.avi", "alps.wmv"}) EXPECT_THAT(surplus(name, "alps.mkv"), IsEmpty()) << name;
  EXPECT_THAT(surplus("third.mkv", "first.mkv"), testing::SizeIs(2));
  EXPECT_THAT(surplus("third.mp4", "third.mkv"), IsEmpty());
  EXPECT_THAT(surplus("third.mkv", "third.mp4"), IsEmpty());
  EXPECT_THAT(surplus("right.mp4", "right.mkv"), IsEmpty());
  EXPECT_THAT(surplus("dub.mkv", "right.mkv"), IsEmpty());
  EXPECT_THAT(surplus("right.mkv", "swapped.mkv"),
              ElementsAre("a tag (spoken language: deu)", "a tag (spoken language: fra)"));
  const std::pair<int, int> dub_in_second[] = {{1, 2}};
  EXPECT_THAT(labelsBeyond(of("dub.mkv"), of("right.mkv"), dub_in_second), IsEmpty());
  EXPECT_THAT(labelsBeyond(of("dub.mkv"), of("swapped.mkv"), dub_in_second),
              ElementsAre("a tag (spoken language: fra)"));
  EXPECT_THAT(surplus("read.mkv", "misread.mkv"), ElementsAre("the language of its subtitles"));
}

TEST_F(Inventories, StatedColoursAndFieldsAreNamed) {
  make("-i source.mp4", {"-c copy -bsf:v h264_metadata=matrix_coefficients=1 bt709.ts",
                         "-c copy -bsf:v h264_metadata=matrix_coefficients=6 bt601.ts",
                         "-vf setfield=tff -c:v ffv1 -field_order tt fields.mkv",
                         "-c:v ffv1 -field_order progressive whole.mkv"});
  for (const char* kept : {"source.mp4", "bt601.ts"})
    EXPECT_THAT(beside("bt709.ts", kept).look, ElementsAre("its own description of its colours")) << kept;
  EXPECT_THAT(beside("source.mp4", "bt709.ts").look, IsEmpty());
  EXPECT_THAT(beside("fields.mkv", "whole.mkv").look, ElementsAre("its order of fields"));
  EXPECT_THAT(beside("whole.mkv", "fields.mkv").look, ElementsAre("a mark that it is not interlaced"));
}

TEST_F(Inventories, AnythingAddedIsSurplus) {
  std::mt19937 random(1);
  for (const std::string& output : containers()) {
    const std::string name = nameOf(output);
    const std::string plain = readFile(folder() / name);
    const Inventory kept = of(name);
    // The formats in which there are the most places.
    for (int cases = output.starts_with("-c") ? 200 : 20; cases > 0; --cases) {
      const Addition added = addSomething(plain, random);
      writeFile(folder() / "added", added.bytes);
      const Inventory own = of("added");
      const Accounting result = account(own, kept, 0);
      ASSERT_THAT(result.surplus, Not(IsEmpty())) << added.what << " in " << name;
      // Damage would be too easy a way to pass.
      if (!added.what.starts_with("a trailer") && !added.what.starts_with("bytes after a frame")) {
        ASSERT_THAT(result.surplus, Not(Contains(kDamagedPart))) << added.what << " in " << name;
        ASSERT_TRUE(result.same_pictures && result.same_sound) << added.what << " in " << name;
      }
      ASSERT_THAT(account(own, own, 0).surplus, IsEmpty()) << added.what << " in " << name;
    }
  }
}

TEST_F(Inventories, AFileThatIsCutShortHasSurplus) {
  std::mt19937 random(2);
  for (const std::string& output : containers()) {
    const std::string name = nameOf(output);
    const std::string whole = readFile(folder() / name);
    writeFile(folder() / "cut", whole.substr(0, (whole.size() * 2 / 3 + random() % 100) | 1));
    if (name == "a.mp4") {
      EXPECT_THROW(of("cut"), FileError);  // its index came last
    } else {
      EXPECT_THAT(surplus("cut", name), Contains(kDamagedPart)) << name;
    }
  }
}

TEST_F(Inventories, WalkersComeThroughAnyCorruption) {
  const char* const formats[] = {"mov",  "mov", "matroska", "mpegts", "flv",     "avi",
                                 "mpeg", "asf", "ogg",      "gif",    "matroska"};
  std::mt19937 random(3);
  for (size_t i = 0; i < containers().size(); ++i) {
    const std::string whole = readFile(folder() / nameOf(containers()[i]));
    for (int round = 0; round < 200; ++round) {
      std::string bytes = whole.substr(0, round % 4 == 0 ? 1 + random() % whole.size() : whole.size());
      // Headers are at either end.
      for (int changes = 0; changes < 8; ++changes) {
        const size_t at = random() % std::min<size_t>(bytes.size(), 2000);
        bytes[random() % 2 ? at : bytes.size() - 1 - at] =
            static_cast<char>(random() % 2 ? random() : -(random() % 2));
      }
      Items items;
      uint64_t samples = 0;
      const ByteRanges none;
      StructureWalk walk{bytes, items, 0, none,
                         [&](int64_t, ByteCursor sample) { samples += sample.size(); }};
      ASSERT_TRUE(walkStructure(formats[i], walk));
      ASSERT_LE(samples + walk.payload, bytes.size()) << formats[i];
      if (round % 20 != 0) continue;
      writeFile(folder() / "corrupt", bytes);
      try {
        const Inventory own = of("corrupt");
        ASSERT_THAT(account(own, own, 0).surplus, IsEmpty()) << formats[i];
      } catch (const FileError& error) {
        ASSERT_EQ(error.path(), folder() / "corrupt");
      }
    }
  }
}

TEST(Items, StayBoundedAndStillTellTheLastOneApart) {
  const auto many = [](uint64_t last) {
    Items items;
    for (uint64_t i = 0; i < 100'000; ++i)
      items.addHash(kFrameData, i == 99'999 ? last : i, static_cast<double>(i));
    return items;
  };
  const Items own = many(1);
  EXPECT_LT(own.size(), 70'000U);
  EXPECT_THAT(own.beyond(own, 0), IsEmpty());
  EXPECT_THAT(own.beyond(many(2), 0), ElementsAre(kFrameData));
}

TEST(Items, TheDateOfAnUnsetClockStandsInForNoOther) {
  const auto dated = [](const std::string& day) {
    Items items;
    items.addNamedTag("creation_time", day + "T00:03:00Z");
    return items;
  };
  for (const char* unset : {"2000-01-01", "2000-05-17", "2015-01-01", "2015-12-31"}) {
    EXPECT_THAT(dated("2019-07-14").beyond(dated(unset), 0), ElementsAre("another recording date")) << unset;
    EXPECT_THAT(dated(unset).beyond(dated(unset), 0), IsEmpty()) << unset;
  }
  EXPECT_THAT(dated("2019-07-14").beyond(dated("2015-06-01"), 0), IsEmpty());
}

TEST(Items, AnExcerptMayBeginWithinAChapter) {
  Items film, excerpt;
  film.addChapter("Vows", 10);
  excerpt.addChapter("Vows", 0);
  EXPECT_THAT(excerpt.beyond(film, 15), IsEmpty());
  EXPECT_THAT(excerpt.beyond(film, 5), ElementsAre("chapters"));
}

TEST(RealInventories, CopiesFromTheWebHaveNoSurplusBesideEachOther) {
  const std::string folder = dataFolder("copies");
  if (folder.empty()) GTEST_SKIP() << "no real footage";
  for (const std::string animal : {"/cat", "/dog"}) {
    std::vector<Inventory> copies;
    for (const char* ending : {".1.mp4", ".2.mp4", ".3.webm"})
      copies.push_back(takeInventory({folder + animal + ending}));
    for (size_t i = 0; i < copies.size(); ++i) {
      const Accounting result = account(copies[i], copies[(i + 1) % 3], 0);
      EXPECT_THAT(result.surplus, IsEmpty()) << animal << i;
      EXPECT_FALSE(result.same_pictures);
    }
  }
}

TEST(RealInventories, CamerasAndBroadcastsHaveTheirsNamed) {
  const std::string folder = dataFolder("formats");
  if (folder.empty()) GTEST_SKIP() << "no real footage";
  const auto all = [&](const std::string& name) {
    return account(takeInventory({folder + "/" + name}), {}, 0).surplus;
  };
  EXPECT_THAT(all("sintel-captions.ts"), ElementsAre("closed captions"));
  EXPECT_THAT(all("fixture-raw.mts"), ElementsAre("a camcorder's date and settings"));
  EXPECT_THAT(all("dolbyVision-hdr.MOV"),
              testing::IsSupersetOf(
                  {"Dolby Vision", "HDR colour (HLG)", "a data track", "a tag (model: iPhone 14 Pro)"}));
}

}  // namespace
}  // namespace micc
