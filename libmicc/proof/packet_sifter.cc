#include "libmicc/proof/packet_sifter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "libmicc/proof/photo_bytes.h"
#include "libmicc/video/nal_units.h"

namespace micc {
namespace {

constexpr unsigned kWholeSettings = ~0U;
constexpr unsigned kCodecAndFormat = ~1U;
// These say in each packet how it is coded, so containers need not, and differ in what they do say.
constexpr const char* kSelfDescribing[] = {"h264",  "hevc",   "av1",     "vp[89]", "mpeg[12]video",
                                           "mpeg4", "aac",    "mp[123]", "ac3",    "eac3",
                                           "dts",   "truehd", "h263",    "flv1"};
// Dolby Digital Plus carries Atmos only beside this many channels.
constexpr int kAtmosChannels = 6;

// A number in Exp-Golomb code, of those that name a parameter set.
unsigned setNumber(std::string_view unit, size_t at) {
  uint32_t bits = 0;
  for (size_t i = at; i < at + 4; ++i)
    bits = bits << 8 | (i < unit.size() ? static_cast<uint8_t>(unit[i]) : 0);
  return bits >> (31 - 2 * std::min(std::countl_zero(bits), 8));
}

bool isFiller(std::string_view payload) { return payload.find_first_not_of('\xff') + 1 >= payload.size(); }

// A frame of FLAC ends with its CRC, so that of the whole frame is 0.
bool isFlacFrame(std::string_view packet) {
  static constexpr auto kTable = [] {
    std::array<uint16_t, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
      unsigned rest = byte << 8;
      for (int bit = 0; bit < 8; ++bit) rest = rest << 1 ^ (rest & 0x8000 ? 0x8005 : 0);
      table[byte] = static_cast<uint16_t>(rest);
    }
    return table;
  }();
  uint16_t rest = 0;
  for (const uint8_t byte : packet) rest = static_cast<uint16_t>(rest << 8 ^ kTable[rest >> 8 ^ byte]);
  return rest == 0;
}

uint64_t leb128(ByteCursor& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 56; shift += 7)
    value |= uint64_t{(byte = bytes.byte()) & 0x7f} << shift;
  return value;
}

}  // namespace

PacketSifter::PacketSifter(const TrackDescription& track, Items& items)
    : items_(items),
      codec_(track.codec),
      extended_(codec_ == "truehd" || (codec_ == "eac3" && track.channels >= kAtmosChannels)) {
  addSetting(kCodecAndFormat, matchesAny(codec_, kSelfDescribing) ? codec_ : codec_ + track.format);
  setSettings(track.settings);
}

void PacketSifter::addSetting(unsigned id, ByteCursor bytes) {
  const uint64_t hash = bytes.hash(id);
  settings_sum_ += hash - std::exchange(settings_[id], hash);
}

void PacketSifter::setSettings(std::string_view settings) {
  constexpr size_t kAv1RecordHead = 4;
  constexpr unsigned kLastPlainAacType = 4;
  if (settings.empty()) return;
  try {
    if (codec_ == "h264" || codec_ == "hevc") {
      length_bytes_ = lengthBytes(settings, codec_ == "h264");
      length_bytes_ > 0 ? readUnitRecord(settings) : siftUnits(settings);
    } else if (codec_ == "mpeg4") {
      siftUnits(settings);
    } else if (codec_ == "av1") {
      siftAv1(ByteCursor(settings).skip(settings[0] & 0x80 ? kAv1RecordHead : 0));
    } else if (codec_ == "aac") {
      // The first two bytes are all that an ADTS header can say.
      const unsigned head = ByteCursor(settings).bigEndian(2);
      addSetting(kWholeSettings,
                 head >> 11 <= kLastPlainAacType && head & 0x78 ? settings.substr(0, 2) : settings);
    } else if (!matchesAny(codec_, kSelfDescribing) && !codec_.starts_with("pcm_")) {
      addSetting(kWholeSettings, settings);
    }
  } catch (const MalformedBytes&) {
    items_.add(kExtraData, settings);
  }
}

// avcC and hvcC, in ISO/IEC 14496-15.
void PacketSifter::readUnitRecord(ByteCursor record) {
  const bool h264 = codec_ == "h264";
  const auto readUnits = [&](uint64_t count) {
    while (count-- > 0) {
      const std::string unit = record.take(record.bigEndian(2)).text();
      for (const std::string_view each : unitsBetweenStartCodes(unit)) h264 ? siftH264(each) : siftHevc(each);
    }
  };
  if (h264) {
    readUnits(record.skip(5).byte() & 31);
    readUnits(record.byte());
    record.takeUpTo(4);  // the chroma format and the depths again
  } else {
    for (unsigned lists = record.skip(22).byte(); lists > 0; --lists) readUnits(record.skip(1).bigEndian(2));
  }
  items_.addUnlessBlank(record);
}

uint64_t PacketSifter::sift(std::string_view packet, double time) {
  if (packet.empty()) return 0;
  coded_ = 0;
  time_ = time;
  try {
    if (codec_ == "h264" || codec_ == "hevc" || codec_.starts_with("mpeg")) {
      siftUnits(packet);
    } else if (codec_ == "av1") {
      siftAv1(packet);
    } else if (codec_ == "aac") {
      siftAac(packet);
    } else {
      addCoded(packet);
      if (codec_ == "flac" && !isFlacFrame(packet)) addExtra(packet);
      if (codec_ == "mjpeg") siftJpeg(packet, items_);
      if (codec_ == "png") siftPng(packet, items_);
      if (codec_ == "dts") extended_ |= packet.find("\x64\x58\x20\x25") != std::string_view::npos;
    }
  } catch (const MalformedBytes&) {
    addCoded(packet);
    addExtra(packet);
  }
  return coded_ ? coded_ + settings_sum_ : 0;
}

void PacketSifter::siftUnits(std::string_view packet) {
  const auto siftAll = [&](std::string_view bytes) {
    for (const std::string_view unit : unitsBetweenStartCodes(bytes))
      codec_ == "h264" ? siftH264(unit) : codec_ == "hevc" ? siftHevc(unit) : siftMpeg(unit);
  };
  if (length_bytes_ == 0) return siftAll(packet);
  const char* end = packet.data();
  for (const std::string_view unit : unitsAfterLengths(packet, length_bytes_)) {
    siftAll(unit);
    end = unit.data() + unit.size();
  }
  if (!ByteCursor(packet.substr(end - packet.data())).isBlank()) throw MalformedBytes();
}

// H.264 table 7-1.
void PacketSifter::siftH264(std::string_view unit) {
  const unsigned type = unit[0] & 0x9f;
  // A prefix only says which layer the next slice is in.
  if ((type >= 1 && type <= 5) || (type == 14 && unit.size() <= 5)) return addCoded(unit);
  if (type == 6) return siftMessages(unit.substr(1));
  if (type == 7 || type == 8) return addSetting(type << 16 | setNumber(unit, type == 7 ? 4 : 1), unit);
  const bool delimits = type >= 9 && type <= 11 && unit.size() <= 2;
  if (delimits || (type == 12 && isFiller(unit.substr(1)))) return;
  addExtra(unit, type == 15 || type == 20 || type == 21 ? kFurtherLayer : kFrameData);
}

// H.265 table 7-1.
void PacketSifter::siftHevc(std::string_view unit) {
  const unsigned head = ByteCursor(unit).bigEndian(2);
  const unsigned type = head >> 9;
  if (type == 62 || type == 63) return addExtra(unit, kDolbyVision);
  if (head >> 3 & 63) return addExtra(unit, kFurtherLayer);
  if (type <= 9 || (type >= 16 && type <= 21)) return addCoded(unit);
  if (type >= 32 && type <= 34) return addSetting(type << 16 | (type == 34 ? setNumber(unit, 2) : 0), unit);
  if (type == 39 || type == 40) return siftMessages(unit.substr(2));
  const bool delimits = type >= 35 && type <= 37 && unit.size() <= 3;
  if (!delimits && !(type == 38 && isFiller(unit.substr(2)))) addExtra(unit);
}

// The start codes of MPEG-1 and 2 (table 6-1) and of MPEG-4 (table 6-3).
void PacketSifter::siftMpeg(std::string_view unit) {
  constexpr size_t kMostHeaderBytes = 160;  // with two quantiser matrices
  const uint8_t code = unit[0];
  const bool mpeg4 = codec_ == "mpeg4";
  if (code == 0xb2) return siftUserData(unit.substr(1));
  if (code == (mpeg4 ? 0xb1 : 0xb7) && unit.size() == 1) return;
  if (mpeg4 && (code <= 0x2f || code == 0xb0 || code == 0xb5) && unit.size() <= kMostHeaderBytes)
    return addSetting(code, unit);
  const bool coded = code == 0xb3 || (mpeg4 ? code == 0xb6 : code <= 0xaf || code == 0xb5 || code == 0xb8);
  coded ? addCoded(unit) : addExtra(unit);
}

// AV1 section 5.3.
void PacketSifter::siftAv1(ByteCursor packet) {
  enum : unsigned {
    kSequence = 1,
    kDelimiter,
    kFrameHeader,
    kTiles,
    kMetadata,
    kFrame,
    kRepeatedHeader,
    kPadding = 15
  };
  while (!packet.isBlank()) {
    const unsigned head = packet.byte();
    const unsigned type = head >> 3;
    const unsigned layer = head & 4 ? packet.byte() : 0;
    ByteCursor unit = head & 2 ? packet.take(leb128(packet)) : packet.takeAll();
    if (type == kSequence) {
      addSetting(type, unit);
    } else if (type == kFrameHeader || type == kTiles || type == kFrame) {
      coded_ = unit.hash(coded_ + layer);
    } else if (type == kMetadata) {
      siftAv1Metadata(unit);
    } else if (type == kPadding || type == kDelimiter) {
      // Its last byte only closes it.
      if (!unit.empty() && !ByteCursor(unit).take(unit.size() - 1).isBlank()) addExtra(unit);
    } else if (type != kRepeatedHeader) {
      addExtra(unit);
    }
  }
}

// Section 5.8.
void PacketSifter::siftAv1Metadata(ByteCursor metadata) {
  enum : unsigned { kLightLevels = 1, kMastering, kRegistered = 4 };
  const uint64_t type = leb128(metadata);
  if (type == kLightLevels && metadata.size() == 5) return items_.addUnlessBlank(metadata.take(4), kHdrData);
  if (type == kRegistered) return siftRegistered(metadata);
  if (type != kMastering || metadata.size() != 25) return addExtra(metadata);
  std::array<double, 10> values{};
  for (int i = 0; i < 10; ++i)
    values[i] = static_cast<double>(metadata.bigEndian(i < 8 ? 2 : 4)) / (i < 8    ? 65536
                                                                          : i == 8 ? 256
                                                                                   : 16384);
  items_.add(kHdrData, masteringMessage(values));
}

// Transport streams put an ADTS header before each packet.
void PacketSifter::siftAac(ByteCursor packet) {
  if (packet.size() >= 7 && (ByteCursor(packet).bigEndian(2) & 0xfff6) == 0xfff0) {
    const uint64_t whole = packet.size();
    const uint64_t head = packet.bigEndian(7);
    const auto settings =
        static_cast<uint16_t>(((head >> 38 & 3) + 1) << 11 | (head >> 34 & 15) << 7 | (head >> 30 & 7) << 3);
    addSetting(kWholeSettings, std::string{static_cast<char>(settings >> 8), static_cast<char>(settings)});
    packet.skip(head >> 40 & 1 ? 0 : 2);  // a checksum
    if ((head >> 13 & 0x1fff) != whole) throw MalformedBytes();
  }
  addCoded(packet);
}

}  // namespace micc
