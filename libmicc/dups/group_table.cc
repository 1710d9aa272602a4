#include "libmicc/dups/group_table.h"

#include <fmt/core.h>

#include <array>

#include "libmicc/io/error.h"

namespace micc {
namespace {

std::string roundedBytes(int64_t bytes) {
  constexpr std::array<std::string_view, 4> kUnits = {"kB", "MB", "GB", "TB"};
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; amount >= 999.95 && unit + 1 < kUnits.size(); ++unit) amount /= 1000;
  return fmt::format("{:.1f} {}", amount, kUnits[unit]);
}

std::string relationOf(const GroupMember& member) {
  if (member.reference.empty()) return "head";
  return std::string(member.identical ? "identical" : matchKindName(member.pairing.kind));
}

std::vector<Cell> briefRow(int64_t group, const GroupMember& member) {
  std::string relation = relationOf(member);
  if (member.pairing.kind != MatchKind::kDuplicate) {
    const Span& span = member.pairing.longest().other;
    relation += fmt::format(" {}-{}", clockTime(span.start), clockTime(span.end + 0.5));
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
          int64_t{member.facts.height}};
}

}  // namespace

void writeGroupTable(const std::vector<DuplicateGroup>& groups, TableFormat format, Output& output) {
  const bool brief = format == TableFormat::kAligned || (format == TableFormat::kAuto && output.isTerminal());
  std::vector<std::string> columns = {"group", "keep", "path", "reason", "relation", "freed"};
  if (!brief) {
    columns.insert(columns.end(),
                   {"reference", "score", "start", "end", "reference_start", "reference_end",
                    "more_stretches", "edits", "status", "bytes", "duration", "width", "height"});
  }
  TableWriter table(output, format, columns);
  int64_t number = 0;
  for (const DuplicateGroup& group : groups) {
    ++number;
    for (const GroupMember& member : group)
      table.row(brief ? briefRow(number, member) : fullRow(number, member));
  }
  table.finish();
}

void writeRedundantPaths(const std::vector<DuplicateGroup>& groups, char terminator, Output& output) {
  for (const DuplicateGroup& group : groups) {
    for (const GroupMember& member : group) {
      const std::string& path = member.placed.file.path;
      if (member.keep) continue;
      if (path.find(terminator) == std::string::npos) {
        output.write(path + terminator);
      } else {
        report(path + ": left out, since its name has a newline; use -0");
      }
    }
  }
}

std::string summariseGroups(const std::vector<DuplicateGroup>& groups) {
  int64_t files = 0;
  int64_t bytes = 0;
  for (const DuplicateGroup& group : groups) {
    for (const GroupMember& member : group) {
      files += !member.keep;
      bytes += member.freedBytes();
    }
  }
  return fmt::format("{} group{}; deleting {} redundant file{} would free {}", groups.size(),
                     groups.size() == 1 ? "" : "s", files, files == 1 ? "" : "s", roundedBytes(bytes));
}

}  // namespace micc
