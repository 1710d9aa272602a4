#include "libmicc/index/thumbnails.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <numeric>

#include "libmicc/io/cpu.h"
#include "proto/index.pb.h"

namespace micc {
namespace {

// A step of a third of the mean prediction error gives about 3 bits a pixel whatever the contrast.
constexpr int kErrorsPerStep = 3;
constexpr int kLargestStep = 9;
constexpr size_t kMostThumbnailPixels = size_t{1} << 20;
// The errors have few repeats to find, so harder levels gain nothing.
constexpr int kZstdLevel = 1;

// The median edge detector of LOCO-I (Weinberger, Seroussi and Sapiro, 2000).
[[gnu::always_inline]] inline int medianEdge(int left, int above, int corner) {
  const int low = left < above ? left : above;
  const int high = left + above - low;
  const int plane = left + above - corner;
  const int capped = plane < high ? plane : high;
  return capped > low ? capped : low;
}
// What the first pixel is predicted to be. The rest of the first row and column go by their one neighbour.
constexpr int kFirstPrediction = 128;

// Fills `decoded` pixel by pixel from its predictions and changeAt(index, prediction), as the encoder and
// the decoder both must. Predictions come from `previous` if `step` is negative.
template <typename ChangeAt>
void reconstruct(Image& decoded, const Image& previous, int step, ChangeAt changeAt) {
  uint8_t* const pixels = decoded.pixels.data();
  const size_t width = decoded.width;
  const size_t size = decoded.pixels.size();
  const auto put = [&](size_t index, int prediction) -> int {
    return pixels[index] = std::clamp(prediction + changeAt(index, prediction), 0, 255);
  };
  if (step < 0) {
    for (size_t index = 0; index < size; ++index) put(index, previous.pixels[index]);
    return;
  }
  int left = kFirstPrediction;
  for (size_t index = 0; index < std::min(width, size); ++index) left = put(index, left);
  for (size_t start = width; start < size; start += width) {
    left = put(start, pixels[start - width]);
    for (size_t index = start + 1; index < start + width; ++index)
      left = put(index, medianEdge(left, pixels[index - width], pixels[index - width - 1]));
  }
}

// The brightest level less the darkest.
MICC_VECTORISED int contrastOf(const Image& image) {
  const uint8_t* pixels = image.pixels.data();
  const size_t size = image.pixels.size();
  uint8_t low = UINT8_MAX;
  uint8_t high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (size_t index = 0; index < size; ++index) {
    low = pixels[index] < low ? pixels[index] : low;
    high = pixels[index] > high ? pixels[index] : high;
  }
  return high - low;
}

MICC_VECTORISED int predictionErrors(const Image& image) {
  int sum = 0;
  for (int x = 0; x < image.width; ++x)
    sum += std::abs(image.row(0)[x] - (x == 0 ? kFirstPrediction : image.row(0)[x - 1]));
  for (int y = 1; y < image.height; ++y) {
    const uint8_t* above = image.row(y - 1);
    const uint8_t* row = image.row(y);
    sum += std::abs(row[0] - above[0]);
#pragma omp simd reduction(+ : sum)
    for (int x = 1; x < image.width; ++x)
      sum += std::abs(row[x] - medianEdge(row[x - 1], above[x], above[x - 1]));
  }
  return sum;
}

// The sum of the differences between two pictures of one size, and the largest.
MICC_VECTORISED std::pair<int, int> differences(const uint8_t* a, const uint8_t* b, size_t size) {
  int sum = 0;
  int largest = 0;
#pragma omp simd reduction(+ : sum) reduction(max : largest)
  for (size_t index = 0; index < size; ++index) {
    const int error = std::abs(a[index] - b[index]);
    sum += error;
    largest = error > largest ? error : largest;
  }
  return {sum, largest};
}

// An error of e - 255 takes kRoundings[step][e] steps. Dividing would hold up the next pixel.
constexpr auto kRoundings = [] {
  std::array<std::array<int8_t, 511>, kLargestStep + 1> table{};
  for (int step = 1; step <= kLargestStep; ++step) {
    for (int error = -255; error <= 255; ++error) {
      table[step][error + 255] = static_cast<int8_t>(
          std::clamp((error + (error < 0 ? -1 : 1) * ((step - 1) / 2)) / step, INT8_MIN, INT8_MAX));
    }
  }
  return table;
}();

bool sameSize(const Image& a, const Image& b) { return a.width == b.width && a.height == b.height; }

int chooseStep(const Image& image, const Image& previous) {
  if (image.pixels.empty()) return 1;
  const int within = predictionErrors(image);
  // A step of 1 could not cross the whole range of a picture with bright and dark parts in a signed byte.
  const int least = contrastOf(image) > INT8_MAX ? 3 : 1;
  const int step =
      std::clamp(1 + within / (kErrorsPerStep * static_cast<int>(image.pixels.size())), least, kLargestStep);
  if (!sameSize(image, previous)) return step;
  const auto [between, largest] =
      differences(image.pixels.data(), previous.pixels.data(), image.pixels.size());
  return between < within && largest < INT8_MAX * step ? -step : step;
}

// The upright edges that a row crosses. One edge may be several pixels wide.
int edgesAcross(const Image& image, int y, int least) {
  const auto steep = [&](int x) { return x > 0 && std::abs(image.row(y)[x] - image.row(y)[x - 1]) >= least; };
  int edges = 0;
  for (int x = 1; x < image.width; ++x) edges += steep(x) && !steep(x - 1);
  return edges;
}

// The pixels of a row that differ from those above them.
MICC_VECTORISED int changesDown(const Image& image, int y, int least) {
  const uint8_t* above = image.row(y - 1);
  const uint8_t* row = image.row(y);
  int changes = 0;
#pragma omp simd reduction(+ : changes)
  for (int x = 0; x < image.width; ++x) changes += std::abs(row[x] - above[x]) >= least;
  return changes;
}

}  // namespace

bool isBlank(const Image& thumbnail) {
  // Grey levels that rounding and a codec's noise can account for, after averaging down to a thumbnail.
  constexpr int kNoise = 3;
  // Test cards have up to four bands of bars, in a frame perhaps, and each boundary blurs into two rows.
  constexpr int kBoundaryRows = 10;
  // A bar's edge is at least this steep; shading is not.
  constexpr int kBarEdge = 8;

  if (thumbnail.pixels.empty() || contrastOf(thumbnail) <= kNoise) return true;

  // Bars: more upright edges than a frame around a title has, over much of the height, and nothing that
  // changes downwards except at a band's boundary.
  constexpr int kLeastBarEdges = 5;
  if (thumbnail.height < 2 * kBoundaryRows) return false;
  std::vector<int> changes;
  for (int y = 1; y < thumbnail.height; ++y) changes.push_back(changesDown(thumbnail, y, kNoise));
  std::sort(changes.begin(), changes.end());
  if (std::accumulate(changes.begin(), changes.end() - kBoundaryRows, 0) > thumbnail.height / kBoundaryRows)
    return false;
  int barred_rows = 0;
  for (int y = 0; y < thumbnail.height; ++y)
    barred_rows += edgesAcross(thumbnail, y, kBarEdge) >= kLeastBarEdges;
  return 5 * barred_rows >= 2 * thumbnail.height;
}

std::string encodeThumbnails(std::span<const Image> thumbnails) {
  proto::ThumbnailChunk chunk;
  std::vector<int8_t> errors;
  Image previous;
  for (const Image& image : thumbnails) {
    const int step = chooseStep(image, previous);
    chunk.add_widths(image.width);
    chunk.add_heights(image.height);
    chunk.add_steps(step);

    const int size = std::abs(step);
    const std::array<int8_t, 511>& rounded = kRoundings[size];
    errors.resize(errors.size() + image.pixels.size());
    Image decoded(image.width, image.height);
    reconstruct(decoded, previous, step,
                [&rounded, size, pixels = image.pixels.data(),
                 out = errors.data() + errors.size() - image.pixels.size()](size_t index, int prediction) {
                  return size * (out[index] = rounded[pixels[index] + 255 - prediction]);
                });
    previous = std::move(decoded);
  }
  std::string& packed = *chunk.mutable_errors();
  packed.resize(ZSTD_compressBound(errors.size()));
  const size_t size = ZSTD_compress(packed.data(), packed.size(), errors.data(), errors.size(), kZstdLevel);
  if (ZSTD_isError(size)) throw std::bad_alloc();
  packed.resize(size);
  return chunk.SerializeAsString();
}

std::optional<std::vector<Image>> decodeThumbnails(std::string_view chunk) {
  proto::ThumbnailChunk message;
  if (!message.ParseFromArray(chunk.data(), static_cast<int>(chunk.size()))) return std::nullopt;
  const int count = message.steps_size();
  if (message.widths_size() != count || message.heights_size() != count) return std::nullopt;
  if (static_cast<size_t>(count) > kThumbnailsPerChunk) return std::nullopt;

  std::vector<Image> images;
  size_t pixels = 0;
  for (int number = 0; number < count; ++number) {
    const uint64_t width = message.widths(number);
    const uint64_t height = message.heights(number);
    if (std::max({width, height, width * height}) > kMostThumbnailPixels) return std::nullopt;
    pixels += images.emplace_back(width, height).pixels.size();
  }
  std::vector<int8_t> errors(pixels);
  if (ZSTD_decompress(errors.data(), pixels, message.errors().data(), message.errors().size()) != pixels) {
    return std::nullopt;
  }
  const Image none;
  const int8_t* next = errors.data();
  for (int number = 0; number < count; ++number) {
    const int step = message.steps(number);
    const Image& previous = number > 0 ? images[number - 1] : none;
    if (step < -kLargestStep || step > kLargestStep) return std::nullopt;
    if (step < 0 && !sameSize(images[number], previous)) return std::nullopt;
    reconstruct(images[number], previous, step,
                [next, size = std::abs(step)](size_t index, int) { return next[index] * size; });
    next += images[number].pixels.size();
  }
  return images;
}

}  // namespace micc
