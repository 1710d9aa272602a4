// Local features of a picture.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "libmicc/video/video.h"

namespace micc {

// A descriptor has VLFeat's layout: byte t + 8 x + 32 y is orientation bin t of cell (x, y), in the
// keypoint's own axes, x being along its orientation.
constexpr int kSiftDimension = 128;
// A descriptor is a unit vector times this, rounded and clipped to bytes.
constexpr float kDescriptorLength = 512;

// The numbers that the bytes of a descriptor stand for.
struct ByteScale {
  double origin = 0;
  double step = 1;

  double valueOf(uint8_t byte) const { return origin + byte * step; }
  // Outside 0 to 255 if the scale does not reach `value`.
  double levelOf(double value) const { return std::rint((value - origin) / step); }
  bool operator==(const ByteScale&) const = default;
};

// Where byte `index` of a descriptor goes when the picture is mirrored. It is its own inverse.
constexpr int mirroredIndex(int index) { return (3 - index / 32) * 32 + (index & 24) + (8 - index % 8) % 8; }
// The same for a negative. Each gradient is reversed, and so is the keypoint, which turns the cells half
// round.
constexpr int negatedIndex(int index) { return index ^ 120; }

// An oriented ellipse: the matrix maps the keypoint's own axes into the picture, in pixels. The centre of
// the top-left pixel is (0, 0), and y points down.
struct Keypoint {
  float x = 0;
  float y = 0;
  float a11 = 1;
  float a12 = 0;
  float a21 = 0;
  float a22 = 1;

  float scale() const { return std::sqrt(std::abs(a11 * a22 - a12 * a21)); }
  float angle() const { return std::atan2(a21, a11); }
};

struct Features {
  std::vector<Keypoint> keypoints;   // strongest first
  std::vector<uint8_t> descriptors;  // a row for each keypoint
};

enum class Detector { kHessian, kHessianAffine, kVlfeat, kSurf, kImported };
// The detectors kSurf and kImported have descriptors of their own.
enum class DescriptorKind { kRootSift, kSift, kSurf, kImported };

// The words for them on the command line.
constexpr std::string_view nameOf(Detector detector) {
  return std::array{"hessian", "hessian-affine", "vlfeat", "surf", "imported"}[static_cast<int>(detector)];
}
constexpr std::string_view nameOf(DescriptorKind kind) {
  return std::array{"rootsift", "sift", "surf", "imported"}[static_cast<int>(kind)];
}

// The highest max_features. It keeps a frame's record far below the limit on records.
constexpr int kMostFeatures = 100'000;

struct FeatureOptions {
  Detector detector = Detector::kHessian;
  DescriptorKind descriptor = DescriptorKind::kRootSift;
  // The strongest are kept. A posting takes 14 bytes, so this many leave room for two thumbnails in the
  // 5.5 kB that a second of video may take.
  int max_features = 250;

  bool operator==(const FeatureOptions&) const = default;
};

// Extraction takes 40 bytes a pixel, which the thread keeps for its next picture.
constexpr size_t kMostPixelsToDescribe = size_t{8192} * 8192;
constexpr const char* kTooLargeToDescribe = "a keyframe is too large to describe; give a smaller --area";

// Thread-safe, and runs on the calling thread alone. A larger picture is a std::length_error.
Features extractFeatures(const Image& picture, const FeatureOptions& options);

// A keyframe once its picture has been described.
struct FrameFeatures {
  double time = 0;
  int width = 0;  // of the picture that the keypoints refer to
  int height = 0;
  Features features;
  Image thumbnail;
  std::vector<Glimpse> glimpses = {};
};

// The keyframe's features and thumbnail. Thread-safe.
FrameFeatures describeKeyframe(const Keyframe& keyframe, const FeatureOptions& options);

}  // namespace micc
