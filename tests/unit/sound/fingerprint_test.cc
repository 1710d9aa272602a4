#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "libmicc/index/index_builder.h"
#include "libmicc/index/merge.h"
#include "libmicc/sound/fingerprint_stream.h"
#include "tests/unit/sound/tunes.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

std::string allChunks(const CodedVideo& file) {
  std::string bytes;
  for (size_t number = 0; number < file.sound.chunks.size(); ++number) bytes += file.sound.chunks.at(number);
  return bytes;
}

TEST(Fingerprint, SilenceHumAndSteadyNoiseHaveNoPeaks) {
  Samples hum(size_t{8} * kSpectrumRate);
  for (size_t at = 0; at < hum.size(); ++at) hum[at] = static_cast<float>(at % 160) / 400;
  for (const Samples& samples : {Samples(hum.size()), hum, whiteNoise(1, 8, 0.1F), Samples(hum.size(), NAN)})
    EXPECT_FALSE(heardFile({blockOf({samples})}).entry.sound.isUsable());
  EXPECT_TRUE(heardFile({blockOf({tune({.seconds = 3})})}).entry.sound.isUsable());
}

TEST(Fingerprint, ChannelsInOppositePhaseDoNotCancel) {
  const Samples left = tune({.seconds = 3});
  Samples right = left;
  for (float& sample : right) sample = -sample;
  const CodedVideo opposed = heardFile({blockOf({left, right})});
  EXPECT_TRUE(opposed.entry.sound.isUsable());
  EXPECT_EQ(allChunks(opposed), allChunks(heardFile({blockOf({left, left})})));
}

TEST(Fingerprint, DoesNotDependOnTheBlocks) {
  const Samples samples = tune({.seconds = 6, .rate = 11025});
  std::mt19937 random(1);
  std::vector<SoundBlock> blocks;
  for (auto begin = samples.begin(), end = begin; begin != samples.end(); begin = end) {
    end += std::min<ptrdiff_t>(1 + random() % 3000, samples.end() - begin);
    blocks.push_back(blockOf({{begin, end}}, static_cast<double>(begin - samples.begin()) / 11025, 11025));
  }
  EXPECT_EQ(allChunks(heardFile(blocks)), allChunks(heardFile({blockOf({samples}, 0, 11025)})));
}

TEST(Fingerprint, ALongGapStartsAPassageAndAShortOneIsFilled) {
  const Samples part = tune({.seconds = 2});
  const SoundOutline outline =
      heardFile({blockOf({part}, 1), blockOf({part}, 4), blockOf({part}, 7200)}).entry.sound;
  ASSERT_EQ(outline.passages.size(), 2);
  EXPECT_DOUBLE_EQ(outline.passages[0].start, 1);
  EXPECT_DOUBLE_EQ(outline.passages[0].duration, 5);
  EXPECT_DOUBLE_EQ(outline.passages[1].start, 7200);
  EXPECT_EQ(heardFile({blockOf({part}, 1e9)}).entry.sound.damage,
            "its sound goes on past the limit of 240 hours");
}

TEST(Fingerprint, PeaksSurviveCodingAndAnyOtherBytesAreRefusedOrInRange) {
  std::mt19937 random(2);
  for (int round = 0; round < 100; ++round) {
    std::vector<SlicePeaks> slices(1 + random() % kSlicesPerChunk);
    for (SlicePeaks& peaks : slices) {
      for (size_t left = random() % (kPeaksPerSlice + 1); left > 0; --left)
        peaks.push_back({static_cast<uint16_t>(random() % kSliceFrames),
                         static_cast<uint16_t>(kLowestPeakBin + random() % 400)});
    }
    std::string chunk = encodePeaks(slices);
    EXPECT_EQ(decodePeaks(chunk), slices);
    chunk[random() % chunk.size()] = static_cast<char>(random());
    for (const SlicePeaks& peaks : decodePeaks(chunk).value_or(std::vector<SlicePeaks>())) {
      for (const SoundPeak peak : peaks) ASSERT_LT(peak.bin, kPeakBinsEnd);
    }
  }
}

TEST(FingerprintStream, GivesBackWhatWasWrittenAndRefusesDamage) {
  const TestFolder folder;
  const CodedVideo heard = heardFile({blockOf({tune({.seconds = 2})}, -0.5)});
  Output output(folder / "x");
  RecordWriter writer(output, proto::KIND_FINGERPRINTS, proto::FingerprintSettings());
  writeFingerprint({"a\xff.mp3", heard.entry.facts, {heard.entry.sound, heard.sound}},
                   [&](const Message& record) { writer.write(record); });
  writer.finish();
  output.commit();
  expectAllDamageRefused(folder / "x", [&](const std::string& path) {
    RecordReader reader(path, proto::KIND_FINGERPRINTS);
    const FingerprintedFile file = readFingerprint(reader).value();
    EXPECT_FALSE(readFingerprint(reader));
    EXPECT_EQ(file.path, "a\xff.mp3");
    EXPECT_EQ(file.sound.outline, heard.entry.sound);
    EXPECT_EQ(file.sound.records.chunks.at(0), allChunks(heard));
  });
}

TEST(SoundInIndex, AMergeThatDropsAndAddsSoundGivesWhatABuilderWould) {
  const TestFolder folder;
  const auto build = [&](const std::string& name, const std::vector<CodedVideo>& files, size_t memory) {
    Output output(folder / name);
    IndexBuilder builder(output, {}, memory);
    for (const CodedVideo& file : files) builder.add(file);
    builder.finish();
    output.commit();
    return Index::open(folder / name).at(0);
  };
  std::vector<CodedVideo> files;
  for (unsigned seed = 1; seed <= 4; ++seed)
    files.push_back(heardFile({blockOf({tune({.seed = seed, .seconds = 3})})}));
  CodedVideo unheard = files[2];
  unheard.entry.sound = {};
  const Index first = build("first", {files[0], CodedVideo(), files[1]}, 10'000);
  const Index second = build("second", {unheard, files[3]}, 1 << 20);
  EXPECT_EQ(first.unheardVideos(), std::vector<uint32_t>());
  EXPECT_EQ(second.unheardVideos(), std::vector<uint32_t>{0});

  HeldSounds added;
  added.add(0, files[2].entry.sound, files[2].sound.chunks);
  Output output(folder / "merged");
  mergeIndexes({{first, {true, false, false}}, {second, {}, &added}}, output);
  output.commit();
  const Index direct = build("direct", {CodedVideo(), files[1], files[2], files[3]}, 1 << 20);
  direct.check();
  EXPECT_GT(direct.ofSound().postingCount(), 500);
  EXPECT_TRUE(readFile(folder / "merged") == readFile(folder / "direct"));
}

}  // namespace
}  // namespace micc
