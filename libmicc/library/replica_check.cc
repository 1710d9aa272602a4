#include "libmicc/library/replica_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "libmicc/library/scatter.h"

namespace micc {
namespace {

struct CheckedCopy {
  const SegmentRow* row;
  std::string fault = {};
  bool answered = true;
};

}  // namespace

ReplicaCheck::ReplicaCheck(const LibraryFolder& folder, const Catalogue& catalogue) {
  const std::vector<SegmentRow> rows = catalogue.segments();
  std::map<std::string, std::vector<CheckedCopy>> copies;
  for (const SegmentRow& row : rows) {
    if (!row.copies) continue;
    findings_.emplace(row.id, Finding{{row.copies->key, row.bytes, {}}});
    for (const std::string& host : row.copies->hosts) copies[host].push_back({&row});
  }
  if (findings_.empty()) return;
  const std::vector<std::string> listed = requireHosts();
  // The wrong list must not pass for the loss of everything.
  if (std::ranges::none_of(listed, [&](const std::string& host) { return copies.contains(host); }))
    throw FileError(nodeOptions().nodes,
                    "lists none of the library's nodes, such as " + copies.begin()->first);
  forAllAtOnce(copies, [&](auto& held) {
    for (CheckedCopy& copy : held.second) {
      try {
        const std::string fault = faultOfCopy(copy.row->copies.value(), held.first);
        if (!fault.empty()) copy.fault = held.first + ": " + fault;
      } catch (const Unreachable& error) {
        copy = {copy.row, error.what(), false};
      }
    }
  });
  for (const auto& [host, held] : copies) {
    for (const auto& [row, fault, answered] : held) {
      Finding& finding = findings_.at(row->id);
      if (fault.empty()) finding.sound.hosts.push_back(host);
      if (!fault.empty()) faults_.emplace_back(folder.segment(row->id), "the replica on " + fault);
      if (!answered && std::ranges::count(listed, host) > 0) finding.awaited = fault;
    }
  }
  const size_t wanted = std::min<size_t>(catalogue.replicas(), listed.size());
  for (const SegmentRow& row : rows) {
    if (row.copies && row.copies->hosts.size() < wanted)
      faults_.emplace_back(folder.segment(row.id),
                           fmt::format("has {} of its {} replicas", row.copies->hosts.size(), wanted));
  }
}

std::vector<int64_t> ReplicaCheck::lostSegments() const {
  std::vector<int64_t> lost;
  for (const auto& [id, finding] : findings_) {
    if (finding.sound.hosts.empty() && finding.awaited.empty()) lost.push_back(id);
  }
  return lost;
}

void ReplicaCheck::repair(LibraryWriter& writer) const {
  std::string waiting;
  for (auto [id, finding] : findings_) {
    if (finding.sound.hosts.empty()) {
      if (!finding.awaited.empty())
        waiting = fmt::format("{}: no live replica ({})", writer.folder().segment(id), finding.awaited);
      continue;
    }
    restoreReplicas(finding.sound, writer.catalogue().replicas());
    writer.catalogue().setHosts(id, finding.sound.hosts);
    writer.commitIfDue();
  }
  writer.commit();
  sweepNodes(writer);
  if (!waiting.empty())
    throw Unreachable(waiting + "; bring the node back, or take it off the list to give up what it had");
}

}  // namespace micc
