#include "libmicc/proof/picture_proof.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "libmicc/proof/picture_check.h"

namespace micc {
namespace {

// A wrong offset is mended by the first retry, or by the second if a still opening hid it.
constexpr int kMostRetries = 2;
constexpr double kSampleSeconds = 0.5;
constexpr int kSampledFrameStep = 3;

// Always advances the copy that is furthest behind, so that the kept file is read once, forwards.
template <typename Copies, typename Step>
void runInStep(Copies& copies, double end, Step step) {
  const auto timeOf = [](const auto& copy) { return copy.nextTime().value_or(INFINITY); };
  while (!copies.empty()) {
    const auto earliest = std::ranges::min_element(copies, {}, timeOf);
    if (timeOf(*earliest) >= end) return;
    step(*earliest);
  }
}

struct Attempt {
  size_t number;
  PictureCopy copy;
};

// Returns the attempts that deserve another offset.
std::vector<Attempt> attempt(const ProofInput& kept, const std::vector<Attempt>& attempts, int threads,
                             bool first, std::vector<PictureFinding>& findings) {
  // A slide may have come up long before an excerpt starts.
  constexpr double kLeadSeconds = 5;
  const auto offsetOf = [](const Attempt& one) { return one.copy.file.offset; };
  KeptFrames frames(kept, offsetOf(std::ranges::min(attempts, {}, offsetOf)) - kLeadSeconds, threads);
  std::deque<PictureCheck> checks;
  for (const Attempt& one : attempts) checks.emplace_back(one.copy, frames, threads);
  runInStep(checks, INFINITY, [](PictureCheck& check) { check.step(); });

  std::vector<Attempt> retries;
  for (size_t i = 0; i < attempts.size(); ++i) {
    const PictureFinding finding = checks[i].finding();
    const std::optional<double> offset = checks[i].betterOffset();
    if (first || finding.frames >= FrameMatch::kFound) findings[attempts[i].number] = finding;
    if (!offset) continue;
    retries.push_back(attempts[i]);
    retries.back().copy.file.offset = *offset;
    // Frames that are laid wrongly make the noise seem greater than it is, and so prove nothing.
    PictureFinding& doubted = findings[attempts[i].number];
    if (doubted.frames >= FrameMatch::kFound) doubted = {.offset = *offset, .own = {"other timing"}};
  }
  return retries;
}

}  // namespace

std::vector<PictureFinding> comparePictures(const ProofInput& kept, std::span<const PictureCopy> copies,
                                            int threads) {
  std::vector<PictureFinding> findings(copies.size());
  std::vector<Attempt> attempts;
  for (const PictureCopy& copy : copies) attempts.push_back({attempts.size(), copy});
  for (int retries = 0; retries <= kMostRetries && !attempts.empty(); ++retries)
    attempts = attempt(kept, attempts, threads, retries == 0, findings);
  return findings;
}

std::vector<Quality> sampleQuality(const ProofInput& kept, std::span<const PictureCopy> copies, double time,
                                   int threads) {
  struct Sample {
    Sample(const PictureCopy& copy, KeptFrames& kept, double start, int threads)
        : frames(copy, kept, start, threads) {}

    CopyFrames frames;
    int count = 0;

    std::optional<double> nextTime() const {
      return frames.isComparable() ? frames.nextTime() : std::nullopt;
    }
  };
  KeptFrames frames(kept, time, threads);
  std::deque<Sample> samples;
  for (const PictureCopy& copy : copies) samples.emplace_back(copy, frames, time, threads);
  const double end = frames.has(0) ? frames.frame(0).time + kSampleSeconds : 0;
  runInStep(samples, end, [](Sample& sample) {
    const bool wanted = sample.count++ % kSampledFrameStep == 0;
    wanted ? sample.frames.measure(sample.frames.next(true)) : sample.frames.skip();
  });
  std::vector<Quality> qualities;
  qualities.reserve(samples.size());
  for (const Sample& sample : samples)
    qualities.push_back(sample.frames.isComparable() ? sample.frames.meter().guess() : Quality());
  return qualities;
}

}  // namespace micc
