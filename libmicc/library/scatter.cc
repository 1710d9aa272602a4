#include "libmicc/library/scatter.h"

#include <algorithm>
#include <filesystem>

#include "libmicc/cluster/work_folder.h"
#include "libmicc/index/merge.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/segment_store.h"

namespace micc {
namespace {

constexpr double kBytesPerMegabyte = 1e6;

// The numbers of the videos at which about `count` pieces of equal work end.
std::vector<uint32_t> endsOfPieces(const Index& index, int64_t count) {
  const Index sound = index.ofSound();
  const auto workBefore = [&](uint32_t video) {
    return int64_t{video} + index.firstKeyframe(video) + sound.firstKeyframe(video);
  };
  std::vector<uint32_t> ends;
  for (uint32_t end = 1; end <= index.videoCount(); ++end) {
    if (workBefore(end) * count >= workBefore(index.videoCount()) * (std::ssize(ends) + 1) ||
        end == index.videoCount())
      ends.push_back(end);
  }
  return ends;
}

void sendInPieces(LibraryWriter& writer, const SegmentRow& row, int64_t count, size_t& turn,
                  Progress& progress) {
  const Scattering scattering = writer.scattering().value();
  Catalogue& catalogue = writer.catalogue();
  const Index index = writer.folder().openSegment(row, writer.settings());
  const std::vector<ContentId> contents = catalogue.contentsOf(row);
  for (uint32_t begin = 0; const uint32_t end : endsOfPieces(index, count)) {
    MergeSource piece{index, std::vector(contents.size(), true)};
    std::vector<ContentId> kept;
    for (; begin < end; ++begin) {
      piece.dropped[begin] = contents[begin] == kNoContent;
      if (contents[begin] != kNoContent) kept.push_back(contents[begin]);
    }
    if (kept.empty()) continue;
    const std::string draft = writer.draftPath(0);
    writeWorkFile(draft, [&](Output& output) { mergeIndexes({piece}, output); });
    SegmentCopies copies = sendSegment(draft, scattering.owner, turn++);
    std::filesystem::remove(draft);
    restoreReplicas(copies, scattering.replicas);
    catalogue.moveContents(kept, catalogue.addSegment(std::ssize(kept), copies));
    progress.advance(static_cast<double>(copies.bytes) / kBytesPerMegabyte);
  }
  writer.commit();
}

}  // namespace

void sendLocalSegments(LibraryWriter& writer) {
  if (!writer.scattering()) return;
  std::vector<SegmentRow> rows = writer.catalogue().segments();
  int64_t total = 0;
  for (const SegmentRow& row : rows) total += row.bytes;
  size_t turn = rows.empty() ? 0 : rows.back().id;
  std::erase_if(rows, [](const SegmentRow& row) { return row.copies.has_value(); });
  if (rows.empty()) return;
  double local = 0;
  for (const SegmentRow& row : rows) local += static_cast<double>(row.bytes);
  Progress progress("MB sent", local / kBytesPerMegabyte);
  const int64_t nodes = std::ssize(requireHosts());
  for (const SegmentRow& row : rows)
    sendInPieces(writer, row, (row.bytes * nodes + total - 1) / total, turn, progress);
}

void sweepNodes(LibraryWriter& writer, const std::vector<std::string>& only) {
  const std::string owner = writer.owner();
  if (owner.empty()) return;
  std::vector<std::string> kept;
  for (const SegmentRow& row : writer.catalogue().segments()) {
    if (row.copies) kept.push_back(row.copies->key);
  }
  sweepSegments(owner, kept, only);
}

void scatterLibrary(LibraryWriter& writer, int replicas) {
  requireHosts();
  Catalogue& catalogue = writer.catalogue();
  if (replicas == 0) replicas = catalogue.replicas() > 0 ? catalogue.replicas() : ClusterOptions().replicas;
  catalogue.setReplicas(replicas);
  for (SegmentRow& row : catalogue.segments()) {
    // A holder that is away may be back soon. It is for a repair to replace it.
    if (!row.copies || std::ssize(row.copies->hosts) >= replicas) continue;
    restoreReplicas(*row.copies, replicas);
    catalogue.setHosts(row.id, row.copies->hosts);
  }
  sendLocalSegments(writer);
  writer.commit();
}

void gatherLibrary(LibraryWriter& writer) {
  Catalogue& catalogue = writer.catalogue();
  std::vector<SegmentRow> rows = catalogue.segments();
  std::erase_if(rows, [](const SegmentRow& row) { return !row.copies; });
  double bytes = 0;
  for (const SegmentRow& row : rows) bytes += static_cast<double>(row.bytes);
  Progress progress("MB fetched", bytes / kBytesPerMegabyte);
  catalogue.setReplicas(0);
  for (const SegmentRow& row : rows) {
    const std::string draft = writer.draftPath(0);
    Output output(draft);
    fetchSegment(storedFileOf(row.copies.value(), writer.folder().segment(row.id)), output);
    output.commit();
    openSegmentFile(draft, row.videos, writer.settings()).check();
    const std::vector<ContentId> contents = catalogue.contentsOf(row);
    catalogue.moveContents(contents, writer.addSegment(draft, row.videos));
    writer.commit();
    progress.advance(static_cast<double>(row.bytes) / kBytesPerMegabyte);
  }
  writer.commit();
  sweepNodes(writer);
  mergeSegments(writer, MergeEffort::kAfterRun);
}

}  // namespace micc
