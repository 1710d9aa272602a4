#include "libmicc/search/pursuit.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <set>

#include "libmicc/io/parallel.h"
#include "libmicc/search/candidate.h"
#include "libmicc/search/verdict.h"

namespace micc {
namespace {

// For each window of the query: how many seeds may prove to be nothing, for one video and in all, before
// the weaker ones are left untried. Seeds that look alike but are no copy use up the second far more
// slowly, so that a copy is still found among many recordings of one scene.
constexpr int kFailuresPerVideo = 3;
constexpr double kFailuresPerWindow = 12;
constexpr double kSimilarFailure = 0.05;
// A long scene that only resembles a video could be followed from every window, in quadratic time. So
// failures of over kLongFailure seconds may add up to only a few passes over the query.
constexpr double kLongFailure = 15;
constexpr double kWastedPasses = 3;
constexpr double kWastedSeconds = 120;
// The strongest seeds are compared as whole pictures too, for footage with few features.
constexpr double kWholePictureTries = 1;
// Features in about this many places must agree before pictures are compared.
constexpr double kLeastSupport = 10;
constexpr double kCopySupport = 20;

// A stored video has one word for each feature, and so finds fewer.
constexpr double kSingleWordSupportFactor = 1.3;

// Takes 0 to 0, `middle` to a half, and everything below 1.
double squash(double value, double middle) { return value / (value + middle); }

// What the pictures do not bear out can still be ranked, below all that they do.
double scoreOfSupport(double support) { return kSimilarScore * squash(support, kCopySupport); }

// A stretch from votes alone.
Stretch stretchOfVotes(const Seed& seed, double score, double interval, const Filmstrip& reference,
                       const Filmstrip& query) {
  // Strays that happen to lie on the line would stretch it.
  constexpr double kLeastShareOfBest = 0.2;
  double best = 0;
  for (const Vote& vote : seed.votes) best = std::max<double>(best, vote.pair->score);
  Span span = {query.duration(), 0};
  for (const Vote& vote : seed.votes) {
    if (vote.pair->score < kLeastShareOfBest * best) continue;
    span = {std::min(span.start, vote.query_time - interval / 2),
            std::max(span.end, vote.query_time + interval)};
  }
  const auto within = [](double start, double end, const Filmstrip& video) {
    return Span{std::clamp(start, 0.0, video.duration()), std::clamp(end, 0.0, video.duration())};
  };
  return {.score = score,
          .query = within(span.start, span.end, query),
          .reference = within(span.start + seed.offset, span.end + seed.offset, reference),
          .edits = {.mirrored = seed.votes.front().pair->mirrored}};
}

class Search {
 public:
  explicit Search(const Pursuit& pursuit)
      : collection_(pursuit.collection),
        options_(pursuit.options),
        query_(pursuit.query),
        wanted_(pursuit.wanted),
        support_factor_(pursuit.words_per_feature == 1 ? kSingleWordSupportFactor : 1) {}

  std::vector<Match> run(std::span<const FramePair> pairs) {
    while (!pairs.empty()) {
      const auto end = std::find_if(pairs.begin(), pairs.end(), [&](const FramePair& pair) {
        return pair.video != pairs[0].video || pair.mirrored != pairs[0].mirrored;
      });
      vote({pairs.begin(), end});
      pairs = {end, pairs.end()};
    }
    leads_.sort([](const Lead& a, const Lead& b) { return a.seed.score > b.seed.score; });
    while (!leads_.empty()) {
      std::vector<Trial> trials = nextTrials();
      examineAll(trials);
      for (const Trial& trial : trials) conclude(trial);
    }
    return matches();
  }

 private:
  struct Lead {
    VideoId video;
    Seed seed;
  };
  struct Trial {
    Lead lead;
    bool among_strongest;
    Finding finding = {};
  };
  struct FailureRecord {
    std::map<int, int> window_failures;
    double wasted_seconds = 0;
  };

  const Index& indexOf(VideoId video) const { return collection_.indexes()[video.index]; }
  double intervalOf(VideoId video) const {
    return std::max(1.0, indexOf(video).settings().features.keyframes.interval);
  }
  Candidate& candidate(VideoId video) {
    return candidates_.try_emplace(video, indexOf(video), video).first->second;
  }

  bool isWanted(VideoId video) {
    const auto [place, is_new] = wanted_videos_.try_emplace(video);
    if (is_new) place->second = wanted_(video);
    return place->second;
  }

  void vote(std::span<const FramePair> pairs) {
    const VideoId video = pairs[0].video;
    const std::vector<Vote>& votes = candidate(video).takeVotes(pairs, query_.entry());
    if (!options_.runs(Stage::kGeometry)) {
      leads_.push_back({video, strongestOffset(votes, intervalOf(video))});
      return;
    }
    for (Seed& seed : findSeeds(votes, intervalOf(video))) leads_.push_back({video, std::move(seed)});
  }

  // Leads are to be followed strongest first, each knowing what came of those before. Chooses some that no
  // earlier one can have a bearing on, so that they can be examined side by side, and drops the spent ones.
  std::vector<Trial> nextTrials() {
    constexpr size_t kMostTrials = 64;
    constexpr size_t kMostDeferred = 1024;
    const double most_failures =
        options_.runs(Stage::kGeometry) ? kFailuresPerWindow + static_cast<double>(options_.top) : INFINITY;
    std::vector<Trial> trials;
    std::set<VideoId> busy_videos;
    std::map<int, int> open_in_window;
    size_t deferred = 0;
    for (auto lead = leads_.begin();
         lead != leads_.end() && trials.size() < kMostTrials && deferred < kMostDeferred;) {
      const auto& [video, seed] = *lead;
      const double failures = window_failures_[seed.window];
      if (failures >= most_failures || isSpent(video, seed.window)) {
        lead = leads_.erase(lead);
        continue;
      }
      int& open = open_in_window[seed.window];
      const bool among_strongest = failures < kWholePictureTries;
      if (busy_videos.contains(video) || failures + open >= most_failures || (among_strongest && open > 0)) {
        busy_videos.insert(video);
        ++open;
        ++deferred;
        ++lead;
        continue;
      }
      if (std::optional<Seed> rest = isWanted(video) ? candidate(video).unexplained(seed) : std::nullopt) {
        trials.push_back({{video, std::move(*rest)}, among_strongest});
        busy_videos.insert(video);
        ++open;
      }
      lead = leads_.erase(lead);
    }
    return trials;
  }

  bool isSpent(VideoId video, int window) {
    const auto record = records_.find(video);
    return record != records_.end() &&
           (record->second.window_failures[window] >= kFailuresPerVideo ||
            record->second.wasted_seconds > kWastedPasses * query_.duration() + kWastedSeconds);
  }

  void conclude(const Trial& trial) {
    const auto& [video, seed] = trial.lead;
    if (candidate(video).add(trial.finding, query_)) return;
    const Stretch& stretch = trial.finding.stretch;
    FailureRecord& record = records_[video];
    ++record.window_failures[seed.window];
    if (stretch.query.length() > kLongFailure) record.wasted_seconds += stretch.query.length();
    window_failures_[seed.window] += stretch.score >= kSimilarScore ? kSimilarFailure : 1;
  }

  // A filmstrip keeps the pictures that it has decoded, so each thread needs its own, and a few are kept.
  void examineAll(std::vector<Trial>& trials) {
    constexpr size_t kReferencesKept = 64;
    if (references_.size() > kReferencesKept) references_.clear();
    for (const Trial& trial : trials)
      references_.try_emplace(trial.lead.video, candidate(trial.lead.video).filmstrip());
    while (queries_.size() < std::min<size_t>(threadCount(), trials.size())) queries_.push_back(query_);
    std::atomic<size_t> next = 0;
    parallelFor(std::min(queries_.size(), trials.size()), 1, [&](size_t thread, size_t) {
      for (size_t number = next++; number < trials.size(); number = next++) {
        auto& [lead, among_strongest, finding] = trials[number];
        finding = examine(lead, references_.at(lead.video), queries_[thread], among_strongest);
      }
    });
  }

  Finding examine(const Lead& lead, const Filmstrip& reference, const Filmstrip& query,
                  bool among_strongest) const {
    const Seed& seed = lead.seed;
    const auto fromVotes = [&](double score) {
      return Finding{stretchOfVotes(seed, score, intervalOf(lead.video), reference, query_)};
    };
    if (!options_.runs(Stage::kGeometry)) {
      const size_t keyframes =
          std::min(query_.entry().keyframe_times.size(), reference.entry().keyframe_times.size());
      return fromVotes(squash(seed.score / static_cast<double>(keyframes), options_.copyCosine()));
    }

    Geometry geometry = fitGeometry(seed, query_.aspect(), reference.aspect());
    geometry.support *= support_factor_;
    if (!options_.runs(Stage::kPictures)) return fromVotes(squash(geometry.support, kCopySupport));

    Finding best = fromVotes(scoreOfSupport(geometry.support));
    const auto consider = [&](const Geometry& hypothesis) {
      const std::optional<Finding> finding =
          verify(reference, query, hypothesis, options_.runs(Stage::kMotion));
      if (finding && finding->stretch.score > best.stretch.score) best = *finding;
    };
    if (geometry.support >= kLeastSupport) consider(geometry);
    if (best.stretch.score < kSimilarScore && among_strongest) consider(wholePictureGeometry(seed));
    return best;
  }

  std::vector<Match> matches() {
    std::vector<Match> all;
    for (const auto& [id, video] : candidates_) {
      if (!video.hasFindings()) continue;
      Match match = video.match(query_);
      if (match.kind == MatchKind::kSimilar && !options_.runs(Stage::kPictures))
        match.kind = MatchKind::kUnrelated;
      all.push_back(std::move(match));
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const Match& a, const Match& b) { return a.score() > b.score(); });
    if (options_.top > 0) fillRanking(all);
    return all;
  }

  // Cuts a ranking to its length, or makes that up with videos that nothing points to.
  void fillRanking(std::vector<Match>& ranking) {
    const size_t length = options_.top;
    ranking.resize(std::min(ranking.size(), length));
    for (uint32_t index = 0; index < collection_.indexes().size(); ++index) {
      for (VideoId id{index, 0}; id.video < indexOf(id).videoCount() && ranking.size() < length; ++id.video) {
        if (!candidate(id).hasFindings() && isWanted(id)) ranking.push_back(candidate(id).match(query_));
      }
    }
  }

  const Collection& collection_;
  const SearchOptions& options_;
  const Filmstrip& query_;
  const std::function<bool(VideoId)>& wanted_;
  double support_factor_;
  std::map<VideoId, bool> wanted_videos_;
  std::map<VideoId, Candidate> candidates_;
  std::map<VideoId, Filmstrip> references_;
  std::vector<Filmstrip> queries_;
  std::list<Lead> leads_;
  std::map<VideoId, FailureRecord> records_;
  std::map<int, double> window_failures_;
};

}  // namespace

std::vector<Match> pursuePairs(const Pursuit& pursuit, std::span<const FramePair> pairs) {
  return Search(pursuit).run(pairs);
}

double leastComparedScore() { return scoreOfSupport(kLeastSupport); }

}  // namespace micc
