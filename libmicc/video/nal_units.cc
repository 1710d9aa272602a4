#include "libmicc/video/nal_units.h"

#include <cstdint>

namespace micc {
namespace {

constexpr std::string_view kStartCode("\0\0\1", 3);

}  // namespace

UnitKind h264Unit(std::string_view unit) {
  const int type = unit[0] & 0x1f;
  // The decoder works round bugs of old x264 versions, which it knows by this note in the first frame.
  const bool encoder_note = type == 6 && unit.find("x264 - core") != std::string_view::npos;
  return {.slice = type >= 1 && type <= 5,
          .reference = (unit[0] & 0x60) != 0,
          .random_access = type == 5,
          .parameter_set = type == 7 || type == 8 || encoder_note,
          .sequence_header = type == 7};
}

UnitKind hevcUnit(std::string_view unit) {
  const int type = unit[0] >> 1 & 0x3f;
  const bool slice = type < 32;
  return {.slice = slice,
          .reference = type > 14 || type % 2 == 1,
          .random_access = type >= 16 && type <= 21,
          .parameter_set = type >= 32 && type <= 34,
          .sequence_header = type == 33,
          .sublayer = (unit[1] & 7) - 1};
}

std::vector<std::string_view> unitsAfterStartCodes(std::string_view bytes) {
  const auto find = [&](size_t from) -> size_t {
    // The 1 is far rarer than the zeros before it.
    size_t one = bytes.find('\1', from + 2);
    while (one != std::string_view::npos && (bytes[one - 1] || bytes[one - 2]))
      one = bytes.find('\1', one + 1);
    return one == std::string_view::npos ? bytes.size() : one - 2;
  };
  std::vector<std::string_view> units;
  for (size_t start = find(0); start < bytes.size();) {
    const size_t begin = start + kStartCode.size();
    start = find(begin);
    units.push_back(bytes.substr(begin, start - begin));
  }
  return units;
}

std::vector<std::string_view> unitsAfterLengths(std::string_view bytes, size_t length_bytes) {
  std::vector<std::string_view> units;
  while (bytes.size() > length_bytes) {
    size_t length = 0;
    for (const uint8_t byte : bytes.substr(0, length_bytes)) length = length << 8 | byte;
    if (length == 0) break;
    if (length > bytes.size() - length_bytes) return {};
    units.push_back(bytes.substr(length_bytes, length));
    bytes.remove_prefix(length_bytes + length);
  }
  return units;
}

std::string framedUnit(std::string_view unit, int length_bytes) {
  std::string framed(length_bytes == 0 ? kStartCode : "");
  for (int i = length_bytes - 1; i >= 0; --i) framed += static_cast<char>(unit.size() >> (8 * i));
  return framed.append(unit);
}

std::vector<std::string_view> unitsBetweenStartCodes(std::string_view bytes) {
  std::vector<std::string_view> units = unitsAfterStartCodes(bytes);
  units.insert(units.begin(), bytes.substr(0, bytes.find(kStartCode)));
  // A unit never ends in a zero: that is padding, or part of a long start code.
  for (std::string_view& unit : units) unit = unit.substr(0, unit.find_last_not_of('\0') + 1);
  std::erase(units, "");
  return units;
}

int lengthBytes(std::string_view record, bool h264) {
  const size_t offset = h264 ? 4 : 21;
  if (record.size() <= offset) return 0;
  const bool start_code = record[0] == 0 && record[1] == 0 && (record[2] == 0 || record[2] == 1);
  return start_code ? 0 : (record[offset] & 3) + 1;
}

// H.264 section 7.3.2.1.1.
bool isLosslessH264(std::string_view record) {
  constexpr size_t kFirstSetInRecord = 8;
  constexpr char kHigh444Predictive = '\xf4';
  constexpr int kFullChroma = 3;
  std::string_view set;
  if (lengthBytes(record, true) > 0 && record.size() > kFirstSetInRecord) {
    set = record.substr(kFirstSetInRecord);
  } else {
    for (const std::string_view unit : unitsAfterStartCodes(record)) {
      if (set.empty() && unit.size() > 1 && h264Unit(unit).sequence_header) set = unit;
    }
  }
  if (set.size() < 2 || set[1] != kHigh444Predictive) return false;
  size_t at = 32;  // past the unit's type, the profile, its constraints and the level
  const auto bit = [&] {
    const size_t place = at++;
    return place / 8 < set.size() && (static_cast<uint8_t>(set[place / 8]) << place % 8 & 0x80);
  };
  const auto number = [&] {
    int zeros = 0;
    while (zeros < 16 && !bit()) ++zeros;
    int value = 1;
    while (zeros-- > 0) value = 2 * value + bit();
    return value - 1;
  };
  number();  // the set's own
  if (number() == kFullChroma) bit();
  number();  // the depths of luma and chroma
  number();
  return bit();
}

}  // namespace micc
