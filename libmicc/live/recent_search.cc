#include "libmicc/live/recent_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libmicc/live/airings.h"

namespace micc {
namespace {

// The window moves by whole steps of the Hough voting, so that its slots stay where they are.
constexpr double kWindowStep = 4;
constexpr Span kAllTime = {0, INFINITY};

}  // namespace

void RecentSearch::add(const Query& part) {
  const Filmstrip pictures = filmstripOf(part);
  for (int number = 0; number < pictures.size(); ++number)
    thumbnails_.push_back({pictures.time(number), pictures.picture(number)});
  for (size_t number = 0; number < part.postings.keyframes(); ++number)
    keyframes_.push_back({part.entry.keyframe_times[number], part.postings.read(number, number + 1)});
  words_per_feature_ = part.words_per_feature;

  origin_ = std::max(0.0, std::floor((window().end - kStreamWindow) / kWindowStep) * kWindowStep);
  while (thumbnails_.front().time < origin_) thumbnails_.pop_front();
  while (!keyframes_.empty() && keyframes_.front().time < origin_) keyframes_.pop_front();
}

void RecentSearch::forgetReferences() {
  candidates_.clear();
  on_air_.clear();
  looked_up_ = -1;
  afresh_ = true;
}

void RecentSearch::lookUp(const SearchContext& context) {
  Query fresh{.entry = {}, .words_per_feature = words_per_feature_};
  for (CodedKeyframe& keyframe : keyframes_) {
    if (keyframe.time <= looked_up_) continue;
    for (Posting& posting : keyframe.postings) posting.keyframe = fresh.postings.keyframes();
    fresh.postings.append(keyframe.postings);
    fresh.entry.keyframe_times.push_back(keyframe.time - origin_);
    looked_up_ = keyframe.time;
  }
  if (!fresh.entry.hasUsablePicture()) return;
  for (Candidate& found : findCandidates(context, fresh, kAllTime)) {
    std::vector<FramePair> pairs = std::exchange(found.pairs, {});
    found.seeds.clear();
    Candidate& known = candidates_.try_emplace({found.reference, found.mirrored}, found).first->second;
    for (FramePair& pair : pairs) known.pairs.emplace_back(std::move(pair)).query_time += origin_;
  }
}

// In the window's times. Frame pairs that are no longer of use are dropped.
std::vector<Candidate> RecentSearch::presentCandidates(const SearchOptions& options) {
  const double now = window().end;
  std::erase_if(on_air_, [&](const auto& one) { return now > one.second.end + kLatestVerdict; });
  std::vector<Candidate> present;
  for (auto& [key, candidate] : candidates_) {
    double from = afresh_ ? origin_ : now - kStreamLookout;
    if (const auto aired = on_air_.find(key.first); aired != on_air_.end())
      from = std::min(from, aired->second.start - kWindowMargin);
    std::erase_if(candidate.pairs,
                  [&](const FramePair& pair) { return pair.query_time < std::max(from, origin_); });
    if (candidate.pairs.empty()) continue;
    Candidate& shifted = present.emplace_back(candidate);
    for (FramePair& pair : shifted.pairs) pair.query_time -= origin_;
    shifted.seeds = findSeeds(shifted, kAllTime, options);
  }
  std::erase_if(candidates_, [](const auto& one) { return one.second.pairs.empty(); });
  afresh_ = false;
  return present;
}

Filmstrip RecentSearch::filmstrip() const {
  const auto entry = std::make_shared<VideoEntry>();
  for (const CodedKeyframe& keyframe : keyframes_) entry->keyframe_times.push_back(keyframe.time - origin_);
  for (const auto& [time, picture] : thumbnails_) entry->addThumbnail(time - origin_, picture);
  return {entry, [this](int number) -> const Image& { return thumbnails_[number].picture; }};
}

std::vector<Match> RecentSearch::search(const SearchContext& context, const ReferenceFilter& wanted) {
  lookUp(context);
  Verifier verifier(context, filmstrip(), Soundtrack(), wanted);
  verifier.verify(presentCandidates(context.options), kAllTime);
  std::vector<Match> matches = verifier.matches(kCopyScore);
  for (Match& match : matches) {
    std::optional<Span> going_on;
    for (Stretch& stretch : match.stretches) {
      const Span span = stretch.query = {stretch.query.start + origin_, stretch.query.end + origin_};
      if (window().end > span.end + kLatestVerdict) continue;
      const Span before = going_on.value_or(span);
      going_on = {std::min(before.start, span.start), std::max(before.end, span.end)};
    }
    if (going_on) on_air_[match.reference] = *going_on;
  }
  return matches;
}

}  // namespace micc
