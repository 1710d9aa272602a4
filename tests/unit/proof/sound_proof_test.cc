#include "libmicc/proof/sound_proof.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numbers>
#include <random>

#include "libmicc/proof/sound_lineage.h"
#include "libmicc/video/resampler.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

constexpr int kTestRate = 8000;
using TestWave = std::vector<float>;

// Noise that falls with pitch, as most sound does, and swells a few times a second.
TestWave murmur(double seconds, unsigned seed, float level = 0.1F) {
  std::minstd_rand random(seed * 7919 + 1);
  TestWave wave(static_cast<size_t>(seconds * kTestRate));
  float low = 0;
  for (size_t i = 0; i < wave.size(); ++i) {
    low = 0.7F * low + static_cast<float>(random()) / std::minstd_rand::max() - 0.5F;
    wave[i] = 2.5F * level * low * (1 + 0.4F * std::sin(0.002F * static_cast<float>(i)));
  }
  return wave;
}

TestWave tone(double seconds, double hertz, float level) {
  TestWave wave(static_cast<size_t>(seconds * kTestRate));
  for (size_t i = 0; i < wave.size(); ++i)
    wave[i] = level * static_cast<float>(std::sqrt(2) * std::sin(2 * std::numbers::pi * hertz *
                                                                 static_cast<double>(i) / kTestRate));
  return wave;
}

void mixInto(TestWave& wave, const TestWave& added, double time = 0, float gain = 1) {
  float* to = wave.data() + static_cast<size_t>(time * kTestRate);
  const float* end = wave.data() + wave.size();
  for (const float* from = added.data(); from < added.data() + added.size() && to < end; ++from)
    *to++ += gain * *from;
}

struct TestTrack {
  std::vector<TestWave> channels;
  double start = 0;
  int bits = 0;
  double bits_per_sample = 16;
  int rate = kTestRate;
};

// As by a coder that leaves noise 26 dB down, and spends the bits that this usually takes.
TestTrack recoded(TestTrack track, unsigned seed = 1000) {
  for (TestWave& wave : track.channels)
    mixInto(wave, murmur(static_cast<double>(wave.size()) / kTestRate, seed++), 0, 0.05F);
  track.bits = 0;
  track.bits_per_sample = 6.8;
  return track;
}

// Blocks of 0.1 s, in order of time unless the tracks are to come one after the other.
SoundSource sourceOf(const std::vector<TestTrack>& tracks, double offset = 0, bool interleaved = true) {
  const auto blocks = std::make_shared<std::multimap<double, SoundBlock>>();
  for (int number = 0; number < std::ssize(tracks); ++number) {
    const TestTrack& track = tracks[number];
    const int64_t length = std::ssize(track.channels[0]);
    for (int64_t first = 0; first < length; first += track.rate / 10) {
      const int64_t end = std::min(length, first + track.rate / 10);
      SoundBlock block = {
          number, track.start + static_cast<double>(first) / track.rate, track.rate, track.bits, "", {}};
      for (const TestWave& wave : track.channels)
        block.channels.emplace_back(wave.data() + first, wave.data() + end);
      block.bytes = std::llround(track.bits_per_sample *
                                 static_cast<double>((end - first) * track.channels.size()) / 8);
      blocks->emplace(interleaved ? block.time : number, std::move(block));
    }
  }
  return {.next = [blocks](double) -> std::optional<SoundBlock> {
            if (blocks->empty()) return std::nullopt;
            return std::move(blocks->extract(blocks->begin()).mapped());
          },
          .offset = offset};
}

SoundFinding soundBeside(const std::vector<TestTrack>& own, const std::vector<TestTrack>& kept,
                         double offset = 0) {
  return compareSound(sourceOf(kept), {sourceOf(own, offset)})[0];
}

TEST(SoundProof, ARandomSoundInAnyChannelOfEitherFileIsFound) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<std::pair<TestTrack, TestTrack>> hosts;
  for (const auto& [channels, seconds] : {std::pair(1, 6.5), {2, 2.0}, {6, 1.0}}) {
    TestTrack parent;
    for (int channel = 0; channel < channels; ++channel) parent.channels.push_back(murmur(seconds, channel));
    hosts.emplace_back(parent, recoded(parent));
    ASSERT_THAT(soundBeside({hosts.back().second}, {parent}).own, IsEmpty());
  }
  const char* asked = std::getenv("MICC_TRIALS");
  for (int trial = 0; trial < (asked ? std::atoi(asked) : 60); ++trial) {
    auto [kept, own] = hosts[trial % hosts.size()];
    TestWave& wave = (random() % 2 ? own : kept).channels[random() % own.channels.size()];
    const double whole = static_cast<double>(wave.size()) / kTestRate;
    const double seconds = 0.15 * std::pow(whole / 0.15, between(0, 1));
    const double time = trial % 5 == 0 ? whole - seconds : between(0, whole - seconds);
    // A tone of up to 18 dB below the sound, or noise of up to 4 dB. Only tones may last throughout.
    const double hertz = random() % 3 > 0 || seconds > whole / 6 ? between(40, 3200) : 0;
    const auto level = static_cast<float>(0.1 * std::pow(10, -between(0, hertz > 0 ? 18 : 4) / 20));
    mixInto(wave, hertz > 0 ? tone(seconds, hertz, level) : murmur(seconds, 100 + trial, level), time);
    const SoundFinding finding = soundBeside({own}, {kept});
    EXPECT_TRUE(!finding.own.empty() && !finding.only_lineage)
        << "trial " << trial << ": " << hertz << " Hz at " << level << " for " << seconds << " s from "
        << time;
  }
}

TEST(SoundProof, SaysWhenOtherSoundIsHeard) {
  const TestTrack parent = {{murmur(9, 1)}};
  TestTrack humming = recoded(parent);
  TestTrack beeping = humming;
  mixInto(beeping.channels[0], tone(0.2, 900, 0.01F), 7.3);
  EXPECT_THAT(soundBeside({beeping}, {parent}).own, ElementsAre("other sound at 0:07"));
  mixInto(humming.channels[0], tone(9, 300, 0.005F));
  EXPECT_THAT(soundBeside({humming}, {parent}).own, ElementsAre("other sound at 0:00"));
  EXPECT_THAT(soundBeside({{{murmur(9, 2)}}}, {parent}).own, ElementsAre("other sound at 0:00"));
  TestTrack broken = parent;
  broken.channels[0][4000] = NAN;
  EXPECT_THAT(soundBeside({broken}, {parent}).own, Contains(StartsWith("other sound")));
}

TEST(SoundProof, NoiseThatStartsAfterAPauseIsNoOtherSound) {
  TestTrack parent = {{murmur(3, 1, 0.001F)}};
  TestTrack copy = parent;
  const TestTrack loud = {{murmur(2, 2)}};
  mixInto(parent.channels[0], loud.channels[0], 1);
  mixInto(copy.channels[0], recoded(loud).channels[0], 1);
  EXPECT_THAT(soundBeside({copy}, {parent}).own, testing::Not(Contains(StartsWith("other sound"))));
}

TEST(SoundProof, EqualSamplesAreNoBetter) {
  const TestTrack lossy = {{murmur(4, 1)}};
  TestTrack lossless = {{lossy.channels[0], lossy.channels[0]}, 0.02, 16};
  const SoundFinding finding = soundBeside({lossless}, {lossy});
  EXPECT_THAT(finding.own, IsEmpty());
  EXPECT_THAT(finding.kept, IsEmpty());
  EXPECT_EQ(finding.lead, 0);
  mixInto(lossless.channels[1], tone(0.1, 1000, 0.003F), 3.8);
  EXPECT_THAT(soundBeside({lossless}, {lossy}).own, Contains("lossless sound"));
  TestTrack marked = lossy;
  mixInto(marked.channels[0], tone(0.1, 1000, 0.003F), 3.8);
  EXPECT_THAT(soundBeside({marked}, {lossy}).own, ElementsAre("other sound at 0:03"));
}

TEST(SoundProof, LosslessSoundGoesOnlyForLosslessSoundAsFine) {
  const TestTrack master = {{murmur(2, 1), murmur(2, 2)}, 0, 24};
  TestTrack mono = {{TestWave(master.channels[0].size())}, 0, 16};
  for (const TestWave& wave : master.channels) mixInto(mono.channels[0], wave, 0, 0.3F);
  EXPECT_THAT(soundBeside({mono}, {master}).own, IsEmpty());
  EXPECT_EQ(soundBeside({mono}, {master}).lead, -1);
  EXPECT_THAT(soundBeside({master}, {mono}).own, Contains("more sound channels"));
  EXPECT_EQ(soundBeside({master}, {mono}).lead, 1);
  TestTrack coarse = {master.channels, 0, 16};
  for (TestWave& wave : coarse.channels) {
    for (float& sample : wave) sample = std::round(sample * 0x1p15F) / 0x1p15F;
  }
  EXPECT_THAT(soundBeside({coarse}, {master}).own, IsEmpty());
  EXPECT_THAT(soundBeside({master}, {coarse}).own, ElementsAre("finer lossless sound"));
  EXPECT_THAT(soundBeside({master}, {recoded(master)}).own, ElementsAre("lossless sound"));
}

TEST(SoundProof, LosslessSoundMayDifferOnlyByItsOwnRounding) {
  const auto rounded = [](TestTrack track, float gain) {
    for (float& sample : track.channels[0]) sample = std::round(gain * sample * 0x1p15F) / 0x1p15F;
    track.bits = 16;
    return track;
  };
  const TestTrack master = rounded({{murmur(2, 1)}}, 1);
  for (const float gain : {0.7F, 0.03F}) {
    const TestTrack soft = rounded(master, gain);
    EXPECT_THAT(soundBeside({soft}, {master}).own, IsEmpty()) << gain;
    EXPECT_THAT(soundBeside({master}, {soft}).own, ElementsAre("finer lossless sound")) << gain;
    EXPECT_EQ(soundBeside({master}, {soft}).lead, 1) << gain;
  }
  // As after a very good coder.
  TestTrack decoded = master;
  mixInto(decoded.channels[0], murmur(2, 2), 0, 0.001F);
  EXPECT_THAT(soundBeside({master}, {rounded(decoded, 1)}).own,
              ElementsAre("lossless sound that may be the better"));
}

TEST(SoundProof, MoreChannelsDoNotShowWhichCameFirst) {
  const TestTrack parent = {{murmur(2, 1), murmur(2, 2)}};
  const TestTrack stereo = recoded(parent);
  EXPECT_TRUE(soundBeside({stereo}, {parent}).recoded);
  // Further channels that are new, and that only repeat the first.
  for (const TestWave& further : {murmur(2, 3), parent.channels[0]}) {
    TestTrack surround = parent;
    surround.channels.resize(6, further);
    const SoundFinding finding = soundBeside({stereo}, {surround});
    EXPECT_THAT(finding.own, ElementsAre("sound that may be the better"));
    EXPECT_TRUE(finding.only_lineage);
    EXPECT_FALSE(finding.recoded);
  }
}

TEST(SoundProof, BandwidthCountsAndTheSampleRateDoesNot) {
  const TestTrack narrow = {{murmur(2, 1)}, 0, 0, 6.8};
  TestTrack wide = {{Resampler(kTestRate, 2 * kTestRate)(narrow.channels[0])}, 0, 0, 16, 2 * kTestRate};
  EXPECT_TRUE(soundBeside({wide}, {narrow}).only_lineage);
  EXPECT_EQ(soundBeside({wide}, {narrow}).lead, 0);
  // At twice the rate, this is 6 kHz.
  mixInto(wide.channels[0], tone(4, 3000, 0.003F));
  EXPECT_THAT(soundBeside({wide}, {narrow}).own, ElementsAre("sound of more bandwidth"));
  EXPECT_EQ(soundBeside({wide}, {narrow}).lead, 1);
}

TEST(SoundProof, LeftAndRightMustBeAsFarApart) {
  const TestWave middle = murmur(2, 1);
  const TestWave side = murmur(2, 2);
  const auto stereo = [&](float width) {
    TestTrack track = {{middle, middle}};
    mixInto(track.channels[0], side, 0, width);
    mixInto(track.channels[1], side, 0, -width);
    return track;
  };
  EXPECT_THAT(soundBeside({recoded(stereo(0.15F))}, {stereo(0.15F)}).own, IsEmpty());
  for (const float width : {0.0F, -0.15F})
    EXPECT_THAT(soundBeside({recoded(stereo(0.15F))}, {stereo(width)}).own,
                ElementsAre("other sound on the left and right"));
}

TEST(SoundProof, AnExcerptIsInItsPlaceAndEndsInTime) {
  const TestTrack whole = {{murmur(12, 1)}};
  const auto part = [&](int from, int to) {
    return recoded(
        {{{whole.channels[0].begin() + from * kTestRate, whole.channels[0].begin() + to * kTestRate}}});
  };
  TestTrack longer = part(10, 12);
  longer.channels[0].resize(longer.channels[0].size() + kTestRate / 5);
  const TestTrack padded = longer;
  mixInto(longer.channels[0], murmur(0.2, 2), 2);
  const std::vector<SoundFinding> findings = compareSound(
      sourceOf({whole}), {sourceOf({part(1, 3)}, 1.1), sourceOf({part(5, 7)}, 4.92), sourceOf({padded}, 10),
                          sourceOf({part(5, 7)}, 5.2), sourceOf({longer}, 10)});
  for (int copy = 0; copy < 3; ++copy) EXPECT_THAT(findings[copy].own, IsEmpty()) << copy;
  EXPECT_THAT(findings[3].own, ElementsAre("its sound shifted against the picture"));
  EXPECT_THAT(findings[4].own, ElementsAre("other sound at 0:12"));
}

TEST(SoundProof, EachTrackNeedsACounterpartOfItsOwn) {
  const TestTrack first = {{murmur(5, 1)}};
  // They start alike, as the languages of a film do.
  TestTrack second = first;
  mixInto(second.channels[0], murmur(1, 2), 4);
  const TestTrack silent = {{TestWave(first.channels[0].size())}};
  const TestTrack late = {{murmur(1, 3)}, 20};
  EXPECT_THAT(soundBeside({recoded(second), first, late}, {first, late, second}).own, IsEmpty());
  EXPECT_THAT(soundBeside({recoded(second)}, {first, second}).counterparts, ElementsAre(std::pair(0, 1)));
  EXPECT_THAT(soundBeside({second}, {first, second}).kept, ElementsAre("a further sound track"));
  EXPECT_THAT(soundBeside({silent}, {first}).own, IsEmpty());
  EXPECT_THAT(soundBeside({}, {first}).kept, ElementsAre("sound"));
  EXPECT_THAT(soundBeside({silent}, {}).own, ElementsAre("sound"));
  EXPECT_THAT(soundBeside({first}, {silent}).own, Contains(StartsWith("other sound")));
  for (const TestTrack& further : {first, silent, late})
    EXPECT_THAT(soundBeside({first, further}, {first}).own, ElementsAre("a further sound track"));
  EXPECT_THAT(soundBeside({first, first}, {first, second}).own, ElementsAre(StartsWith("other sound")));
}

TEST(SoundProof, WhatCannotBeFollowedOrDecodedIsKept) {
  const std::vector<TestTrack> tracks = {{{murmur(12, 1)}}, {{murmur(1, 2)}}};
  EXPECT_THAT(compareSound(sourceOf(tracks), {sourceOf(tracks, 0, false)})[0].own,
              ElementsAre("sound that cannot be followed in time"));
  SoundSource damaged = sourceOf({});
  damaged.decodable = [] { return false; };
  EXPECT_THAT(compareSound(sourceOf({}), {damaged})[0].own, ElementsAre("a sound track that cannot be read"));
}

TEST(SoundLineage, TheChildIsTheOneWhoseBitsAccountForTheResidue) {
  const auto lineage = [](double shared, double own, double kept) {
    return lineageOf({shared * 1e3, shared * 1e3, 0.01, 1, own * 1e3, kept * 1e3});
  };
  EXPECT_EQ(lineage(40, 64, 128), SoundLineage::kOwnChild);
  EXPECT_EQ(lineage(40, 128, 64), SoundLineage::kOwnParent);
  EXPECT_EQ(lineage(170, 256, 128), SoundLineage::kOwnChild);
  EXPECT_EQ(lineage(170, 128, 256), SoundLineage::kOwnParent);
  EXPECT_EQ(lineage(80, 128, 128), SoundLineage::kEither);
  EXPECT_EQ(lineage(90, 128, INFINITY), SoundLineage::kOwnChild);
  EXPECT_EQ(lineage(70, 128, INFINITY), SoundLineage::kEither);
  EXPECT_EQ(lineage(20, 128, INFINITY), SoundLineage::kUnknown);
}

TEST(SoundLineage, AParentDoesNotGoForARecodeThatIsNearlyExact) {
  for (const double residue : {2e-5, 1e-6})
    EXPECT_EQ(lineageOf({89e3, 89e3, residue, 1, 136e3, 97e3}), SoundLineage::kEither);
}

TEST(SoundProof, RealRecodesAreLesserAndTheirParentIsKept) {
  const TestFolder folder;
  const std::vector<std::pair<std::string, std::string>> recodes = {
      {"mono.m4a", "-ac 1 -ar 22050 -b:a 32k"},
      {"softer.opus", "-b:a 48k -af volume=0.5"},
      {"a.mp3", "-b:a 64k"},
      {"a.ac3", "-b:a 96k"},
      {"a.ogg", "-q:a 0"}};
  std::string outputs;
  std::vector<ProofInput> copies;
  for (const auto& [name, options] : recodes) {
    outputs += fmt::format(" {} {}", options, name);
    copies.push_back({folder / name});
  }
  ffmpeg(folder,
         "-lavfi "
         "'anoisesrc=c=brown:seed=1:d=2,tremolo=3:0.9[a];anoisesrc=c=pink:seed=2:a=0.3:d=2[b];[a][b]amerge' "
         "-b:a 256k parent.m4a");
  ffmpeg(folder, "-i parent.m4a" + outputs);
  ffmpeg(folder, "-i a.ogg puffed.flac");
  const std::vector<ProofInput> parent = {{folder / "parent.m4a"}};
  const std::vector<SoundFinding> findings = compareSound(parent[0], copies);
  for (size_t i = 0; i < copies.size(); ++i) {
    SCOPED_TRACE(copies[i].path);
    EXPECT_THAT(findings[i].own, IsEmpty());
    EXPECT_EQ(findings[i].lead, -1);
    EXPECT_EQ(compareSound(copies[i], parent)[0].lead, 1);
  }
  const SoundFinding beside_flac = compareSound({folder / "puffed.flac"}, parent)[0];
  EXPECT_FALSE(beside_flac.own.empty() || beside_flac.only_lineage);
}

}  // namespace
}  // namespace micc
