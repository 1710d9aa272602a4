#include "libmicc/library/compact.h"

#include <algorithm>
#include <numeric>

#include "libmicc/index/merge.h"

namespace micc {
namespace {

// After a run each segment is this many times as large as all smaller ones together. There are then few,
// and all but the largest add little to a search; a posting is rewritten about four times at each size.
constexpr double kSizeRatio = 8;
// During a run, merging starts at this many segments.
constexpr size_t kManySegments = 64;
// Forgotten videos still count in the weights of words. They go at once from a segment that is rewritten
// in a few seconds, and from a larger one when they make up this share.
constexpr int64_t kQuickRewriteBytes = int64_t{64} << 20;
constexpr double kMostDroppedShare = 0.1;

bool isTooEarly(size_t segments, MergeEffort effort) {
  return effort == MergeEffort::kDuringRun && segments < kManySegments;
}

bool needsPurging(const SegmentWeight& segment, MergeEffort effort) {
  if (segment.dropped_share == 0 || effort == MergeEffort::kDuringRun) return false;
  return effort == MergeEffort::kFull || segment.bytes <= kQuickRewriteBytes ||
         segment.dropped_share >= kMostDroppedShare;
}

struct OpenSegment {
  SegmentRow row;
  MergeSource source;
  SegmentWeight weight;
};

OpenSegment weighSegment(LibraryWriter& writer, const SegmentRow& row) {
  const Index index = writer.folder().openSegment(row.id, row.videos, writer.settings());
  const Index sound = index.ofSound();
  OpenSegment segment{row, {index}, {row.bytes, std::max(index.keyframeCount(), sound.keyframeCount())}};
  if (writer.catalogue().countContents(row.id) == row.videos) return segment;

  const std::vector<ContentId> contents = writer.catalogue().contentsOf(row);
  double dropped = 0;
  for (uint32_t video = 0; video < contents.size(); ++video) {
    segment.source.dropped.push_back(contents[video] == kNoContent);
    if (contents[video] != kNoContent) continue;
    dropped += 1;
    for (const Index* part : {&index, &sound})
      dropped += part->firstKeyframe(video + 1) - part->firstKeyframe(video);
  }
  segment.weight.dropped_share =
      dropped / static_cast<double>(row.videos + index.keyframeCount() + sound.keyframeCount());
  return segment;
}

void mergeInto(LibraryWriter& writer, const std::vector<OpenSegment>& segments) {
  Catalogue& catalogue = writer.catalogue();
  std::vector<MergeSource> sources;
  std::vector<ContentId> contents;
  for (const OpenSegment& segment : segments) {
    sources.push_back(segment.source);
    std::ranges::remove_copy(catalogue.contentsOf(segment.row), std::back_inserter(contents), kNoContent);
  }
  const std::string draft = writer.draftPath(0);
  Output output(draft);
  mergeIndexes(sources, output);
  output.commit();
  openSegmentFile(draft, contents.size(), writer.settings());
  const int64_t merged = writer.addSegment(draft, contents.size());
  for (uint32_t video = 0; video < contents.size(); ++video)
    catalogue.moveContent(contents[video], merged, video);
  writer.commit();
}

}  // namespace

void rewriteWithSounds(LibraryWriter& writer, const SegmentRow& row, const HeldSounds& sounds) {
  OpenSegment segment = weighSegment(writer, row);
  segment.source.sounds = &sounds;
  mergeInto(writer, {segment});
}

std::vector<size_t> chooseMerge(std::span<const SegmentWeight> segments, MergeEffort effort) {
  if (isTooEarly(segments.size(), effort)) return {};
  const auto keptBytes = [&](size_t one) { return segments[one].bytes * (1 - segments[one].dropped_share); };
  std::vector<size_t> order(segments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, keptBytes);

  // The smallest ones, up to the last that is too small beside them and still fits in one index.
  const double ratio = effort == MergeEffort::kDuringRun ? 1 : kSizeRatio;
  size_t count = 0;
  double smaller_bytes = 0;
  int64_t keyframes = 0;
  for (size_t place = 0; place < order.size(); ++place) {
    keyframes += segments[order[place]].keyframes;
    if (keyframes > kMaxKeyframes) break;
    const bool too_small = effort == MergeEffort::kFull || keptBytes(order[place]) <= ratio * smaller_bytes;
    if (place > 0 && too_small) count = place + 1;
    smaller_bytes += keptBytes(order[place]);
  }
  if (count == 0) {
    const auto stale =
        std::ranges::find_if(order, [&](size_t one) { return needsPurging(segments[one], effort); });
    if (stale != order.end()) return {*stale};
  }
  order.resize(count);
  std::ranges::sort(order);
  return order;
}

void mergeSegments(LibraryWriter& writer, MergeEffort effort) {
  for (;;) {
    const std::vector<SegmentRow> rows = writer.catalogue().segments();
    if (isTooEarly(rows.size(), effort)) return;
    std::vector<OpenSegment> segments;
    std::vector<SegmentWeight> weights;
    weights.reserve(rows.size());
    for (const SegmentRow& row : rows)
      weights.push_back(segments.emplace_back(weighSegment(writer, row)).weight);
    std::vector<OpenSegment> chosen;
    for (const size_t number : chooseMerge(weights, effort)) chosen.push_back(std::move(segments[number]));
    if (chosen.empty()) return;
    mergeInto(writer, chosen);
  }
}

}  // namespace micc
