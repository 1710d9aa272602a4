#include "libmicc/proof/packet_sifter.h"

#include <gmock/gmock.h>

namespace micc {
namespace {

using namespace std::string_literals;

struct SiftedPacket {
  uint64_t hash;
  Items items;
  bool extended;

  Surplus all() const { return items.beyond({}, 0); }
};

SiftedPacket sifted(const std::string& codec, const std::string& packet) {
  TrackDescription track;
  track.codec = codec;
  Items items;
  PacketSifter sifter(track, items);
  const uint64_t hash = sifter.sift(packet, 1);
  return {hash, items, sifter.mayBeExtended()};
}

TEST(PacketSifter, NamesWhatTravelsBesideAFrame) {
  const std::string start = "\0\0\1"s;
  const std::map<std::string, std::string> frames = {{"h264", start + "\x65slice"},
                                                     {"hevc", start + "\x26\1slice"},
                                                     {"mpeg2video", start + "\1slice"},
                                                     {"mpeg4", start + "\xb6slice"},
                                                     {"av1", "\x32\5slice"}};
  const std::string captions = "GA94\3\x41\xff\xfcHi\xff";
  // A codec, what is added, and its phrase if it has one.
  const std::vector<std::array<std::string, 3>> cases = {
      {"h264", start + "\x74other view", std::string(kFurtherLayer)},
      {"h264", start + "\x0c\xff\xff\x80", ""},
      {"h264", start + "\x0c\xffhidden\x80", std::string(kFrameData)},
      {"h264", start + "\6\4\x0e\xb5\0\x31"s + captions + "\x80", "closed captions"},
      {"h264", start + "\6\x2d\2ab\x80", std::string(kStereoSettings)},
      {"hevc", start + "\x02\x09other view", std::string(kFurtherLayer)},
      {"hevc", start + "\x7c\1mapping", std::string(kDolbyVision)},
      {"hevc", start + "\x4e\1\4\4\xb5\0\x3c\1\x80"s, std::string(kHdrData)},
      {"hevc", start + "\x46\1\x10", ""},
      {"mpeg2video", start + "\xb2" + captions, "closed captions"},
      {"mpeg2video", start + "\xb2GA94\3\x41\xff\xfc\x80\x80\xff", ""},
      {"mpeg4", start + "\xb2XviD0069", ""},
      {"mpeg4", start + "\xb2my diary", std::string(kFrameData)},
      {"av1", "\x12\0"s, ""},
      {"av1", "\x2a\6\1\3\xe8\1\x90\x80", std::string(kHdrData)},
      {"av1", "\x2a\4\6own", std::string(kFrameData)},
      {"av1", "\x7a\7hidden\x80", std::string(kFrameData)}};
  for (const auto& [codec, added, phrase] : cases) {
    const SiftedPacket packet = sifted(codec, frames.at(codec) + added);
    EXPECT_EQ(packet.all(), phrase.empty() ? Surplus() : Surplus{phrase}) << codec << " " << added;
    EXPECT_EQ(packet.hash, sifted(codec, frames.at(codec)).hash) << codec << " " << added;
    EXPECT_NE(packet.hash, sifted(codec, frames.at(codec).substr(0, 6) + "X").hash) << codec;
  }
}

TEST(PacketSifter, FindsLightLevelsInAnotherCodec) {
  const SiftedPacket av1 = sifted("av1", "\x2a\6\1\3\xe8\1\x90\x80");
  EXPECT_THAT(av1.items.beyond(sifted("hevc", "\0\0\1\x4e\1\x90\4\3\xe8\1\x90\x80"s).items, 0),
              testing::IsEmpty());
}

TEST(PacketSifter, DoubtsSoundWithAnExtension) {
  const std::string core = "\x7f\xfe\x80\1sound";
  EXPECT_FALSE(sifted("dts", core).extended);
  EXPECT_TRUE(sifted("dts", core + "\x64\x58\x20\x25more").extended);
}

}  // namespace
}  // namespace micc
