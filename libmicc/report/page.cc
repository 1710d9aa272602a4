#include "libmicc/report/page.h"

#include <fmt/ranges.h>

#include "libmicc/io/text.h"
#include "libmicc/video/web_encodings.h"

namespace micc {
namespace {

// What users wrote goes in only as JSON, and the script sets it as text. The policy lets nothing else run
// or load.
constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src '{style_hash}'; script-src '{script_hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} - MICC</title>
<style>{style}</style>
</head>
<body>
<header>
<div><h1>{title}</h1><p id="summary" role="status"></p></div>
<nav>
<input id="words" type="search" placeholder="Filter by name or reason" aria-label="Filter by name or reason">
<select id="kind" aria-label="Show"></select>
<select id="order" aria-label="Order"></select>
</nav>
</header>
<main id="cards"></main>
<button id="more" hidden></button>
<noscript>This page needs JavaScript to draw its {title}.</noscript>
<script type="application/json" id="sheet">)";

std::string policyHash(std::string_view text) { return "sha256-" + base64(sha256(text)); }

// JSON that can neither end the script element around it nor look like markup.
std::string pageText(std::string_view bytes) {
  std::string text;
  for (const char letter : jsonString(printable(bytes))) {
    text += letter == '<' || letter == '>' ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return text;
}

std::string toJson(const SheetFile& file) {
  const VideoFacts& facts = file.facts;
  return fmt::format(
      R"({{"path":{},"present":{},"bytes":{},"duration":{:.2f},"width":{},"height":{},"rate":{:.4g},"codec":{},)"
      R"("sound":{},"subtitles":{},"still":{},"damage":{}}})",
      pageText(file.path), file.present, file.bytes, facts.duration, facts.width, facts.height,
      facts.frame_rate, pageText(facts.codec), facts.audio_tracks, facts.subtitle_tracks, facts.still,
      pageText(facts.damage));
}

std::string toJson(const SheetRow& row) {
  std::vector<std::string> stretches;
  stretches.reserve(row.stretches.size());
  for (const auto& [beside, own] : row.stretches)
    stretches.push_back(fmt::format("[[{},{}],[{},{}]]", beside.start, beside.end, own.start, own.end));
  return fmt::format(
      R"({{"files":[{},{}],"pictures":[{},{}],"keep":{},"reason":{},"relation":{},"edits":{},"score":{},)"
      R"("freed":{},"stretches":[{}]}})",
      row.beside, row.file, row.beside_picture, row.own_picture, row.keep, pageText(row.reason),
      pageText(row.relation), pageText(row.edits), row.score ? fmt::to_string(*row.score) : "null", row.freed,
      fmt::join(stretches, ","));
}

std::string toJson(const SheetCard& card) {
  std::vector<std::string> rows;
  rows.reserve(card.rows.size());
  for (const SheetRow& row : card.rows) rows.push_back(toJson(row));
  return fmt::format(R"({{"label":{},"file":{},"keep":{},"reason":{},"rows":[{}]}})", pageText(card.label),
                     card.head.file, card.head.keep, pageText(card.head.reason), fmt::join(rows, ","));
}

std::string toJson(const SheetPicture& picture) {
  return fmt::format(R"({{"time":{:.2f},"jpeg":"{}"}})", picture.time,
                     picture.jpeg.empty() ? "" : "data:image/jpeg;base64," + base64(picture.jpeg));
}

template <typename Item>
void writeList(std::string_view name, const std::vector<Item>& items, Output& output) {
  output.write(fmt::format(",\n\"{}\":[", name));
  for (const Item& item : items) output.write((&item == items.data() ? "\n" : ",\n") + toJson(item));
  output.write("]");
}

}  // namespace

void writePage(const Sheet& sheet, Output& output) {
  output.write(fmt::format(kPageStart, fmt::arg("title", sheet.of_groups ? "Duplicates" : "Matches"),
                           fmt::arg("style", pageStyle()), fmt::arg("style_hash", policyHash(pageStyle())),
                           fmt::arg("script_hash", policyHash(pageScript()))));
  output.write(fmt::format(R"({{"groups":{})", sheet.of_groups));
  writeList("files", sheet.files, output);
  writeList("cards", sheet.cards, output);
  writeList("pictures", sheet.pictures, output);
  output.write(fmt::format("}}</script>\n<script>{}</script>\n</body>\n</html>\n", pageScript()));
}

}  // namespace micc
