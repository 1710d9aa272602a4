#include "libmicc/dups/proof_plan.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace micc {
namespace {

// A decoder's reference frames, the frames in hand, and the sums over them.
constexpr int64_t kProofBytesPerPixel = 45;
constexpr int64_t kBytesPerThreadPixel = 4;
// A photo as it is decoded, and as it is laid on the other.
constexpr int64_t kPhotoBytesPerPixel = 12;
// Packets that wait to be decoded, and sound.
constexpr int64_t kMostPacketBytes = int64_t{32} << 20;
constexpr int64_t kLeastFileBytes = int64_t{4} << 20;
// Each has a file open, and a fault in one has the others read again.
constexpr size_t kMostCopiesInJob = 32;
// Frames depend on each other, so further threads in one decoder only wait.
constexpr int kMostProofThreads = 8;
// In smaller frames, the threads of one decoder spend much of their time on handing over.
constexpr int64_t kLeastThreadedArea = 500'000;

int64_t areaOf(const VideoFacts& facts) { return int64_t{facts.width} * facts.height; }

int64_t memoryFor(const LibraryFile& file, const VideoFacts& facts, int threads) {
  return kLeastFileBytes + std::min(file.stamp.size, kMostPacketBytes) +
         areaOf(facts) *
             (facts.still ? kPhotoBytesPerPixel : kProofBytesPerPixel + kBytesPerThreadPixel * threads);
}

// Most copies start with the kept file's first frame, and the search's offset is then only noise.
double firstOffset(const ProofQuestion& question) {
  constexpr double kNearSeconds = 0.3;
  const double found = question.stretch.offset();
  // Sound places a copy to a few milliseconds.
  constexpr double kSameInstant = 0.01;
  if (question.own_facts.isSoundAlone()) return std::abs(found) <= kSameInstant ? 0 : found;
  const bool as_long = std::abs(question.own_facts.duration - question.kept_facts.duration) < kNearSeconds;
  return std::abs(found) <= (as_long ? kOffsetSlack : kNearSeconds) ? 0 : found;
}

// Where shapes differ, one picture has black bars. The search tells which.
Framing framingOf(const ProofQuestion& question) {
  // Less comes from rounding the sides to even numbers.
  constexpr double kLeastReshaping = 0.02;
  if (question.own_facts.isSoundAlone()) return {};
  const auto shape = [](const VideoFacts& facts) { return static_cast<double>(facts.width) / facts.height; };
  const double wider = shape(question.kept_facts) / shape(question.own_facts);
  if (std::abs(wider - 1) < kLeastReshaping) return {};
  return std::ranges::min(std::array<Framing, 3>{{{1, 1}, {wider, 1}, {1, 1 / wider}}}, {},
                          [&](Framing framing) {
                            return std::hypot(framing.width - question.stretch.other_width,
                                              framing.height - question.stretch.other_height);
                          });
}

double bitShareOf(const ProofQuestion& question) {
  const double own = effectiveBitRate(question.own_facts);
  const double kept = effectiveBitRate(question.kept_facts);
  return own > 0 && kept > 0 ? own / kept : 1;
}

// Long videos often open with black or a title. In short ones, skipping would cost as much as the proof.
double sampleTime(const ProofQuestion& question) {
  constexpr double kLongSeconds = 60;
  const double length = question.own_facts.duration;
  return std::max(0.0, firstOffset(question) + (length > kLongSeconds ? length / 3 : 0));
}

bool canShareJob(const ProofQuestion& first, const ProofQuestion& second) {
  constexpr double kNearSeconds = 1;
  return first.kept.path == second.kept.path && first.depth == second.depth &&
         (first.depth == ProofDepth::kWhole ||
          std::abs(sampleTime(first) - sampleTime(second)) < kNearSeconds);
}

}  // namespace

ProofQuestion::ProofQuestion(const FilePair& pair, ProofDepth asked_depth)
    : depth(asked_depth),
      own(pair.own.placed.file),
      kept(pair.kept.placed.file),
      own_facts(pair.own.content.facts),
      kept_facts(pair.kept.content.facts),
      stretch(pair.pairing->longest()) {}

ProofPlan planProofs(const std::vector<ProofQuestion>& questions, int64_t memory, int cores) {
  const int most_threads = std::min(cores, kMostProofThreads);
  ProofPlan plan;
  int64_t largest = 1;
  int64_t used = 0;
  for (const ProofQuestion& question : questions) {
    const int64_t own = memoryFor(question.own, question.own_facts, most_threads);
    if (plan.jobs.empty() || !canShareJob(plan.questions.back()[0], question) || used + own > memory ||
        plan.questions.back().size() == kMostCopiesInJob) {
      proto::ProofJob& job = plan.jobs.emplace_back();
      job.set_kept(question.kept.path);
      job.set_photos(question.kept_facts.still);
      job.set_sound_files(question.kept_facts.isSoundAlone());
      if (question.depth == ProofDepth::kSample) job.set_sample_time(sampleTime(question));
      plan.questions.emplace_back();
      used = memoryFor(question.kept, question.kept_facts, most_threads);
    }
    proto::ProofJob::Copy& copy = *plan.jobs.back().add_copies();
    copy.set_path(question.own.path);
    copy.set_offset(firstOffset(question));
    copy.set_kept_width(framingOf(question).width);
    copy.set_kept_height(framingOf(question).height);
    copy.set_bit_share(bitShareOf(question));
    plan.questions.back().push_back(question);
    largest = std::max(largest, used += own);
  }
  // Cores that memory or the number of jobs leaves over go to the decoders.
  plan.lanes =
      static_cast<int>(std::clamp<int64_t>(std::min(memory / largest, std::ssize(plan.jobs)), 1, cores));
  for (size_t i = 0; i < plan.jobs.size(); ++i) {
    const bool pays = areaOf(plan.questions[i][0].kept_facts) >= kLeastThreadedArea;
    plan.jobs[i].set_threads(pays ? std::min(cores / plan.lanes, most_threads) : 1);
  }
  return plan;
}

}  // namespace micc
