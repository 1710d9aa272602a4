#include "libmicc/search/verifier.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <set>

#include "libmicc/io/parallel.h"
#include "libmicc/io/quantile.h"
#include "libmicc/search/remote_trials.h"

namespace micc {
namespace {

// For each slot of the query: how many seeds of one reference may prove to be nothing.
constexpr int kFailuresPerReference = 3;
// Failures are counted in this many parts of a slot's Patience, which its usual values divide exactly.
constexpr double kFailuresPerSlot = 12;
// What one counts if it is similar, and the user wants to see those.
constexpr double kWantedSimilarFailure = 0.05;
// A long scene that only resembles a reference could be followed from every slot, in quadratic time. So
// failures of over kLongFailure seconds may add up to only a few passes over the query.
constexpr double kLongFailure = 15;
constexpr double kWastedPasses = 3;
constexpr double kWastedSeconds = 120;
// Until a slot's failures count this much, its seeds are also tried as whole pictures.
constexpr double kWholePictureTries = 1;

// A time of the query, and a part of its picture. Failures in one say nothing of what the others show.
using Arena = std::pair<int, int>;

// A seed whose many features keep to a small part of the picture, such as a logo or one tile of a wall, is in
// the ninth of it where they are. Others are in the whole.
Arena arenaOf(const Candidate& candidate, const Seed& seed) {
  constexpr size_t kManyFeatures = 16;
  // Half of the features of a tile of nine lie within a sixth of the picture.
  constexpr float kSmallSpread = 0.22F;
  constexpr int kWhole = -1;
  std::array<std::vector<float>, 2> axes;
  for (const uint32_t pair : seed.pairs) {
    for (const Correspondence& one : candidate.pairs[pair].correspondences) {
      axes[0].push_back(candidate.mirrored ? 1 - one.query.x() : one.query.x());
      axes[1].push_back(one.query.y());
    }
  }
  int ninth = 0;
  for (std::vector<float>& values : axes) {
    if (values.size() < kManyFeatures) return {seed.slot, kWhole};
    const float low = quantileOf(values, 0.25);
    const float high = quantileOf(values, 0.75);
    if (high - low > kSmallSpread) return {seed.slot, kWhole};
    ninth = 3 * ninth + static_cast<int>(3 * (low + high) / 2);
  }
  return {seed.slot, ninth};
}

double costOf(double patience) { return kFailuresPerSlot / patience; }

// The seed without the frame pairs that the copies account for; nullopt if little is left.
std::optional<Seed> unexplained(const Candidate& candidate, const Seed& seed,
                                std::span<const Verdict> copies) {
  // A few stray pairs beyond a stretch's end do not call for another look.
  constexpr double kUnexplainedShare = 0.15;
  Seed rest{seed.score, seed.slot, seed.offset, {}};
  double left = 0;
  double total = 0;
  for (const uint32_t number : seed.pairs) {
    const FramePair& pair = candidate.pairs[number];
    bool query_covered = false;
    bool reference_covered = false;
    for (const Verdict& copy : copies) {
      query_covered |= nearlyCovers(copy.stretch.query, pair.query_time);
      reference_covered |= nearlyCovers(copy.stretch.reference, pair.reference_time);
    }
    total += pair.score;
    if (query_covered && reference_covered) continue;
    left += pair.score;
    rest.pairs.push_back(number);
  }
  return left > kUnexplainedShare * total ? std::optional(rest) : std::nullopt;
}

// Whether the seed only leads back to a stretch that has clearly been shown to be other footage. Slots
// overlap, so most failures would otherwise be made twice.
bool isRefuted(const Candidate& candidate, const Seed& seed, std::span<const Stretch> refuted) {
  const double first = candidate.pairs[seed.pairs.front()].query_time;
  const double last = candidate.pairs[seed.pairs.back()].query_time;
  return std::ranges::any_of(refuted, [&](const Stretch& stretch) {
    return stretch.edits.mirrored == candidate.mirrored && nearlyCovers(stretch.query, first) &&
           nearlyCovers(stretch.query, last) &&
           std::abs(stretch.referenceTime(first) - first - seed.offset) <= candidate.interval;
  });
}

}  // namespace

// The work on one window.
class Verifier::Round {
 public:
  Round(Verifier& verifier, std::span<const Candidate> candidates) : verifier_(verifier) {
    for (const Candidate& candidate : candidates) {
      for (const Seed& seed : candidate.seeds)
        queue_.push_back({&candidate, &seed, arenaOf(candidate, seed)});
      // A copy that was found from an earlier window may end in this one.
      if (verifier.bestScore(candidate.reference) < kCopyScore) continue;
      const double duration = filmstripOf(candidate.reference).duration();
      for (Verdict& copy : recordOf(candidate.reference).verdicts.copies)
        extendByFramePairs(copy, candidate, duration, verifier.query_.duration());
    }
    queue_.sort(isStronger);
  }

  void run() {
    while (!queue_.empty()) {
      std::vector<Trial> trials = nextTrials();
      judgeAll(trials);
      for (const Trial& trial : trials) conclude(trial);
    }
  }

 private:
  struct Waiting {
    const Candidate* candidate;
    const Seed* seed;
    Arena arena;
  };
  struct Trial {
    const Candidate& candidate;
    Seed seed;  // what the known copies leave of that of `origin`
    Waiting origin;
    bool try_whole_picture;
    const Filmstrip& reference;
    std::vector<Evidence> attempts = {};
    Verdict verdict = {};
  };

  static bool isStronger(const Waiting& a, const Waiting& b) { return a.seed->score > b.seed->score; }

  Record& recordOf(VideoId reference) {
    const auto [place, is_new] = verifier_.records_.try_emplace(reference);
    if (is_new) place->second.wanted = verifier_.wanted_(reference);
    return place->second;
  }

  const Filmstrip& filmstripOf(VideoId id) {
    if (!references_.contains(id)) references_.emplace(id, verifier_.context_.collection.filmstrip(id));
    return references_.at(id);
  }

  // The result must be that of trying the seeds one by one. So this takes from the queue some seeds that no
  // stronger one can have a bearing on, which can be tried side by side, and drops those not worth trying.
  std::vector<Trial> nextTrials() {
    constexpr size_t kMostTrials = 64;
    constexpr size_t kMostDeferred = 1024;
    if (references_.size() > kMostTrials) references_.clear();
    const SearchOptions& options = verifier_.context_.options;
    const double most_failures = options.runs(Stage::kGeometry) ? kFailuresPerSlot + options.top : INFINITY;
    std::vector<Trial> trials;
    std::set<VideoId> busy_references;
    std::map<int, int> open_in_slot;
    size_t deferred = 0;
    for (auto next = queue_.begin();
         next != queue_.end() && trials.size() < kMostTrials && deferred < kMostDeferred;) {
      const Candidate& candidate = *next->candidate;
      const Seed& seed = *next->seed;
      const double failures = failures_[next->arena] + scene_failures_[seed.slot];
      if (failures >= most_failures || hasFailedEnough(candidate.reference, seed) ||
          hasCopiesEnough(candidate, seed)) {
        next = queue_.erase(next);
        continue;
      }
      int& open = open_in_slot[seed.slot];
      const bool try_whole_picture = failures < kWholePictureTries;
      if (busy_references.contains(candidate.reference) ||
          failures + open * costOf(options.patience.same_scene) >= most_failures ||
          (try_whole_picture && open > 0)) {
        busy_references.insert(candidate.reference);
        ++open;
        ++deferred;
        ++next;
        continue;
      }
      const Record& record = recordOf(candidate.reference);
      if (isRefuted(candidate, seed, record.refuted)) {
        scene_failures_[seed.slot] += costOf(options.patience.same_scene);
      } else if (auto rest =
                     record.wanted ? unexplained(candidate, seed, record.verdicts.copies) : std::nullopt) {
        trials.push_back(
            {candidate, std::move(*rest), *next, try_whole_picture, filmstripOf(candidate.reference)});
        busy_references.insert(candidate.reference);
        ++open;
      }
      next = queue_.erase(next);
    }
    return trials;
  }

  bool hasFailedEnough(VideoId reference, const Seed& seed) const {
    const auto record = verifier_.records_.find(reference);
    if (record == verifier_.records_.end()) return false;
    const auto failures = reference_failures_.find({reference, seed.slot});
    if (failures != reference_failures_.end() && failures->second >= kFailuresPerReference) return true;
    // The weaker seeds of earlier windows must not stand in the way of a strong one.
    double wasted = 0;
    for (const auto& [score, seconds] : record->second.long_failures)
      wasted += score >= seed.score ? seconds : 0;
    return wasted > kWastedPasses * verifier_.query_.duration() + kWastedSeconds;
  }

  // A reference that is a copy already is still followed to its end, and an inset leaves room for others.
  bool hasCopiesEnough(const Candidate& candidate, const Seed& seed) const {
    const size_t most = verifier_.context_.options.most_copies;
    const std::set<VideoId>& copied = verifier_.copied_;
    if (most == 0 || copied.size() < most || copied.contains(candidate.reference)) return false;
    const auto coversSeed = [&](const Verdict& copy) {
      return copy.stretch.area() >= kSmallInset &&
             nearlyCovers(copy.stretch.query, candidate.pairs[seed.pairs.front()].query_time) &&
             nearlyCovers(copy.stretch.query, candidate.pairs[seed.pairs.back()].query_time);
    };
    return static_cast<size_t>(std::ranges::count_if(copied, [&](VideoId other) {
             return std::ranges::any_of(verifier_.records_.at(other).verdicts.copies, coversSeed);
           })) >= most;
  }

  // A filmstrip keeps the pictures that it has read, so each thread needs its own copy of the query's.
  void judgeAll(std::vector<Trial>& trials) {
    const SearchOptions& options = verifier_.context_.options;
    const size_t threads = std::min<size_t>(threadCount(), trials.size());
    while (queries_.size() < threads) queries_.push_back(verifier_.query_);
    std::atomic<size_t> next = 0;
    parallelFor(threads, 1, [&](size_t thread, size_t) {
      const Filmstrip& query = queries_[thread];
      for (size_t number = next++; number < trials.size(); number = next++) {
        auto& [candidate, seed, origin, try_whole_picture, reference, attempts, verdict] = trials[number];
        std::optional<TrialResult> result;
        if (verifier_.remote_) result = verifier_.remote_->run(candidate, seed, try_whole_picture);
        if (!result) {
          result = runTrial(verifier_.context_.collection, candidate, seed, reference, query,
                            verifier_.sound_, try_whole_picture, options);
        }
        verdict = result->verdict;
        attempts = std::move(result->attempts);
      }
    });
  }

  void conclude(const Trial& trial) {
    if (verifier_.observer_) verifier_.observer_(trial.candidate, trial.seed, trial.attempts);
    Record& record = recordOf(trial.candidate.reference);
    if (record.verdicts.add(trial.verdict)) {
      verifier_.copied_.insert(trial.candidate.reference);
      // Two stretches at nearly the same offset, such as an intro and the credits, share a seed.
      const std::optional<Seed> rest =
          unexplained(trial.candidate, *trial.origin.seed, record.verdicts.copies);
      if (rest && rest->pairs.size() < trial.seed.pairs.size()) queue_.merge({trial.origin}, isStronger);
      return;
    }
    const Stretch& stretch = trial.verdict.stretch;
    if (stretch.query.length() > kLongFailure)
      record.long_failures.push_back({trial.seed.score, stretch.query.length()});
    if (stretch.score >= kSimilarScore && stretch.score < kCopyScore && !trial.verdict.doubtful)
      record.refuted.push_back(stretch);
    ++reference_failures_[{trial.candidate.reference, trial.seed.slot}];
    const SearchOptions& options = verifier_.context_.options;
    const auto& [features, pictures, same_scene] = options.patience;
    if (stretch.score < kSimilarScore) {
      failures_[trial.origin.arena] += costOf(trial.attempts.size() > 1 ? pictures : features);
    } else {
      scene_failures_[trial.seed.slot] +=
          options.similar || options.top > 0 ? kWantedSimilarFailure : costOf(same_scene);
    }
  }

  Verifier& verifier_;
  std::list<Waiting> queue_;  // the strongest first
  std::map<Arena, double> failures_;
  std::map<int, double> scene_failures_;  // of each slot: these concern the whole picture
  std::map<std::pair<VideoId, int>, int> reference_failures_;  // in each slot
  std::map<VideoId, Filmstrip> references_;                    // those tried lately
  std::vector<Filmstrip> queries_;
};

void Verifier::verify(std::span<const Candidate> candidates, Span window) {
  Round(*this, candidates).run();
  for (auto& [id, record] : records_) record.verdicts.dropExplained(window.start);
}

double Verifier::bestScore(VideoId reference) const {
  const auto record = records_.find(reference);
  return record == records_.end() ? -1 : record->second.verdicts.bestScore();
}

std::vector<Match> Verifier::matches(double least_score) const {
  std::vector<Match> all;
  for (const auto& [id, record] : records_) {
    if (record.verdicts.bestScore() < least_score) continue;
    Match& match =
        all.emplace_back(matchOf(id, record.verdicts, context_.collection.entry(id), query_.entry()));
    if (match.kind == MatchKind::kSimilar && !context_.options.runs(Stage::kPictures))
      match.kind = MatchKind::kUnrelated;
  }
  std::ranges::stable_sort(all, std::greater(), &Match::score);
  return all;
}

}  // namespace micc
