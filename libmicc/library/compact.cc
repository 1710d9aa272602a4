#include "libmicc/library/compact.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "libmicc/index/merge.h"
#include "libmicc/library/scatter.h"
#include "libmicc/library/segment_merge.h"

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

using Merge = std::vector<WeighedSegment>;

std::vector<ContentId> contentsLeftIn(const Catalogue& catalogue, const Merge& merge) {
  std::vector<ContentId> contents;
  for (const WeighedSegment& segment : merge)
    std::ranges::remove_copy(catalogue.contentsOf(segment.row), std::back_inserter(contents), kNoContent);
  return contents;
}

void mergeIntoFolder(LibraryWriter& writer, const Merge& merge, const HeldSounds* sounds = nullptr) {
  std::vector<MergeSource> sources;
  for (const WeighedSegment& segment : merge)
    sources.push_back({writer.folder().openSegment(segment.row, writer.settings()), segment.dropped, sounds});
  const std::vector<ContentId> contents = contentsLeftIn(writer.catalogue(), merge);
  const std::string draft = writer.draftPath(0);
  Output output(draft);
  mergeIndexes(sources, output);
  output.commit();
  openSegmentFile(draft, std::ssize(contents), writer.settings());
  writer.catalogue().moveContents(contents, writer.addSegment(draft, std::ssize(contents)));
  writer.commit();
}

void mergeAllOnNodes(LibraryWriter& writer, const Scattering& scattering, const std::vector<Merge>& merges) {
  std::vector<SegmentCopies> merged(merges.size());
  forAllAtOnce(merges, [&](const Merge& merge) {
    merged[&merge - merges.data()] = mergeOnNodes(writer, scattering, merge);
  });
  Catalogue& catalogue = writer.catalogue();
  std::vector<std::string> replaced;
  for (size_t number = 0; number < merges.size(); ++number) {
    const std::vector<ContentId> contents = contentsLeftIn(catalogue, merges[number]);
    catalogue.moveContents(contents, catalogue.addSegment(std::ssize(contents), merged[number]));
    for (const WeighedSegment& segment : merges[number]) replaced.push_back(segment.row.copies.value().key);
  }
  writer.commit();
  sweepNodes(writer, replaced);
}

// `rows` have the same holders. While one of those is away, a merge would cost the library a replica.
Merge nextMerge(LibraryWriter& writer, const std::vector<SegmentRow>& rows, MergeEffort effort) {
  if (isTooEarly(rows.size(), effort)) return {};
  const auto isHolderAway = [&] {
    return rows[0].copies && std::ranges::any_of(rows[0].copies->hosts, isHostDown);
  };
  try {
    std::vector<WeighedSegment> segments = isHolderAway() ? Merge() : weighSegments(writer, rows);
    std::vector<SegmentWeight> weights;
    weights.reserve(segments.size());
    for (const WeighedSegment& segment : segments) weights.push_back(segment.weight);
    Merge chosen;
    for (const size_t number : chooseMerge(weights, effort)) chosen.push_back(std::move(segments[number]));
    return isHolderAway() ? Merge() : chosen;
  } catch (const Unreachable&) {
    if (!isHolderAway()) throw;
    return {};
  }
}

}  // namespace

void rewriteWithSounds(LibraryWriter& writer, const SegmentRow& row, const HeldSounds& sounds) {
  mergeIntoFolder(writer, weighSegments(writer, {&row, 1}), &sounds);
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
  sendLocalSegments(writer);
  const std::optional<Scattering> scattering = writer.scattering();
  for (bool merged = true; std::exchange(merged, false);) {
    std::map<std::vector<std::string>, std::vector<SegmentRow>> by_holders;
    for (const SegmentRow& row : writer.catalogue().segments()) {
      if (scattering || !row.copies) by_holders[row.copies.value_or(SegmentCopies()).hosts].push_back(row);
    }
    std::vector<Merge> merges;
    for (const auto& [holders, rows] : by_holders) {
      if (Merge merge = nextMerge(writer, rows, effort); !merge.empty()) merges.push_back(std::move(merge));
    }
    merged = !merges.empty();
    if (merged)
      scattering ? mergeAllOnNodes(writer, *scattering, merges) : mergeIntoFolder(writer, merges[0]);
  }
  if (scattering && effort != MergeEffort::kDuringRun) sweepNodes(writer);
}

}  // namespace micc
