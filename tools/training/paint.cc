// Writes the keyframes that the built-in vocabulary is trained on: "dead leaves" pictures, in which shapes of
// all sizes cover one another. They have the edges, corners and blobs of photographs, and belong to nobody.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "libmicc/io/parallel.h"
#include "libmicc/video/keyframe_stream.h"
#include "tools/command.h"

namespace micc {
namespace {

constexpr int kWidth = 400;
constexpr int kHeight = 225;
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

// The standard's distributions differ between libraries.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  float between(float low, float high) { return low + (high - low) * (engine_() >> 8) / (1 << 24); }
  float logBetween(float low, float high) { return low * std::pow(high / low, between(0, 1)); }
  bool chance(float probability) { return between(0, 1) < probability; }
  int below(int limit) { return static_cast<int>(engine_() % limit); }

 private:
  std::mt19937 engine_;
};

// Smooth noise of about unit amplitude, with detail at several scales, that repeats in both directions.
class Clouds {
 public:
  Clouds() {
    Dice dice(0);
    for (int wave = 0; wave < kWaves; ++wave) {
      const float frequency = dice.logBetween(3, 50);
      const float direction = dice.between(0, kTurn);
      const float phase = dice.between(0, kTurn);
      const float u = std::round(frequency * std::cos(direction)) * kTurn / kSide;
      const float v = std::round(frequency * std::sin(direction)) * kTurn / kSide;
      const float amplitude = 4 / std::sqrt(frequency * kWaves);
      for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x) values_[y * kSide + x] += amplitude * std::sin(u * x + v * y + phase);
      }
    }
  }

  float at(float x, float y) const {
    const float left = std::floor(x);
    const float top = std::floor(y);
    const auto value = [&](int right, int down) {
      return values_[((static_cast<int>(top) + down) & (kSide - 1)) * kSide +
                     ((static_cast<int>(left) + right) & (kSide - 1))];
    };
    const auto mix = [](float a, float b, float share) { return a + (b - a) * share; };
    return mix(mix(value(0, 0), value(1, 0), x - left), mix(value(0, 1), value(1, 1), x - left), y - top);
  }

 private:
  static constexpr int kSide = 256;
  static constexpr int kWaves = 200;
  std::vector<float> values_ = std::vector<float>(kSide * kSide);
};

// A box with rounded corners, which can also be a disc or a stroke. Lengths are pixels; tones are 0 to 255.
struct Leaf {
  float x = 0;
  float y = 0;
  float angle = 0;
  float half_length = 1;
  float half_width = 1;
  float roundness = 1;
  float softness = 1;  // width of the edge
  float wobble = 0;    // how far clouds move the edge
  float tone = 0;
  float slope = 0;    // change of tone from the middle to one side
  float bulge = 0;    // change of tone from the middle to the rim
  float texture = 0;  // amplitude of clouds
  float grain = 1;    // size of clouds, inverted
};

class Painter {
 public:
  Painter(const Clouds& clouds, uint32_t seed) : clouds_(clouds), dice_(seed) {}

  Image paint() {
    // Some pictures show a few things against a plain backdrop.
    const bool plain = dice_.chance(0.2F);
    draw({.half_length = 2 * kWidth,
          .half_width = 2 * kWidth,
          .tone = dice_.logBetween(3, 250),
          .texture = plain ? 0.0F : 20.0F,
          .grain = 0.2F});
    // Radii have the density 1 / r^3, which makes the picture look alike at every scale.
    const float least = dice_.logBetween(plain ? 2 : 5, plain ? 10 : 60);
    const float density = plain ? dice_.logBetween(0.002F, 0.02F) : dice_.logBetween(0.05F, 0.3F);
    const int leaves = static_cast<int>(density * kWidth * kHeight / (least * least));
    for (int i = 0; i < leaves; ++i) scatter(least / std::sqrt(dice_.between(0.003F, 1)));
    while (dice_.chance(plain ? 0.3F : 0.75F)) layBands();
    while (dice_.chance(0.3F)) writeLine();
    Image picture = expose();
    if (dice_.chance(0.15F)) addBlackBars(picture);
    return picture;
  }

 private:
  void scatter(float radius) {
    const float stretch = dice_.chance(0.4F) ? dice_.logBetween(1.5F, 5) : dice_.between(1, 1.5F);
    const bool built = dice_.chance(built_share_);
    Leaf leaf{.x = dice_.between(0, kWidth),
              .y = dice_.between(0, kHeight),
              .angle = built ? grid_angle_ + dice_.below(4) * kTurn / 4 : dice_.between(0, kTurn),
              .half_length = radius * stretch,
              .half_width = radius / stretch,
              .roundness = built ? 0 : dice_.between(0.5F, 1),
              .softness = softness_ * (dice_.chance(0.25F) ? 1 + dice_.between(0, radius / 2) : 1),
              .wobble = built ? 0 : dice_.between(0, 0.25F) * radius / stretch,
              .tone = dice_.between(20, 235),
              .slope = dice_.between(-40, 40),
              .bulge = built ? 0 : dice_.between(-50, 30),
              .texture = texture_ * dice_.between(0, 1),
              .grain = dice_.logBetween(0.2F, 1.5F)};
    // Some leaves come in rows, as windows and fingers do.
    const int copies = dice_.chance(0.08F) ? 2 + dice_.below(4) : 1;
    const float spacing = leaf.half_width * dice_.between(2.5F, 5);
    for (int copy = 0; copy < copies; ++copy) {
      draw(leaf);
      leaf.x -= spacing * std::sin(leaf.angle);
      leaf.y += spacing * std::cos(leaf.angle);
    }
  }

  // Long parallel edges, as of doors, shelves and blinds. In footage they are the commonest thing that
  // a detector finds, and without them a few words would get a great share of the postings.
  void layBands() {
    Leaf band{.x = dice_.between(0, kWidth),
              .y = dice_.between(0, kHeight),
              .angle = dice_.chance(0.6F) ? dice_.below(4) * kTurn / 4 + dice_.between(-0.1F, 0.1F)
                                          : dice_.between(0, kTurn),
              .half_length = dice_.between(60, 300),
              .roundness = 0,
              .softness = softness_,
              .wobble = dice_.logBetween(0.1F, 2),
              .texture = texture_ * dice_.between(0.2F, 1),
              .grain = dice_.logBetween(0.3F, 2)};
    const float widest = dice_.logBetween(2, 30);
    const float persistence = 1 - dice_.logBetween(0.5F, 1.5F) * std::sqrt(widest) / 20;
    do {
      const float former = band.half_width;
      band.half_width = dice_.logBetween(0.2F, 1) * widest;
      band.x -= (former + band.half_width - softness_) * std::sin(band.angle);
      band.y += (former + band.half_width - softness_) * std::cos(band.angle);
      band.tone = dice_.between(10, 245);
      band.slope = dice_.between(-20, 20);
      draw(band);
    } while (dice_.chance(persistence));
  }

  // Made-up letters: strokes between the points of a 3 x 3 grid, mostly upright or level.
  void writeLine() {
    const float size = dice_.logBetween(6, 30);
    const float pen = size * dice_.between(0.05F, 0.12F);
    const float ink = dice_.chance(0.5F) ? 10 : 245;
    const float top = dice_.between(0, kHeight - size);
    const float start = dice_.between(0, kWidth / 2.0F);
    const int letters = 4 + dice_.below(24);
    if (dice_.chance(0.6F)) {
      draw({start + letters * size * 0.45F, top + size / 2, 0, (letters + 2) * size * 0.45F, size, 0, 1, 0,
            255 - ink});
    }
    for (int stroke = 0; stroke < 3 * letters; ++stroke) {
      const int letter = stroke / 3;
      const float left = start + letter * size * 0.9F;
      const float x = dice_.below(3) * size / 4;
      const float y = dice_.below(3) * size / 2;
      const int kind = dice_.below(5);
      const float dx = kind < 2 ? 0 : (x > 0 ? 0 : size / 2) - x;
      const float dy = kind > 2 ? 0 : (y > 0 ? 0 : size) - y;
      draw({left + x + dx / 2, top + y + dy / 2, std::atan2(dy, dx), std::hypot(dx, dy) / 2 + pen, pen, 1,
            1.5F, 0, ink});
    }
  }

  void draw(const Leaf& leaf) {
    const float cosine = std::cos(leaf.angle);
    const float sine = std::sin(leaf.angle);
    const float margin = leaf.softness + 3 * leaf.wobble;
    const float reach_x = std::abs(cosine) * leaf.half_length + std::abs(sine) * leaf.half_width + margin;
    const float reach_y = std::abs(sine) * leaf.half_length + std::abs(cosine) * leaf.half_width + margin;
    const float corner = leaf.roundness * leaf.half_width;
    const float offset = dice_.between(0, 1000);
    const float wobble_grain = 12 / leaf.half_length;
    for (int y = std::max<int>(0, leaf.y - reach_y); y < std::min<int>(kHeight, leaf.y + reach_y + 1); ++y) {
      for (int x = std::max<int>(0, leaf.x - reach_x); x < std::min<int>(kWidth, leaf.x + reach_x + 1); ++x) {
        const float u = (x - leaf.x) * cosine + (y - leaf.y) * sine;
        const float v = (y - leaf.y) * cosine - (x - leaf.x) * sine;
        const float past_u = std::abs(u) - leaf.half_length + corner;
        const float past_v = std::abs(v) - leaf.half_width + corner;
        float outside = std::min(past_u, past_v) > 0 ? std::sqrt(past_u * past_u + past_v * past_v) - corner
                                                     : std::max(past_u, past_v) - corner;
        if (outside > margin) continue;
        if (outside > -margin)
          outside += leaf.wobble * clouds_.at(u * wobble_grain, offset + v * wobble_grain);
        const float cover = std::clamp(0.5F - outside / leaf.softness, 0.0F, 1.0F);
        const float across = v / leaf.half_width;
        const float along = u / leaf.half_length;
        const float tone = leaf.tone + leaf.slope * across + leaf.bulge * (across * across + along * along) +
                           leaf.texture * clouds_.at(offset + u * leaf.grain, offset + v * leaf.grain);
        float& pixel = canvas_[y * kWidth + x];
        pixel += cover * (tone - pixel);
      }
    }
  }

  // Adds what a camera does: uneven light, a limited range and noise.
  Image expose() {
    const float contrast = dice_.between(0.5F, 1.1F);
    const float noise = dice_.logBetween(0.5F, 8);
    const float offset = dice_.between(0, 1000);
    Image picture(kWidth, kHeight);
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const float light = contrast * (1 + 0.2F * clouds_.at(offset + x * 0.1F, y * 0.1F));
        picture.row(y)[x] =
            std::clamp(canvas_[y * kWidth + x] * light + dice_.between(-noise, noise), 0.0F, 255.0F);
      }
    }
    return picture;
  }

  void addBlackBars(Image& picture) {
    const int width = dice_.below(kWidth / 4);
    for (int y = 0; y < kHeight; ++y) {
      std::fill_n(picture.row(y), width, 0);
      std::fill_n(picture.row(y) + kWidth - width, width, 0);
    }
  }

  const Clouds& clouds_;
  Dice dice_;
  // What the leaves of one picture have in common.
  float built_share_ = dice_.between(0, 0.7F);  // straight and aligned, like buildings and furniture
  float grid_angle_ = dice_.between(0, kTurn);
  float softness_ = dice_.logBetween(1.2F, 4);
  float texture_ = dice_.logBetween(3, 30);
  std::vector<float> canvas_ = std::vector<float>(kWidth * kHeight);
};

void writePictures(int count, Output& output) {
  const Clouds clouds;
  std::vector<uint32_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), 1);
  KeyframeWriter writer(output, {});
  writer.beginVideo("dead leaves");
  pipelineOver(
      seeds,
      [&](uint32_t seed) {
        return Keyframe{seed - 1.0, Painter(clouds, seed).paint()};
      },
      [&](const Keyframe& keyframe) { writer.write(keyframe); });
  VideoFacts facts;
  facts.duration = count;
  writer.endVideo(facts);
  writer.finish();
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) {
  using namespace micc;
  Command command("paint", "Generates the pictures that the built-in vocabulary is trained on.",
                  "paint -n 100 | micc-sift > painted.features");
  int count = 1;
  command.number("-n,--pictures", count, 1, 1'000'000, "How many");
  command.takeOutput();
  return command.run(argc, argv, [&] {
    Output output(command.output());
    writePictures(count, output);
    output.commit();
    return Outcome::kDone;
  });
}
