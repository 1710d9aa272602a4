#include "libmicc/library/segment_merge.h"

#include <algorithm>
#include <exception>
#include <mutex>

#include "libmicc/index/merge.h"
#include "libmicc/index/shard.h"

namespace micc {
namespace {

SegmentWeight weigh(const Index& index, const std::vector<bool>& dropped, int64_t bytes) {
  const Index sound = index.ofSound();
  double gone = 0;
  for (uint32_t video = 0; video < dropped.size(); ++video) {
    if (!dropped[video]) continue;
    gone += 1;
    for (const Index* part : {&index, &sound})
      gone += part->firstKeyframe(video + 1) - part->firstKeyframe(video);
  }
  return {bytes, std::max(index.keyframeCount(), sound.keyframeCount()),
          gone / (1.0 * index.videoCount() + index.keyframeCount() + sound.keyframeCount())};
}

struct HeldSegment {
  Shard shard;
  std::vector<bool> dropped;

  Index open() const {
    requireCopyHere(shard.file);
    return Index::open(shard);
  }
};

std::vector<HeldSegment> asHeld(const LibraryWriter& writer, std::span<const WeighedSegment> segments) {
  std::vector<HeldSegment> held;
  held.reserve(segments.size());
  for (const WeighedSegment& segment : segments)
    held.push_back({writer.folder().shardOf(segment.row, writer.settings()), segment.dropped});
  return held;
}

void weighHere(const std::vector<HeldSegment>& segments, const Replies<SegmentWeight>& reply) {
  for (const HeldSegment& segment : segments)
    reply(weigh(segment.open(), segment.dropped, segment.shard.file.size));
}
constexpr Procedure<std::vector<HeldSegment>, SegmentWeight> kWeigh{"weigh", Callers::kDriver, weighHere};

struct MergeOrder {
  std::string owner;
  std::vector<HeldSegment> segments;
};

void mergeHere(const MergeOrder& order, const Replies<SegmentCopies>& reply) {
  std::vector<MergeSource> sources;
  sources.reserve(order.segments.size());
  for (const HeldSegment& segment : order.segments) sources.push_back({segment.open(), segment.dropped});
  reply(keepSegment(order.owner, [&](Output& output) { mergeIndexes(sources, output); }));
}
constexpr Procedure<MergeOrder, SegmentCopies> kMerge{"merge", Callers::kDriver, mergeHere};

}  // namespace

std::vector<WeighedSegment> weighSegments(LibraryWriter& writer, std::span<const SegmentRow> rows) {
  std::vector<WeighedSegment> segments;
  for (const SegmentRow& row : rows) {
    WeighedSegment& segment = segments.emplace_back(WeighedSegment{row, {}});
    if (writer.catalogue().countContents(row.id) < row.videos) {
      for (const ContentId content : writer.catalogue().contentsOf(row))
        segment.dropped.push_back(content == kNoContent);
    }
    if (!row.copies)
      segment.weight = weigh(writer.folder().openSegment(row, writer.settings()), segment.dropped, row.bytes);
  }
  if (rows.empty() || !rows[0].copies) return segments;
  const std::vector<HeldSegment> held = asHeld(writer, segments);
  askHolder(held[0].shard.file, [&](const std::string& host) {
    size_t next = 0;
    kWeigh.call(host, held, [&](const SegmentWeight& weight) { segments.at(next++).weight = weight; });
  });
  return segments;
}

SegmentCopies mergeOnNodes(const LibraryWriter& writer, const Scattering& scattering,
                           std::span<const WeighedSegment> segments) {
  const MergeOrder order{scattering.owner, asHeld(writer, segments)};
  const std::vector<std::string>& holders = segments[0].row.copies.value().hosts;
  std::optional<SegmentCopies> merged;
  std::exception_ptr fault;
  std::mutex mutex;
  forAllAtOnce(holders, [&](const std::string& host) {
    try {
      const SegmentCopies made = kMerge.call(host, order);
      const std::lock_guard lock(mutex);
      if (merged && merged->key == made.key) merged->hosts.push_back(host);
      if (!merged) merged = made;
    } catch (const std::runtime_error&) {
      const std::lock_guard lock(mutex);
      fault = std::current_exception();
    }
  });
  if (!merged) std::rethrow_exception(fault);
  restoreReplicas(*merged, scattering.replicas);
  return *merged;
}

Procedures mergeProcedures() { return {kWeigh.served(), kMerge.served()}; }

}  // namespace micc
