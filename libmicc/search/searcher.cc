#include "libmicc/search/searcher.h"

#include <algorithm>
#include <tuple>

#include "libmicc/search/pursuit.h"

namespace micc {
namespace {

// Whether a search in the other direction could find the two videos to have more in common.
bool leavesDoubt(const Match& match) {
  constexpr double kFarFromAll = 0.7;
  if (match.kind == MatchKind::kExcerpt) return match.reference_share > kFarFromAll;
  if (match.kind == MatchKind::kContains) return match.query_share > kFarFromAll;
  // How alike an edited copy looks depends on which picture is laid on which.
  return match.kind != MatchKind::kDuplicate || match.stretches.front().likeness < kPlainLikeness;
}

// Whether the search for `video` counts first. That must not depend on which of the two is the query.
bool leads(const VideoEntry& video, const VideoEntry& other) {
  return std::tie(video.facts.duration, video.facts.bit_rate) >
         std::tie(other.facts.duration, other.facts.bit_rate);
}

}  // namespace

struct Searcher::State {
  Collection collection;
  const Quantiser& quantiser;
  SearchOptions options;
  std::vector<float> norms;  // only where votes are the last word
};

Searcher::Searcher(std::vector<Index> indexes, const Quantiser& quantiser, const SearchOptions& options)
    : state_(std::make_unique<State>(State{Collection(std::move(indexes)), quantiser, options, {}})) {
  if (!options.runs(Stage::kGeometry)) state_->norms = state_->collection.keyframeNorms();
}

Searcher::~Searcher() = default;

std::vector<Match> Searcher::search(const Query& query, const std::function<bool(VideoId)>& wanted,
                                    const NeighbourhoodSource& source) const {
  if (!query.entry.hasUsablePicture()) return {};
  const auto& [collection, quantiser, options, norms] = *state_;
  std::vector<Match> matches =
      pursuePairs({collection, options, {query.entry, query.thumbnails}, query.words_per_feature, wanted},
                  findFramePairs(collection, quantiser, query, options, norms, source));
  std::erase_if(matches, [&, top = options.top, similar = options.similar](const Match& match) {
    return top == 0 && !isCopy(match.kind) && !(similar && match.kind == MatchKind::kSimilar);
  });
  return matches;
}

std::vector<Searcher::BothWays> Searcher::searchBothWays(VideoId own, const Query& query,
                                                         const std::function<bool(VideoId)>& wanted) const {
  if (!query.entry.hasUsablePicture()) return {};
  const auto& [collection, quantiser, options, norms] = *state_;
  const std::vector<FramePair> pairs = findFramePairs(collection, quantiser, query, options, norms, {});
  std::vector<BothWays> found;
  for (const Match& forth :
       pursuePairs({collection, options, {query.entry, query.thumbnails}, 1, wanted}, pairs)) {
    if (forth.score() < leastComparedScore()) break;
    BothWays both{forth.reference, isCopy(forth.kind) ? std::optional(forth) : std::nullopt, {}};
    const Index& index = collection.indexes()[both.other.index];
    const Index::Video other = index.video(both.other.video);
    const bool other_leads = leads(other.entry, query.entry);
    if (other_leads || leavesDoubt(forth)) {
      const std::vector<Match> back =
          pursuePairs({collection, options, {index, other}, 1, [](VideoId) { return true; }},
                      turnedRound(pairs, both.other, own));
      if (!back.empty() && isCopy(back[0].kind)) both.back = back[0];
      if (other_leads && both.back && !leavesDoubt(*both.back)) both.forth.reset();
    }
    if (both.forth || both.back) found.push_back(std::move(both));
  }
  return found;
}

}  // namespace micc
