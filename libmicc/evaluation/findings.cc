#include "libmicc/evaluation/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>

#include "libmicc/io/error.h"
#include "libmicc/io/table_reader.h"
#include "libmicc/io/text.h"

namespace micc {
namespace {

using NameSet = std::set<std::string>;
// From the names in the matches to those in the truth.
using Renaming = std::map<std::string, std::string>;

constexpr size_t kMostNamesReported = 10;

// The file's name, and then its folders from the inside.
std::vector<std::string> partsFromEnd(const std::string& name, bool without_extension) {
  std::filesystem::path path = std::filesystem::path(trimmed(name)).lexically_normal();
  if (without_extension) path.replace_extension();
  std::vector<std::string> parts = {""};
  parts.insert(parts.end(), path.begin(), path.end());
  std::ranges::reverse(parts);
  return parts;
}

// Files go by their base names. Where that is not enough, the paths that end most alike belong together.
Renaming matchNames(const NameSet& found, const std::vector<std::string>& known, bool without_extension) {
  using Ending = std::vector<std::string>;
  std::map<Ending, std::vector<const std::string*>> by_ending;
  for (const std::string& name : known) {
    const Ending parts = partsFromEnd(name, without_extension);
    for (auto end = parts.begin(); end++ != parts.end();) by_ending[{parts.begin(), end}].push_back(&name);
  }
  std::map<std::string, std::pair<size_t, NameSet>> claims;  // on a known name: how alike, and by which
  for (const std::string& name : found) {
    Ending ending = partsFromEnd(name, without_extension);
    while (!ending.empty() && !by_ending.contains(ending)) ending.pop_back();
    if (ending.empty()) continue;
    const std::vector<const std::string*>& fitting = by_ending[ending];
    const auto rival = std::ranges::find_if(fitting, [&](const std::string* other) {
      return partsFromEnd(*other, without_extension) != partsFromEnd(*fitting[0], without_extension);
    });
    if (rival != fitting.end())
      throw FileError(name, fmt::format("may be the truth's {} or its {}", *fitting[0], **rival));
    auto& [likeness, names] = claims[*fitting[0]];
    if (ending.size() > likeness) names.clear();
    likeness = std::max(likeness, ending.size());
    if (ending.size() == likeness) names.insert(name);
  }
  Renaming renaming;
  for (const auto& [name, claim] : claims) {
    for (const std::string& claimant : claim.second) renaming[claimant] = name;
  }
  return renaming;
}

void reportNames(const NameSet& names, const std::string& what) {
  if (names.empty()) return;
  std::string list;
  size_t listed = 0;
  for (auto name = names.begin(); name != names.end() && listed < kMostNamesReported; ++name, ++listed) {
    list += (listed > 0 ? ", " : "") + *name;
  }
  report(fmt::format("{}: {}{}", what, list,
                     listed < names.size() ? fmt::format(" and {} more", names.size() - listed) : ""));
}

// The queries or the references.
class NameSide {
 public:
  NameSide(const char* plural, std::string NamePair::*member, const std::vector<std::string>& known,
           const Findings& rows, const GroundTruth& truth) {
    NameSet found;
    for (const auto& [pair, finding] : rows) found.insert(pair.*member);
    renaming_ = matchNames(found, known, truth.cc_web_video);

    NameSet missed;
    for (const auto& [pair, label] : truth.labels) {
      const bool itself = pair.first == pair.second && member == &NamePair::second;
      if (label.relation == Relation::kCopy && !itself) missed.insert(pair.*member);
    }
    for (const auto& [name, known_as] : renaming_) {
      found.erase(name);
      missed.erase(known_as);
    }
    reportNames(found, fmt::format("{} that the truth does not name, whose matches {}", plural,
                                   truth.cc_web_video ? "are left out" : "count as wrong"));
    reportNames(missed,
                fmt::format("{} of the truth that no match names, whose copies count as missed", plural));
    if (renaming_.empty() && !found.empty())
      throw std::runtime_error(fmt::format("none of the {} is in the truth", plural));
  }

  // A name that the truth lacks is marked, so that it cannot equal one of the truth's.
  std::string knownAs(const std::string& name) const {
    const auto known = renaming_.find(name);
    return known == renaming_.end() ? '\0' + name : known->second;
  }

 private:
  Renaming renaming_;
};

void addFinding(Findings& findings, NamePair pair, const ScoredPair& more) {
  const auto [entry, is_new] = findings.try_emplace(std::move(pair), more);
  if (is_new) return;
  auto& [score, times] = entry->second;
  score = std::max(score, more.score);
  times.query.insert(times.query.end(), more.times.query.begin(), more.times.query.end());
  times.reference.insert(times.reference.end(), more.times.reference.begin(), more.times.reference.end());
}

Findings readMatchRows(const std::vector<std::string>& paths) {
  Findings rows;
  for (const std::string& path : paths) {
    Input input(path);
    readTableRecords(input, {{"query", "reference", "score"}}, "micc-query",
                     [&](size_t, const TableRecord& row) {
                       if (!row.text("outcome").empty()) return;
                       const std::optional<double> score = row.signedNumber("score");
                       if (!score) row.fail("score", "it must be a number");
                       ScoredPair finding{*score};
                       finding.times.add(row);
                       addFinding(rows, NamePair(row.required("query"), row.required("reference")), finding);
                     });
  }
  return rows;
}

}  // namespace

Findings readFindings(const std::vector<std::string>& paths, const GroundTruth& truth) {
  const Findings rows = readMatchRows(paths);
  const NameSide queries("queries", &NamePair::first, truth.queries, rows, truth);
  const NameSide references("references", &NamePair::second, truth.references, rows, truth);
  Findings findings;
  for (const auto& [names, finding] : rows) {
    NamePair pair(queries.knownAs(names.first), references.knownAs(names.second));
    if (!truth.cc_web_video || truth.labels.contains(pair)) addFinding(findings, std::move(pair), finding);
  }
  if (truth.cc_web_video) {
    // micc-query leaves out the query's own path.
    for (const std::string& query : truth.queries)
      addFinding(findings, {query, query}, {std::numeric_limits<double>::infinity()});
  }
  return findings;
}

}  // namespace micc
