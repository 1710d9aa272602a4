#include "libmicc/dups/group_table.h"

#include <fmt/core.h>

#include <map>

#include "libmicc/dups/group_row.h"
#include "libmicc/dups/held_folders.h"
#include "libmicc/io/amounts.h"
#include "libmicc/io/error.h"

namespace micc {
namespace {

std::string relationOf(const GroupMember& member) {
  if (member.reference.empty()) return "head";
  return std::string(member.identical ? "identical" : matchKindName(member.pairing.kind));
}

std::vector<Cell> briefRow(int64_t group, const GroupMember& member) {
  std::string relation = relationOf(member);
  const auto addTimes = [&](Span span) {
    relation += fmt::format(" {}-{}", clockTime(span.start + 0.5), clockTime(span.end + 0.5));
  };
  if (member.of_segment) {
    for (const SharedStretch& stretch : member.pairing.stretches) addTimes(stretch.own);
  } else if (member.pairing.kind != MatchKind::kDuplicate) {
    addTimes(member.pairing.longest().other);
  }
  return {group,
          member.keep ? "yes" : "no",
          member.placed.file.path,
          member.reason,
          relation,
          member.keep ? "" : roundedBytes(member.freedBytes())};
}

std::vector<Cell> fullRow(int64_t group, const GroupMember& member) {
  const std::vector<SharedStretch>& stretches = member.pairing.stretches;
  const Span all = {0, member.facts.duration};
  const SharedStretch longest =
      stretches.empty() ? SharedStretch{.own = all, .other = all, .score = 1} : stretches[0];
  std::string others;
  for (size_t i = 1; i < stretches.size(); ++i) {
    others += fmt::format("{}{:.2f}-{:.2f}@{:.2f}-{:.2f}", i > 1 ? " " : "", stretches[i].own.start,
                          stretches[i].own.end, stretches[i].other.start, stretches[i].other.end);
  }
  return {group,
          member.keep ? "yes" : "no",
          member.placed.file.path,
          member.reason,
          relationOf(member),
          member.freedBytes(),
          member.reference,
          Decimal{longest.score, 4},
          Decimal{longest.own.start, 2},
          Decimal{longest.own.end, 2},
          Decimal{longest.other.start, 2},
          Decimal{longest.other.end, 2},
          others,
          editNames(longest.edits),
          std::string(statusName(member.placed.file.status)),
          member.placed.file.stamp.size,
          Decimal{member.facts.duration, 2},
          int64_t{member.facts.width},
          int64_t{member.facts.height},
          member.keep ? "no" : "yes",
          hashText(member.hash),
          member.label,
          std::string(stretches.empty() || member.identical ? "" : basisName(longest.by))};
}

}  // namespace

void writeGroupTable(const std::vector<NumberedGroup>& groups, TableFormat format, Output& output) {
  const bool brief = format == TableFormat::kAligned || (format == TableFormat::kAuto && output.isTerminal());
  std::vector<std::string> columns = {"group", "keep", "path", "reason", "relation", "freed"};
  if (!brief) {
    columns.insert(columns.end(), {"reference", "score", "start", "end", "reference_start", "reference_end",
                                   "more_stretches", "edits", "status", "bytes", "duration", "width",
                                   "height", "redundant", "hash", "label", "by"});
  }
  TableWriter table(output, format, columns);
  for (const auto& [number, members] : groups) {
    for (const GroupMember& member : members)
      table.row(brief ? briefRow(number, member) : fullRow(number, member));
  }
  table.finish();
}

std::vector<std::string> redundantPaths(const std::vector<NumberedGroup>& groups) {
  std::vector<std::string> paths;
  for (const NumberedGroup& group : groups) {
    for (const GroupMember& member : group.members) {
      if (!member.keep) paths.push_back(member.placed.file.path);
    }
  }
  return paths;
}

void writePaths(const std::vector<std::string>& paths, char terminator, Output& output) {
  for (const std::string& path : paths) {
    if (path.find(terminator) == std::string::npos) {
      output.write(path + terminator);
    } else {
      report(path + ": left out, since its name has a newline; use -0");
    }
  }
}

std::vector<std::string> summariseGroups(const std::vector<NumberedGroup>& groups) {
  std::map<std::string, std::string> stand_ins;
  std::map<std::string, int64_t> freed;
  int64_t bytes = 0;
  for (const NumberedGroup& group : groups) {
    for (const GroupMember& member : group.members) {
      if (member.keep) continue;
      stand_ins[member.placed.file.path] = member.reference;
      bytes += freed[member.placed.file.path] = member.freedBytes();
    }
  }
  std::vector<std::string> lines;
  for (const HeldFolder& folder : findHeldFolders(stand_ins)) {
    int64_t held = 0;
    for (const std::string& path : folder.spares) held += freed[path];
    lines.push_back(fmt::format("{} is held entirely by {}: {} redundant files, {}", folder.path,
                                folder.holder, folder.spares.size(), roundedBytes(held)));
    if (folder.other_files > 0)
      lines.back() += fmt::format("; not compared: {}", counted(folder.other_files, "other file"));
  }
  lines.push_back(fmt::format("{}; deleting {} would free {}", counted(groups.size(), "group"),
                              counted(stand_ins.size(), "redundant file"), roundedBytes(bytes)));
  return lines;
}

}  // namespace micc
