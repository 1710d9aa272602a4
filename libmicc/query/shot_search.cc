#include "libmicc/query/shot_search.h"

#include <algorithm>

#include "libmicc/io/parallel.h"
#include "libmicc/query/shot_fit.h"
#include "libmicc/search/aligned_videos.h"

namespace micc {
namespace {

// The numbers of the times within `span`, from the first up to the second.
std::pair<size_t, size_t> numbersWithin(const std::vector<double>& times, Span span) {
  return {std::ranges::lower_bound(times, span.start) - times.begin(),
          std::ranges::lower_bound(times, span.end) - times.begin()};
}

// With times from the start of the shot.
Query shotOf(const Query& query, Span shot) {
  const VideoEntry& whole = query.entry;
  Query part{.entry = {whole.path, whole.facts, {}, {}, {}}, .words_per_feature = query.words_per_feature};
  part.entry.facts.duration = shot.length();
  const auto [first, last] = numbersWithin(whole.keyframe_times, shot);
  for (size_t keyframe = first; keyframe < last; ++keyframe) {
    std::vector<Posting> postings = query.postings.read(keyframe, keyframe + 1);
    for (Posting& posting : postings) posting.keyframe = keyframe - first;
    part.postings.append(postings);
    part.entry.keyframe_times.push_back(whole.keyframe_times[keyframe] - shot.start);
  }
  for (auto [number, end] = numbersWithin(whole.thumbnail_times, shot); number < end; ++number) {
    part.thumbnails.append(query.thumbnails.at(number));
    part.entry.thumbnail_times.push_back(whole.thumbnail_times[number] - shot.start);
    part.entry.blank.push_back(whole.blank[number]);
  }
  return part;
}

// Lays some of the reference's thumbnails on the query's frames for them.
std::optional<bool> picturesCarryOn(const Filmstrip& reference, const Filmstrip& query,
                                    const Stretch& stretch, Span span) {
  constexpr size_t kMostSamples = 16;
  constexpr float kAlike = 0.6F;
  constexpr double kLeastAlikeShare = 0.75;
  // Seconds. Nearer to a cut, the line may put a picture on its other side.
  constexpr double kMargin = 0.1;
  const TimeMap line{stretch.referenceTime(span.start), span.start, 1 / stretch.speed};
  const auto [from, to] =
      std::minmax({line.toReference(span.start + kMargin), line.toReference(span.end - kMargin)});
  const auto [first, last] = numbersWithin(reference.entry().thumbnail_times, {from, to});
  int samples = 0;
  int alike = 0;
  for (size_t number = first; number < last; number += 1 + (last - first) / kMostSamples, ++samples) {
    const auto stored = static_cast<int>(number);
    const FrameNumbers frames = {stored, query.nearest(line.toQuery(reference.time(stored)))};
    std::optional<AlignedVideos> videos = AlignedVideos::make(reference, query, {stretch.transform}, frames);
    alike += videos ? correlation(videos->referenceDetail(stored), videos->queryDetail(frames.query)) > kAlike
                    : reference.blank(stored) && query.blank(frames.query);
  }
  return samples == 0 ? std::nullopt : std::optional(alike >= kLeastAlikeShare * samples);
}

// In the shot's own time.
std::vector<SourcedSpan> searchShot(const Searcher& searcher, const Query& shot,
                                    const ReferenceFilter& wanted) {
  // A longer shot shows its speed.
  constexpr double kLongestFitted = 4;
  // The judge wants to see movement in common, of which a short, calm shot has too little. Such a shot counts
  // if it has no copy, and its pictures are all but the same.
  constexpr float kSamePictures = 0.93F;
  // A copy of this much of a shot is a copy of all of it.
  constexpr double kMostOfShot = 0.7;
  const Collection& collection = searcher.context().collection;
  if (!shot.entry.hasUsablePicture()) return {};
  const Filmstrip pictures = filmstripOf(shot);
  std::vector<SourcedSpan> found;
  for (const Match& match : searcher.search(shot, wanted)) {
    const bool is_copy = isCopy(match.kind);
    if (!is_copy && (!found.empty() || match.score() == 0)) break;
    const Filmstrip reference = collection.filmstrip(match.reference);
    for (Stretch stretch : match.stretches) {
      std::optional<ShotFit> fit;
      if (pictures.duration() <= kLongestFitted) fit = fitAtPlainSpeed(reference, pictures, stretch);
      const bool same = fit && fit->correlation >= kSamePictures;
      if (!is_copy && !same) continue;
      if (same || (fit && stretch.query.length() > kMostOfShot * pictures.duration())) stretch = fit->stretch;
      found.push_back({match.reference, reference.entry().facts.duration, stretch});
    }
  }
  return found;
}

bool hasAllOf(const Stretch& stretch, Span shot) {
  constexpr double kEndSlack = 0.15;
  return stretch.query.start < shot.start + kEndSlack && stretch.query.end > shot.end - kEndSlack;
}

// The copies in the whole query that have several shots, whose cuts are then the source's own. They know
// their time better than each of their shots would, above all in a still scene.
std::vector<SourcedSpan> searchAcrossCuts(const Searcher& searcher, const Query& query,
                                          const std::vector<Span>& shots, const ReferenceFilter& wanted) {
  std::vector<SourcedSpan> found;
  for (const Match& match : searcher.search(query, wanted)) {
    const double duration = searcher.context().collection.entry(match.reference).facts.duration;
    for (const Stretch& stretch : match.stretches) {
      if (isCopy(match.kind) &&
          std::ranges::count_if(shots, [&](Span shot) { return hasAllOf(stretch, shot); }) > 1)
        found.push_back({match.reference, duration, stretch});
    }
  }
  return found;
}

// Those of `copies` that have all of a shot, cut down to it. A copy may also have passed over an insert.
std::vector<SourcedSpan> partsWithAllOf(Span shot, const std::vector<SourcedSpan>& copies,
                                        const CarriesOn& carries_on) {
  std::vector<SourcedSpan> parts;
  for (const SourcedSpan& copy : copies) {
    if (hasAllOf(copy.stretch, shot) && carries_on(copy, shot).value_or(false))
      parts.emplace_back(copy).moveEnds(shot);
  }
  return parts;
}

}  // namespace

std::vector<SourcedSpan> findTimeline(const Searcher& searcher, const Query& query, const Shots& shots,
                                      const ReferenceFilter& wanted) {
  const double duration = query.entry.facts.duration;
  const CarriesOn carries_on = [&](const SourcedSpan& part, Span span) {
    const Filmstrip reference = searcher.context().collection.filmstrip(part.reference);
    return picturesCarryOn(part.stretch.edits.negative ? reference.negated() : reference, filmstripOf(query),
                           part.stretch, span);
  };
  const std::vector<Span> spans = shots.within({0, duration});
  if (spans.size() == 1)
    return arrangeTimeline(searchShot(searcher, query, wanted), shots, duration, carries_on);
  const std::vector<SourcedSpan> copies = searchAcrossCuts(searcher, query, spans, wanted);
  std::vector<SourcedSpan> found;
  pipelineOver(
      spans,
      [&](const Span& shot) {
        std::vector<SourcedSpan> parts = partsWithAllOf(shot, copies, carries_on);
        if (!parts.empty()) return parts;
        parts = searchShot(searcher, shotOf(query, shot), wanted);
        for (SourcedSpan& part : parts) {
          for (double* time : {&part.stretch.query.start, &part.stretch.query.end})
            *time = *time >= shot.length() ? shot.end : shot.start + *time;
        }
        return parts;
      },
      [&](std::vector<SourcedSpan> parts) { std::ranges::move(parts, std::back_inserter(found)); });
  return arrangeTimeline(std::move(found), shots, duration, carries_on);
}

}  // namespace micc
