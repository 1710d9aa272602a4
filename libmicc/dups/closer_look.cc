#include "libmicc/dups/closer_look.h"

#include <algorithm>
#include <map>
#include <set>

namespace micc {
namespace {

// Stored thumbnails put the ends of a partial copy within about half a second. A video of up to this many
// seconds is worth decoding just to make them exact.
constexpr double kLongestForExactTimes = 300;
// A picture that fills less of the other than this must be seen large.
constexpr double kInsetToDecode = 0.5;
// The shorter file is cheaper to decode, and the choice then does not depend on which was indexed first.
constexpr double kClearlyLonger = 1.5;

VideoId partnerOf(VideoId video, const FoundPair& pair) {
  return video == pair.query ? pair.found.reference : pair.query;
}

}  // namespace

CloserLook::CloserLook(const Library& library, const Searcher& searcher, const SearchScope& scope,
                       const WorkLimits& limits, const NodeComparer* nodes)
    : library_(library),
      collection_(searcher.context().collection),
      limits_(limits),
      nodes_(nodes),
      file_searcher_(searcher, scope, library.vocabulary(), library.settings(), limits) {}

std::optional<VideoId> CloserLook::videoToDecode(const FoundPair& pair) const {
  const Searcher::BothWays& found = pair.found;
  const VideoFacts facts = collection_.entry(pair.query).facts;
  if (facts.isSoundAlone()) return std::nullopt;
  const double own = facts.duration;
  const double other = collection_.entry(found.reference).facts.duration;
  const auto isWhole = [](const std::optional<Match>& match) {
    return match && match->kind == MatchKind::kDuplicate;
  };
  const bool exact_enough =
      isWhole(found.forward) || isWhole(found.backward) || std::min(own, other) > kLongestForExactTimes;
  if (!found.doubtful && exact_enough) return std::nullopt;
  if (std::min(found.area, 1 / found.area) < kInsetToDecode)
    return found.area < 1 ? pair.query : found.reference;
  if (std::max(own, other) > kClearlyLonger * std::min(own, other))
    return own < other ? pair.query : found.reference;
  return found.backward_is_better ? found.reference : pair.query;
}

struct CloserLook::Look {
  VideoId video;
  size_t round;
  std::map<VideoId, size_t> pairs = {};  // their numbers, by the other video
  bool has_inset = false;
  bool in_crowd = false;
  std::set<VideoId> settled = {};  // its partners that need no look
  FileMatches matches = {};
};

void CloserLook::searchFiles(std::vector<Look>& looks) {
  std::vector<FileSearch> searches;
  std::vector<Look*> present;
  for (Look& look : looks) {
    const std::optional<std::string> path = library_.presentPath(look.video);
    if (!path) continue;
    present.push_back(&look);
    searches.push_back({look.video, *path, {}, look.has_inset || !look.in_crowd, look.settled});
    for (const auto& [other, number] : look.pairs) searches.back().partners.insert(other);
  }
  TaskFiles here;
  std::vector<FileMatches> found =
      nodes_ ? nodes_->searchFiles(searches) : file_searcher_.search(searches, here);
  for (size_t number = 0; number < present.size(); ++number)
    present[number]->matches = std::move(found[number]);
}

std::vector<CloserLook::Question> CloserLook::ask(std::span<const Question> questions,
                                                  std::vector<FoundPair>& pairs) {
  std::map<std::pair<size_t, VideoId>, Look> by_video;
  for (const auto& [number, video] : questions) {
    const size_t round = pairs[number].round;
    Look& look = by_video.try_emplace({round, video}, Look{video, round}).first->second;
    look.pairs[partnerOf(video, pairs[number])] = number;
    look.has_inset |= isSmallInset(pairs[number].found.area);
    look.in_crowd |= pairs[number].found.in_crowd;
  }
  for (const FoundPair& pair : pairs) {
    for (const VideoId video : {pair.query, pair.found.reference}) {
      if (by_video.contains({pair.round, video}) && !pair.found.doubtful)
        by_video.at({pair.round, video}).settled.insert(partnerOf(video, pair));
    }
  }
  std::vector<Look> looks;
  looks.reserve(by_video.size());
  for (auto& [video, look] : by_video) looks.push_back(std::move(look));
  searchFiles(looks);

  std::vector<Question> open;
  for (const Look& look : looks) {
    for (const auto& [other, number] : look.pairs) {
      Searcher::BothWays& found = pairs[number].found;
      const bool is_copy = look.matches && std::ranges::count(*look.matches, other, &Match::reference) > 0;
      if (!look.matches || (!is_copy && found.doubtful && !look.has_inset &&
                            (found.forward || found.backward || !found.in_crowd)))
        open.push_back({number, other});
      if (is_copy || (look.matches && found.doubtful)) found.forward = found.backward = std::nullopt;
    }
    for (const Match& match : look.matches.value_or(std::vector<Match>()))
      pairs.push_back({look.video, {match.reference, match, {}}, look.round});
  }
  return open;
}

bool CloserLook::arePhotos(const FoundPair& pair) const {
  return collection_.entry(pair.query).facts.still && collection_.entry(pair.found.reference).facts.still;
}

void CloserLook::revisePhotos(std::vector<FoundPair>& pairs) {
  std::map<VideoId, std::string> paths;
  const auto pathOf = [&](VideoId photo) {
    return paths.contains(photo) ? paths[photo] : paths[photo] = library_.presentPath(photo).value_or("");
  };
  std::vector<PhotoPair> photos;
  std::vector<FoundPair*> origins;
  for (FoundPair& pair : pairs) {
    if (!arePhotos(pair)) continue;
    origins.push_back(&pair);
    photos.push_back({pair.query, pair.found, pathOf(pair.query), pathOf(pair.found.reference)});
  }
  TaskFiles here;
  nodes_ ? nodes_->comparePhotos(photos) : comparePhotos(photos, collection_, limits_, here);
  for (size_t number = 0; number < photos.size(); ++number)
    origins[number]->found = std::move(photos[number].found);
}

void CloserLook::revise(std::vector<FoundPair>& pairs) {
  std::vector<Question> questions;
  for (size_t number = 0; number < pairs.size(); ++number) {
    const std::optional<VideoId> video = videoToDecode(pairs[number]);
    if (video && !arePhotos(pairs[number])) questions.push_back({number, *video});
  }
  ask(ask(questions, pairs), pairs);
  std::ranges::stable_sort(pairs, {}, &FoundPair::round);
  revisePhotos(pairs);
}

}  // namespace micc
