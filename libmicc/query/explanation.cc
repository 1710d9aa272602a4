#include "libmicc/query/explanation.h"

#include <fmt/core.h>

#include "libmicc/query/match_table.h"
#include "libmicc/search/verdict.h"

namespace micc {
namespace {

Cell countOf(size_t count) { return static_cast<int64_t>(count); }

void explainPictures(const Evidence& evidence, std::vector<Finding>& findings) {
  const Stretch& stretch = evidence.stretch;
  const auto seconds = [](const Span& span) { return fmt::format("{:.2f}-{:.2f}", span.start, span.end); };
  findings.insert(
      findings.end(),
      {{"pictures", "frames", countOf(evidence.trace.samples.size()), "pairs of frames were compared"},
       {"pictures", "query", seconds(stretch.query), "seconds that fit best"},
       {"pictures", "reference", seconds(stretch.reference), "seconds that they were laid on"},
       {"pictures", "speed", Decimal{stretch.speed, 3}, "seconds of the reference in one of the query"},
       {"pictures", "edits", editNames(stretch.edits), "what turns the reference into the query"}});
}

// Returns the deciding step, in words.
std::string explainSigns(const Signs& signs, std::vector<Finding>& findings) {
  const Weighing weighing = weigh(signs);
  const bool copy = std::min(weighing.same_scene, weighing.same_footage) >= 0;
  std::pair<double, std::string_view> strongest = {
      0, copy ? "nothing speaks against it" : "too little speaks for it"};
  for (size_t sign = 0; sign < kSignCount; ++sign) {
    const double weight = weighing.terms[sign] + 0.0;  // never -0
    const auto& [name, meaning] = kSignNames[sign];
    findings.push_back(
        {"signs", std::string(name), Decimal{signs.values[sign], 2}, std::string(meaning), weight});
    // These two only say how much there was to go by.
    if (static_cast<Sign>(sign) == Sign::kArea || static_cast<Sign>(sign) == Sign::kLength) continue;
    strongest = std::max(strongest, {copy ? weight : -weight, meaning},
                         [](auto a, auto b) { return a.first < b.first; });
  }
  findings.push_back({"signs", "start", Decimal{1, 2}, "the odds before any sign", weighing.terms.back()});
  findings.push_back(
      {"judge", "same_scene", Decimal{weighing.same_scene, 2}, "log odds; a copy has 0 or more"});
  findings.push_back(
      {"judge", "same_footage", Decimal{weighing.same_footage, 2}, "log odds; a copy has 0 or more"});
  if (weighing.same_scene < 0) return "too little of the pictures is alike to be one scene";
  if (signs.mere_instant) return "the same scene, but no more than an instant of it fits";
  return fmt::format("{}: {}", copy ? "the same footage" : "the same scene, but not the same footage",
                     strongest.second);
}

}  // namespace

std::vector<Finding> explain(const FileComparison& comparison) {
  std::vector<Finding> findings;
  const Verdict verdict = comparison.best ? judge(*comparison.best) : Verdict();
  const auto decided = [&](const std::string& stage, std::string why) {
    const double score = verdict.stretch.score;
    findings.push_back(
        {"verdict", "score", Decimal{score, 4}, fmt::format("a copy has {} or more", kCopyScore)});
    findings.push_back({"verdict", "decided_by", stage, std::move(why)});
    return findings;
  };
  for (const auto& [name, entry] :
       {std::pair("query", &comparison.query), {"reference", &comparison.reference}})
    findings.push_back({"features", name, countOf(entry->keyframe_times.size()), "keyframes have features"});
  if (!comparison.query.hasUsablePicture() || !comparison.reference.hasUsablePicture())
    return decided("features", "a file has no usable picture");

  findings.push_back(
      {"votes", "offsets", countOf(comparison.seeds), "offsets between the clocks were tried"});
  if (!comparison.best) return decided("votes", "no feature of one resembles a feature of the other");

  const Evidence& evidence = *comparison.best;
  findings.push_back({"geometry", "support", Decimal{evidence.support, 1},
                      fmt::format("places where features agree; under {} is chance", kLeastSupport)});
  if (!evidence.signs && evidence.support < kLeastSupport)
    return decided("geometry", "the features that resemble each other lie in unrelated places");
  if (!evidence.signs)
    return decided("pictures", "features agree, but the pictures are unlike or have too little in common");

  explainPictures(evidence, findings);
  return decided("judge", explainSigns(*evidence.signs, findings));
}

void writeExplanation(const FileComparison& comparison, TableFormat format, Output& output) {
  TableWriter table(output, format, {"stage", "finding", "value", "weight", "note"});
  for (const auto& [stage, name, value, note, weight] : explain(comparison))
    table.row({stage, name, value, weight ? Cell(Decimal{*weight, 2}) : Cell(""), note});
  table.finish();
}

void writeMatch(const FileComparison& comparison, TableFormat format, Output& output) {
  TableWriter table(output, format, matchColumns());
  if (const std::optional<Match>& match = comparison.match) {
    for (const Stretch& stretch : match->stretches)
      table.row(matchRow(comparison.query.path, comparison.reference.path, *match, stretch));
  }
  table.finish();
}

}  // namespace micc
