#include "libmicc/report/comparison_page.h"

#include <fmt/format.h>

#include "libmicc/io/text.h"
#include "libmicc/query/explanation.h"
#include "libmicc/report/illustrate.h"
#include "libmicc/search/verdict.h"
#include "libmicc/video/web_encodings.h"

namespace micc {
namespace {

constexpr size_t kMostFramesShown = 8;

constexpr std::string_view kComparisonStart = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Comparison - MICC</title>
<style>
:root { color-scheme: light dark; }
body { max-width: 820px; margin: 20px auto; padding: 0 16px; font: 14px/1.45 system-ui, sans-serif; }
h1 { font-size: 18px; }
h1::first-letter { text-transform: uppercase; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 12px; margin: 12px 0; overflow-wrap: anywhere; }
figure { margin: 0; }
figure div { position: relative; }
img { display: block; width: 100%; }
svg { position: absolute; inset: 0; width: 100%; height: 100%; }
polygon { fill: #f22; }
path { fill: none; stroke: #2cf; stroke-width: 2; vector-effect: non-scaling-stroke; }
th, td { padding: 1px 14px 1px 0; text-align: left; }
</style>
</head>
<body>
)";

std::string htmlText(std::string_view bytes) {
  std::string text;
  for (const char letter : printable(bytes))
    text += letter == '<' || letter == '&' ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  return text;
}

std::string cellText(const Cell& cell) {
  if (const auto* decimal = std::get_if<Decimal>(&cell))
    return fmt::format("{:.{}f}", decimal->value, decimal->places);
  if (const auto* count = std::get_if<int64_t>(&cell)) return fmt::to_string(*count);
  return htmlText(std::get<std::string>(cell));
}

std::string cornersOf(const Rectangle& part, const Homography& map) {
  std::string corners;
  for (const Point corner : {Point{part.left, part.top},
                             {part.right, part.top},
                             {part.right, part.bottom},
                             {part.left, part.bottom}})
    corners += fmt::format("{:.3f},{:.3f} ", map(corner).x, map(corner).y);
  return corners;
}

// For one of a sample's frames: `blocks` takes the trace's blocks there, and `other` the other frame.
std::string marksOn(const Trace& trace, const Sample& sample, const Homography& blocks,
                    const Homography& other) {
  constexpr double kFullOpacity = 0.5;
  constexpr double kLeastShown = 0.2;
  std::string marks = fmt::format(R"(<path d="M {}Z"/>)", cornersOf({}, other));
  for (size_t number = 0; number < sample.appearance.blocks.size(); ++number) {
    const BlockSums& look = sample.appearance.blocks[number].look;
    const double differs = detailWeight(look, sample.appearance.faint) * (1 - blockLikeness(look));
    if (differs < kLeastShown) continue;
    marks += fmt::format(R"(<polygon opacity="{:.2f}" points="{}"/>)", kFullOpacity * differs,
                         cornersOf(trace.blocks[number], blocks));
  }
  return marks;
}

struct ShownPair {
  std::array<double, 2> times;  // of the query and the reference
  std::array<std::string, 2> marks = {};
  bool sound = false;
};

// Evenly spread over the trace. Without one, the middles of the two files.
std::vector<ShownPair> framesToShow(const FileComparison& comparison) {
  if (!comparison.best || !comparison.best->signs)
    return {{{comparison.query.facts.duration / 2, comparison.reference.facts.duration / 2}}};
  const Trace& trace = comparison.best->trace;
  const size_t count = std::min(trace.samples.size(), kMostFramesShown);
  std::vector<ShownPair> pairs;
  for (size_t number = 0; number < count; ++number) {
    const Sample& sample = trace.samples[(2 * number + 1) * trace.samples.size() / (2 * count)];
    ShownPair& pair =
        pairs.emplace_back(ShownPair{{sample.query_time, sample.reference_time},
                                     {marksOn(trace, sample, sample.transform, sample.transform),
                                      marksOn(trace, sample, {}, sample.transform.inverse())}});
    if (!comparison.best->exchanged) continue;
    std::swap(pair.times[0], pair.times[1]);
    std::swap(pair.marks[0], pair.marks[1]);
  }
  return pairs;
}

// The frames, and then the sound of a stretch in which it was compared.
std::vector<ShownPair> pairsToShow(const FileComparison& comparison) {
  std::vector<ShownPair> pairs;
  if (comparison.by_picture) pairs = framesToShow(comparison);
  const auto addSound = [&](const Stretch& stretch) {
    const double middle = (stretch.query.start + stretch.query.end) / 2;
    pairs.push_back({.times = {middle, stretch.referenceTime(middle)}, .sound = true});
  };
  if (comparison.heard) {
    addSound(comparison.heard->stretch);
  } else if (comparison.best && comparison.best->sound) {
    addSound(judge(*comparison.best).stretch);
  } else if (comparison.by_sound) {
    pairs.push_back({.times = {comparison.query.facts.duration / 2, comparison.reference.facts.duration / 2},
                     .sound = true});
  }
  return pairs;
}

std::string figureOf(const SheetPicture& picture, std::string_view marks) {
  if (picture.jpeg.empty()) return "<figure>No picture</figure>";
  return fmt::format(R"(<figure><div><img alt="" src="data:image/jpeg;base64,{}">)"
                     R"(<svg viewBox="0 0 1 1" preserveAspectRatio="none">{}</svg></div>)"
                     "<figcaption>{}{:.2f} s</figcaption></figure>",
                     base64(picture.jpeg), marks, picture.sound ? "The sound around " : "", picture.time);
}

}  // namespace

void writeComparisonPage(const FileComparison& comparison, const WorkLimits& limits, Output& output) {
  const std::vector<ShownPair> pairs = pairsToShow(comparison);
  Sheet sheet{false, {{comparison.files[0]}, {comparison.files[1]}}, {{}}, {}};
  std::vector<SheetRow>& rows = sheet.cards[0].rows;
  for (const auto& [times, marks, sound] : pairs)
    rows.push_back({.file = 1,
                    .beside = 0,
                    .stretches = {{{times[0], times[0]}, {times[1], times[1]}}},
                    .by = sound ? "sound" : ""});
  illustrateSheet(sheet, nullptr, {rows.size(), 0}, limits);

  const std::vector<Finding> findings = explain(comparison);
  output.write(kComparisonStart);
  output.write(fmt::format(
      "<h1>{}</h1>\n<p>{}{}</p>\n"
      R"(<div class="pair"><b>{}</b><b>{}</b></div>)",
      htmlText(findings.back().note),
      comparison.by_picture ? "Red marks what differs. The blue line is the edge of the other picture. " : "",
      pairs.back().sound ? "A picture of sound shows eight seconds, with high notes at the top." : "",
      htmlText(comparison.query.path), htmlText(comparison.reference.path)));
  for (size_t number = 0; number < rows.size(); ++number) {
    output.write(fmt::format("\n<div class=\"pair\">{}{}</div>",
                             figureOf(sheet.pictures[rows[number].moments[0].beside], pairs[number].marks[0]),
                             figureOf(sheet.pictures[rows[number].moments[0].own], pairs[number].marks[1])));
  }
  output.write("\n<table>\n<tr><th>Stage<th>Finding<th>Value<th>Weight<th>Note\n");
  for (const auto& [stage, name, value, note, weight] : findings) {
    output.write(fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}\n", stage, name, cellText(value),
                             weight ? fmt::format("{:+.2f}", *weight) : "", htmlText(note)));
  }
  output.write("</table>\n</body>\n</html>\n");
}

}  // namespace micc
