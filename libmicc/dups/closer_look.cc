#include "libmicc/dups/closer_look.h"

#include <algorithm>
#include <map>

namespace micc {
namespace {

// Stored thumbnails put the ends of a partial copy within about half a second. A video of up to this many
// seconds is worth decoding just to make them exact.
constexpr double kLongestForExactTimes = 300;
// A picture that fills less of the other than this must be seen large.
constexpr double kSmallInset = 0.5;
// The shorter file is cheaper to decode, and the choice then does not depend on which was indexed first.
constexpr double kClearlyLonger = 1.5;

VideoId partnerOf(VideoId video, const FoundPair& pair) {
  return video == pair.query ? pair.found.reference : pair.query;
}

}  // namespace

CloserLook::CloserLook(const Library& library, const Searcher& searcher, const WorkLimits& limits)
    : library_(library),
      searcher_(searcher),
      decoder_(library.vocabulary(), {library.settings(), SearchOptions().coding(), {Device::kCpu}}, limits) {
}

std::optional<VideoId> CloserLook::videoToDecode(const FoundPair& pair) const {
  const Searcher::BothWays& found = pair.found;
  const Collection& collection = searcher_.context().collection;
  const double own = collection.entry(pair.query).facts.duration;
  const double other = collection.entry(found.reference).facts.duration;
  const auto isWhole = [](const std::optional<Match>& match) {
    return match && match->kind == MatchKind::kDuplicate;
  };
  const bool exact_enough =
      isWhole(found.forward) || isWhole(found.backward) || std::min(own, other) > kLongestForExactTimes;
  if (!found.doubtful && exact_enough) return std::nullopt;
  if (std::min(found.area, 1 / found.area) < kSmallInset)
    return found.area < 1 ? pair.query : found.reference;
  if (std::max(own, other) > kClearlyLonger * std::min(own, other))
    return own < other ? pair.query : found.reference;
  return found.backward_is_better ? found.reference : pair.query;
}

void CloserLook::reviseWith(VideoId video, const std::vector<FoundPair*>& pairs) {
  const std::vector<LibraryFile> files = library_.references(video, "");
  const auto file = std::ranges::find(files, library_.content(video),
                                      [&](const LibraryFile& one) { return library_.contentAt(one.path); });
  if (file == files.end()) return;
  const DecodedQuery decoded = decoder_.decode(file->path);
  if (!decoded.query) return;
  const std::vector<Match> matches = searcher_.search(*decoded.query, [&](VideoId other) {
    return std::ranges::any_of(pairs,
                               [&](const FoundPair* pair) { return partnerOf(video, *pair) == other; });
  });
  for (FoundPair* pair : pairs) {
    const auto match = std::ranges::find(matches, partnerOf(video, *pair), &Match::reference);
    Searcher::BothWays& found = pair->found;
    if (match == matches.end() && !found.doubtful) continue;
    found.forward = found.backward = std::nullopt;
    if (match != matches.end()) (video == pair->query ? found.forward : found.backward) = *match;
  }
}

void CloserLook::revise(std::vector<FoundPair>& pairs) {
  std::map<VideoId, std::vector<FoundPair*>> by_video;
  for (FoundPair& pair : pairs) {
    if (const std::optional<VideoId> video = videoToDecode(pair)) by_video[*video].push_back(&pair);
  }
  const std::vector<std::pair<VideoId, std::vector<FoundPair*>>> looks(by_video.begin(), by_video.end());
  decoder_.forEach(looks.size(),
                   [&](size_t number) { reviseWith(looks[number].first, looks[number].second); });
}

}  // namespace micc
