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

CloserLook::CloserLook(const Library& library, const Searcher& searcher, const WorkLimits& limits)
    : library_(library),
      searcher_(library.segments(), searcher.context().quantiser,
                {.most_copies = searcher.context().options.most_copies}),
      decoder_(library.vocabulary(), {library.settings(), SearchOptions().coding(), {Device::kCpu}}, limits),
      photo_look_(library, searcher.context().collection, limits) {}

std::optional<VideoId> CloserLook::videoToDecode(const FoundPair& pair) const {
  const Searcher::BothWays& found = pair.found;
  const Collection& collection = searcher_.context().collection;
  const VideoFacts facts = collection.entry(pair.query).facts;
  if (facts.isSoundAlone()) return std::nullopt;
  const double own = facts.duration;
  const double other = collection.entry(found.reference).facts.duration;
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
  std::map<VideoId, size_t> pairs = {};  // their numbers, by the other video
  bool has_inset = false;
  bool in_crowd = false;
  std::set<VideoId> settled = {};  // its partners that need no look
  std::optional<std::vector<Match>> matches = {};
};

std::optional<std::vector<Match>> CloserLook::searchFile(const Look& look) {
  const std::optional<std::string> path = library_.presentPath(look.video);
  if (!path) return std::nullopt;
  const DecodedQuery decoded = decoder_.decode(*path);
  if (!decoded.query) return std::nullopt;
  const bool everywhere = look.has_inset || !look.in_crowd;
  return searcher_.search(*decoded.query, [&](VideoId other) {
    return look.pairs.contains(other) ||
           (everywhere && other != look.video && !look.settled.contains(other) && library_.content(other));
  });
}

std::vector<CloserLook::Question> CloserLook::ask(std::span<const Question> questions,
                                                  std::vector<FoundPair>& pairs) {
  std::map<VideoId, Look> by_video;
  for (const auto& [number, video] : questions) {
    Look& look = by_video.try_emplace(video, Look{video}).first->second;
    look.pairs[partnerOf(video, pairs[number])] = number;
    look.has_inset |= isSmallInset(pairs[number].found.area);
    look.in_crowd |= pairs[number].found.in_crowd;
  }
  for (const FoundPair& pair : pairs) {
    for (const VideoId video : {pair.query, pair.found.reference}) {
      if (by_video.contains(video) && !pair.found.doubtful)
        by_video.at(video).settled.insert(partnerOf(video, pair));
    }
  }
  std::vector<Look> looks;
  looks.reserve(by_video.size());
  for (auto& [video, look] : by_video) looks.push_back(std::move(look));
  decoder_.forEach(looks.size(), [&](size_t number) { looks[number].matches = searchFile(looks[number]); });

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
      pairs.push_back({look.video, {match.reference, match, {}}});
  }
  return open;
}

void CloserLook::revise(std::vector<FoundPair>& pairs) {
  std::vector<Question> questions;
  for (size_t number = 0; number < pairs.size(); ++number) {
    const std::optional<VideoId> video = videoToDecode(pairs[number]);
    if (video && !photo_look_.concerns(pairs[number])) questions.push_back({number, *video});
  }
  ask(ask(questions, pairs), pairs);
  photo_look_.revise(pairs);
}

}  // namespace micc
