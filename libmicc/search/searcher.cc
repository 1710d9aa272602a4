#include "libmicc/search/searcher.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "libmicc/search/remote_trials.h"

namespace micc {
namespace {

// Whether a search in the other direction could find the two videos to have more in common.
bool leavesDoubt(const Match& match) {
  constexpr double kFarFromAll = 0.7;
  if (match.kind == MatchKind::kExcerpt) return match.reference_share > kFarFromAll;
  if (match.kind == MatchKind::kContains) return match.query_share > kFarFromAll;
  // How alike an edited copy looks depends on which picture is laid on which.
  return match.kind != MatchKind::kDuplicate || match.doubtful ||
         match.stretches.front().likeness < kPlainLikeness;
}

// Whether the search for `first` counts first. That must not depend on which of the two is the query.
bool takesPrecedence(const VideoFacts& first, const VideoFacts& second) {
  return std::tie(first.duration, first.bit_rate) > std::tie(second.duration, second.bit_rate);
}

// Keeps the frame pairs of a stored query's candidates with the two videos exchanged, so that the backward
// searches need no look-up of their own. The pairs of a long video go to a scratch file.
class BackwardCandidates {
 public:
  BackwardCandidates(VideoId query, const SearchOptions& options) : query_(query), options_(options) {}

  void add(const Candidate& forward, Span window) {
    std::map<double, Pairs> by_window;
    for (const auto& [query_time, reference_time, score, correspondences] : forward.pairs) {
      if (!window.holds(query_time)) continue;
      for (Span backward = windowAt(std::max(0.0, reference_time - kWindowMargin), options_);
           backward.start <= reference_time + kWindowMargin; backward = windowAt(backward.end, options_)) {
        Pairs& pairs = by_window[backward.start];
        pairs.heads.push_back(
            {reference_time, query_time, score, static_cast<uint32_t>(correspondences.size())});
        for (const auto& [query, reference, weight] : correspondences) {
          pairs.correspondences.push_back(forward.mirrored
                                              ? Correspondence{reference.mirrored(), query.mirrored(), weight}
                                              : Correspondence{reference, query, weight});
        }
      }
    }
    for (const auto& [start, pairs] : by_window) {
      records_[forward.reference][start][forward.mirrored].push_back(spool_.size());
      spool_.append(asBytes(pairs.heads));
      spool_.append(asBytes(pairs.correspondences));
    }
  }

  // Gives the verifier the candidates of each window of `reference`, which is now the query.
  void verify(VideoId reference, double interval, Verifier& verifier) {
    for (const auto& [start, records] : records_[reference]) {
      const Span window = windowAt(start, options_);
      std::vector<Candidate> candidates;
      for (const auto& [mirrored, numbers] : records) {
        Candidate& candidate =
            candidates.emplace_back(Candidate{query_, mirrored, interval, 1, read(numbers)});
        candidate.seeds = findSeeds(candidate, window, options_);
      }
      verifier.verify(candidates, window);
    }
  }

 private:
  // A FramePair with the count of its correspondences in place of them.
  struct Head {
    double query_time;
    double reference_time;
    float score;
    uint32_t count;
  };
  struct Pairs {
    std::vector<Head> heads;
    std::vector<Correspondence> correspondences;
  };

  std::vector<FramePair> read(const std::vector<size_t>& records) const {
    Pairs all;
    for (const size_t record : records) {
      appendValues(spool_.at(record), all.heads);
      appendValues(spool_.at(record + 1), all.correspondences);
    }
    std::vector<FramePair> pairs;
    auto next = all.correspondences.begin();
    for (const auto& [query_time, reference_time, score, count] : all.heads) {
      pairs.push_back({query_time, reference_time, score, {next, next + count}});
      next += count;
    }
    std::ranges::stable_sort(pairs, {}, &FramePair::query_time);
    return pairs;
  }

  VideoId query_;
  const SearchOptions& options_;
  Spool spool_{kQueryPostingsMemory};
  // Where in the spool the pairs are, by reference, the start of its window, and mirroring.
  std::map<VideoId, std::map<double, std::map<bool, std::vector<size_t>>>> records_;
};

// Makes up the length of a ranking with videos that nothing points to.
void fillRanking(std::vector<Match>& ranking, size_t length, const Collection& collection,
                 const ReferenceFilter& wanted) {
  std::set<VideoId> ranked;
  for (const Match& match : ranking) ranked.insert(match.reference);
  for (uint32_t index = 0; index < collection.indexes().size(); ++index) {
    const uint32_t videos = collection.indexes()[index].videoCount();
    for (VideoId id{index, 0}; id.video < videos && ranking.size() < length; ++id.video) {
      if (!ranked.contains(id) && wanted(id)) ranking.push_back({.reference = id, .stretches = {Stretch()}});
    }
  }
}

// Leaves out what the matches by picture say already, and those of them that say less.
void addMatchesBySound(std::vector<Match>& ranking, std::vector<Match> heard) {
  // Sound often goes on a little beyond the pictures that could be compared.
  constexpr double kShownShare = 0.8;
  for (Match& match : heard) {
    const auto seen = std::ranges::find(ranking, match.reference, &Match::reference);
    if (seen != ranking.end() && !isCopy(match.kind)) continue;
    if (seen != ranking.end() && !isCopy(seen->kind)) {
      ranking.erase(seen);
    } else if (seen != ranking.end()) {
      std::vector<Span> shown;
      for (const Stretch& stretch : seen->stretches) {
        if (stretch.by == Basis::kBoth) shown.push_back(stretch.query);
      }
      std::erase_if(match.stretches, [&](const Stretch& stretch) {
        return secondsCovered({&stretch.query, 1}, shown) >= kShownShare * stretch.query.length();
      });
    }
    if (!match.stretches.empty()) ranking.push_back(std::move(match));
  }
  std::ranges::stable_sort(ranking, std::greater(), &Match::score);
}

}  // namespace

Searcher::Searcher(std::vector<Index> indexes, const Quantiser& quantiser, const SearchOptions& options)
    : context_{Collection(std::move(indexes)), quantiser, options} {
  if (!options.runs(Stage::kGeometry)) context_.norms = context_.collection.keyframeNorms();
}

std::vector<Match> Searcher::search(const Query& query, const ReferenceFilter& wanted,
                                    const TrialObserver& observer, const HearingObserver& listener) const {
  const SearchOptions& options = context_.options;
  const bool similar = options.similar && options.runs(Stage::kPictures);
  const double least_of_kind = options.top > 0 ? 0 : similar ? kSimilarScore : kCopyScore;
  const double least_score = std::max(least_of_kind, options.least_score);
  const Soundtrack sound(query.entry.sound, query.sound);
  const bool by_picture = options.by != SearchBy::kSound && query.entry.hasUsablePicture();
  const bool by_sound = options.seeksSoundOf(query.entry) && !sound.outline().passages.empty();
  if (!by_picture && !by_sound) return {};
  std::vector<Match> ranking;
  if (by_picture) {
    const RemoteTrials remote(context_, query);
    Verifier verifier(context_, filmstripOf(query), sound, wanted, observer, observer ? nullptr : &remote);
    for (const Span window : windowsOf(query.entry, options))
      verifier.verify(findCandidates(context_, query, window), window);
    ranking = verifier.matches(least_score);
  }
  if (by_sound)
    addMatchesBySound(ranking,
                      searchSound(context_.collection, query.entry, sound, wanted, least_score, listener));
  if (options.top > 0) ranking.resize(std::min<size_t>(ranking.size(), options.top));
  if (options.least_score == 0) fillRanking(ranking, options.top, context_.collection, wanted);
  for (Match& match : ranking)
    std::erase_if(match.stretches,
                  [&](const Stretch& stretch) { return stretch.score < options.least_score; });
  return ranking;
}

std::vector<Searcher::BothWays> Searcher::searchBothWays(VideoId id, const HitSource& hits,
                                                         const ReferenceFilter& wanted,
                                                         const TrialObserver& observer) const {
  // From this score on, a reference had enough features in common for its pictures to be compared.
  const double least_score = judge(Evidence{.support = kLeastSupport}).stretch.score;
  const Filmstrip query = context_.collection.filmstrip(id);
  Verifier forward(context_, query, context_.collection.soundtrack(id), wanted, observer);
  BackwardCandidates backward_candidates(id, context_.options);
  for (const Span window : windowsOf(query.entry(), context_.options)) {
    const std::vector<Candidate> candidates = findCandidates(context_, query.entry(), window, hits);
    forward.verify(candidates, window);
    for (const Candidate& candidate : candidates) {
      if (forward.bestScore(candidate.reference) >= least_score) backward_candidates.add(candidate, window);
    }
  }

  std::vector<BothWays> found;
  const std::vector<Match> matches = forward.matches(0);
  const auto similar = std::ranges::count(matches, MatchKind::kSimilar, &Match::kind);
  for (const Match& match : matches) {
    if (!isCopy(match.kind) && !match.doubtful) continue;
    const double area = match.stretches.front().area();
    const bool in_crowd = similar > (match.kind == MatchKind::kSimilar);
    // A template or a background that it shares with others accounts for all but the nearest misses.
    constexpr double kNearestMiss = 0.44;
    if (in_crowd && match.score() < kNearestMiss && !isSmallInset(area)) continue;
    BothWays& both =
        found.emplace_back(BothWays{match.reference, {}, {}, match.doubtful, false, area, in_crowd});
    if (isCopy(match.kind)) both.forward = match;
    const Filmstrip reference = context_.collection.filmstrip(match.reference);
    const bool backward_first = takesPrecedence(reference.entry().facts, query.entry().facts);
    if (backward_first || leavesDoubt(match)) {
      Verifier backward(context_, reference, context_.collection.soundtrack(match.reference),
                        [](VideoId) { return true; });
      backward_candidates.verify(match.reference, context_.collection.interval(id), backward);
      for (Match& copy : backward.matches(kCopyScore)) both.backward = std::move(copy);
      both.backward_is_better = backward.bestScore(id) > match.score();
      // The direction that is sure speaks for both.
      if (both.backward && both.backward->doubtful != match.doubtful) {
        (match.doubtful ? both.forward : both.backward).reset();
        both.doubtful = false;
      }
      if (backward_first && both.backward && !leavesDoubt(*both.backward)) both.forward.reset();
    }
  }
  return found;
}

}  // namespace micc
