// Whether two files have the same packets, and which tracks and settings one has beyond the other.
#include "libmicc/proof/inventory.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/unit/proof/additions.h"
#include "tests/unit/proof/inventories.h"

namespace micc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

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
