// The NAL units of H.264 and HEVC. Needs no FFmpeg.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace micc {

// What matters for planning about a NAL unit (H.264 table 7-1, H.265 table 7-1).
struct UnitKind {
  bool slice = false;
  bool reference = false;
  bool random_access = false;
  bool parameter_set = false;
  bool sequence_header = false;
  int sublayer = 0;
};

// `unit` has at least two bytes.
UnitKind h264Unit(std::string_view unit);
UnitKind hevcUnit(std::string_view unit);

// The size of the number before each unit, from an avcC or hvcC record; 0 where start codes separate them.
int lengthBytes(std::string_view record, bool h264);

std::vector<std::string_view> unitsAfterStartCodes(std::string_view bytes);
// Nothing if the lengths do not fit.
std::vector<std::string_view> unitsAfterLengths(std::string_view bytes, size_t length_bytes);

// The units in `bytes` that start codes separate, where none need stand before the first.
std::vector<std::string_view> unitsBetweenStartCodes(std::string_view bytes);

// With its length or a start code before it.
std::string framedUnit(std::string_view unit, int length_bytes);

// Whether the first sequence parameter set, in an avcC record or after a start code, bypasses the transform.
bool isLosslessH264(std::string_view record);

}  // namespace micc
