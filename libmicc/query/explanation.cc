#include "libmicc/query/explanation.h"

#include <fmt/core.h>

#include "libmicc/query/match_table.h"
#include "libmicc/search/soundtrack.h"
#include "libmicc/search/verdict.h"

namespace micc {
namespace {

Cell countOf(size_t count) { return static_cast<int64_t>(count); }

std::string secondsText(const Span& span) { return fmt::format("{:.2f}-{:.2f}", span.start, span.end); }

void explainPictures(const Evidence& evidence, std::vector<Finding>& findings) {
  const Stretch& stretch = evidence.stretch;
  findings.insert(
      findings.end(),
      {{"pictures", "frames", countOf(evidence.trace.samples.size()), "pairs of frames were compared"},
       {"pictures", "query", secondsText(stretch.query), "seconds that fit best"},
       {"pictures", "reference", secondsText(stretch.reference), "seconds that they were laid on"},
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

struct Decision {
  double score;
  std::string stage;
  std::string why;
};

// Returns what the sound changes about the decision, in words.
std::string explainSoundBeside(const Evidence& evidence, std::vector<Finding>& findings) {
  using Says = SoundRuling::Says;
  if (!evidence.sound || !evidence.signs) return "";
  const Weighing pictures = weigh(*evidence.signs);
  const auto [says, log_odds] = weighSound(evidence, pictures);
  findings.insert(findings.end(), {{"sound", "heard", Decimal{evidence.sound->heard, 2},
                                    "seconds of that stretch have sound in both"},
                                   {"sound", "in_step", Decimal{evidence.sound->in_step, 2},
                                    "of them have the same sound, in step with the pictures"},
                                   {"sound", "says",
                                    says == Says::kSame    ? "same"
                                    : says == Says::kOther ? "other"
                                                           : "nothing",
                                    "its weight is added to same_footage", log_odds}});
  if (pictures.same_scene < 0 || (pictures.same_footage >= 0) == (pictures.same_footage + log_odds >= 0))
    return "";
  if (says == Says::kSame) return "the same footage: the pictures leave doubt, and the sound is the same";
  return evidence.signs->still ? "the same still picture, but other sound"
                               : "the same scene: the pictures leave doubt, and the sound differs";
}

Decision explainByPicture(const FileComparison& comparison, std::vector<Finding>& findings) {
  for (const auto& [name, entry] :
       {std::pair("query", &comparison.query), {"reference", &comparison.reference}})
    findings.push_back({"features", name, countOf(entry->keyframe_times.size()), "keyframes have features"});
  if (!comparison.query.hasUsablePicture() || !comparison.reference.hasUsablePicture())
    return {0, "features", "a file has no usable picture"};

  findings.push_back(
      {"votes", "offsets", countOf(comparison.seeds), "offsets between the clocks were tried"});
  if (!comparison.best) return {0, "votes", "no feature of one resembles a feature of the other"};

  const Evidence& evidence = *comparison.best;
  const double score = judge(evidence).stretch.score;
  findings.push_back({"geometry", "support", Decimal{evidence.support, 1},
                      fmt::format("places where features agree; under {} is chance", kLeastSupport)});
  if (!evidence.signs && evidence.support < kLeastSupport)
    return {score, "geometry", "the features that resemble each other lie in unrelated places"};
  if (!evidence.signs)
    return {score, "pictures", "features agree, but the pictures are unlike or have too little in common"};

  explainPictures(evidence, findings);
  const Decision seen = {score, "judge", explainSigns(*evidence.signs, findings)};
  const std::string turned = explainSoundBeside(evidence, findings);
  return turned.empty() ? seen : Decision{score, "sound", turned};
}

Decision explainBySound(const FileComparison& comparison, std::vector<Finding>& findings) {
  for (const auto& [name, entry] :
       {std::pair("query", &comparison.query), {"reference", &comparison.reference}}) {
    double heard = 0;
    for (const Span& span : heardSpans(entry->sound)) heard += span.length();
    findings.push_back(
        {"peaks", name, Decimal{heard, 2}, "seconds have more than silence, hum or steady noise"});
  }
  if (!comparison.heard && (!comparison.query.sound.isUsable() || !comparison.reference.sound.isUsable()))
    return {0, "peaks", "a file has no usable sound"};
  findings.push_back(
      {"landmarks", "offsets", countOf(comparison.hearings), "offsets stood above chance at first sight"});
  if (!comparison.heard)
    return {0, "landmarks", "the peaks of the reference's sound are nowhere in the query's"};

  const Hearing& hearing = *comparison.heard;
  findings.insert(
      findings.end(),
      {{"hearing", "query", secondsText(hearing.stretch.query), "seconds that fit best"},
       {"hearing", "reference", secondsText(hearing.stretch.reference), "seconds that they were laid on"},
       {"hearing", "speed", Decimal{hearing.stretch.speed, 3},
        "seconds of the reference in one of the query"},
       {"hearing", "pitch", Decimal{hearing.pitch, 3}, "the query's frequencies over the reference's"},
       {"hearing", "peaks", countOf(hearing.peaks), "of the reference lie in that stretch"},
       {"hearing", "height", Decimal{hearing.height, 2},
        "of the query at those peaks; chance gives 0, and clean music about 5"},
       {"hearing", "strength", Decimal{hearing.strength, 2}, "their sum, in standard deviations of chance"},
       {"hearing", "held", Decimal{hearing.held, 2},
        "what is left of that out of step, as with any piece on the same notes"},
       {"hearing", "same_sound", Decimal{weigh(hearing), 2},
        fmt::format("a copy has {} or more", kSameSoundWeight)}});
  const double score = judge(hearing).stretch.score;
  return {
      score, "hearing",
      score >= kCopyScore ? "the same sound" : "the sound is no more alike than two pieces can be by chance"};
}

}  // namespace

std::vector<Finding> explain(const FileComparison& comparison) {
  std::vector<Finding> findings;
  std::optional<Decision> decision;
  if (comparison.by_picture) decision = explainByPicture(comparison, findings);
  if (comparison.by_sound) {
    Decision heard = explainBySound(comparison, findings);
    if (!decision || (decision->score < kCopyScore && heard.score >= kCopyScore)) decision = std::move(heard);
  }
  const auto& [score, stage, why] = decision.value();
  findings.push_back(
      {"verdict", "score", Decimal{score, 4}, fmt::format("a copy has {} or more", kCopyScore)});
  findings.push_back({"verdict", "decided_by", stage, why});
  return findings;
}

void writeExplanation(const FileComparison& comparison, TableFormat format, Output& output) {
  TableWriter table(output, format, {"stage", "finding", "value", "weight", "note"});
  for (const auto& [stage, name, value, note, weight] : explain(comparison))
    table.row({stage, name, value, weight ? Cell(Decimal{*weight, 2}) : Cell(""), note});
  table.finish();
}

void writeMatch(const FileComparison& comparison, TableFormat format, Output& output) {
  TableWriter table(output, format, matchColumns());
  for (const Match& match : comparison.matches) {
    for (const Stretch& stretch : match.stretches)
      table.row(matchRow(comparison.query.path, comparison.reference.path, match, stretch));
  }
  table.finish();
}

}  // namespace micc
