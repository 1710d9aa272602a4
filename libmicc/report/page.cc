#include "libmicc/report/page.h"

#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <filesystem>

#include "libmicc/io/hash.h"
#include "libmicc/io/text.h"
#include "libmicc/video/members.h"
#include "libmicc/video/web_encodings.h"

namespace micc {
namespace {

std::string policyHash(std::string_view text) { return "sha256-" + base64(sha256(text)); }

// JSON that can neither end the script element around it nor look like markup.
std::string pageText(std::string_view bytes) {
  std::string text;
  for (const char letter : jsonString(printable(bytes))) {
    text += letter == '<' || letter == '>' ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return text;
}

// Keeps every byte of the name, which JSON cannot.
std::string urlPath(const std::string& path) {
  std::string url;
  for (const unsigned char byte : std::filesystem::absolute(path).string()) {
    const bool plain = std::isalnum(byte) || std::string_view("-._").find(byte) != std::string_view::npos;
    // Two slashes at the start would name a host.
    if (byte == '/' && url.ends_with('/')) continue;
    url += plain || byte == '/' ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return url;
}

std::string toJson(const SheetFile& file) {
  const VideoFacts& facts = file.facts;
  return fmt::format(
      R"({{"path":{},"url":"{}","hash":"{}","present":{},"archived":{},"bytes":{},"duration":{:.2f},"width":{},"height":{},"rate":{:.4g},"codec":{},)"
      R"("sound":{},"subtitles":{},"still":{},"damage":{},"label":{}}})",
      pageText(file.path), urlPath(file.path), file.hash ? hashText(*file.hash) : "", file.present,
      splitMemberPath(file.path).has_value(), file.bytes, facts.duration, facts.width, facts.height,
      facts.frame_rate, pageText(facts.codec), facts.audio_tracks, facts.subtitle_tracks, facts.still,
      pageText(facts.damage), pageText(file.label));
}

std::string toJson(const SheetRow& row) {
  // As the script calls them.
  constexpr std::array<std::string_view, 4> kChoices = {"", "keep", "drop", "distinct"};
  std::vector<std::string> stretches;
  stretches.reserve(row.stretches.size());
  for (const auto& [beside, own] : row.stretches)
    stretches.push_back(fmt::format("[[{},{}],[{},{}]]", beside.start, beside.end, own.start, own.end));
  std::vector<std::string> moments;
  moments.reserve(row.moments.size());
  for (const auto& [beside, own] : row.moments) moments.push_back(fmt::format("[{},{}]", beside, own));
  const auto orNull = [](std::optional<double> value) { return value ? fmt::to_string(*value) : "null"; };
  return fmt::format(
      R"({{"files":[{},{}],"moments":[{}],"redundant":{},"choice":"{}","reason":{},"relation":{},"edits":{},"by":{},)"
      R"("score":{},"differs":{},"freed":{},"stretches":[{}]}})",
      row.beside, row.file, fmt::join(moments, ","), row.redundant,
      kChoices.at(static_cast<size_t>(row.choice)), pageText(row.reason), pageText(row.relation),
      pageText(row.edits), pageText(row.by), orNull(row.score), orNull(row.differs_at), row.freed,
      fmt::join(stretches, ","));
}

// The same on any page that has the same files, with the same bytes and advice, in one group.
uint64_t keyOfCard(const SheetCard& card, const Sheet& sheet) {
  const auto keyOf = [&](const SheetRow& row) {
    const SheetFile& file = sheet.files[row.file];
    return hashBytes(file.path, hashBytes(asBytes(file.hash.value_or(ContentHash())), row.redundant));
  };
  uint64_t key = keyOf(card.head);
  for (const SheetRow& row : card.rows) key += keyOf(row);
  return key;
}

std::string toJson(const SheetCard& card, const Sheet& sheet) {
  std::vector<std::string> rows;
  rows.reserve(card.rows.size());
  for (const SheetRow& row : card.rows) rows.push_back(toJson(row));
  return fmt::format(R"({{"label":{},"key":"{:x}","file":{},"head":{},"rows":[{}]}})", pageText(card.label),
                     keyOfCard(card, sheet), card.head.file, toJson(card.head), fmt::join(rows, ","));
}

std::string toJson(const SheetFolder& folder) {
  return fmt::format(R"({{"path":{},"holder":{},"others":{},"files":[{}]}})", pageText(folder.held.path),
                     pageText(folder.held.holder), folder.held.other_files, fmt::join(folder.files, ","));
}

std::string toJson(const SheetPicture& picture) {
  return fmt::format(R"({{"time":{:.2f},"shown":{},"sound":{}}})", picture.time, !picture.jpeg.empty(),
                     picture.sound);
}

template <typename Item, typename... Context>
void writeList(std::string_view name, const std::vector<Item>& items, Output& output,
               const Context&... context) {
  output.write(fmt::format(",\n\"{}\":[", name));
  for (const Item& item : items)
    output.write((&item == items.data() ? "\n" : ",\n") + toJson(item, context...));
  output.write("]");
}

}  // namespace

// What users wrote goes in only as JSON, and the script sets it as text. The policy in page.html lets nothing
// else run, and nothing load but local videos and images.
void writePage(const Sheet& sheet, Output& output) {
  output.write(fmt::format(fmt::runtime(pageStart()),
                           fmt::arg("title", sheet.of_groups ? "Duplicates" : "Matches"),
                           fmt::arg("style", pageStyle()), fmt::arg("style_hash", policyHash(pageStyle())),
                           fmt::arg("script_hash", policyHash(pageScript()))));
  output.write(fmt::format(R"(<script type="application/json" id="sheet">{{"groups":{})", sheet.of_groups));
  writeList("files", sheet.files, output);
  writeList("cards", sheet.cards, output, sheet);
  writeList("folders", sheet.folders, output);
  writeList("pictures", sheet.pictures, output);
  output.write(fmt::format("}}</script>\n<script>{}</script>\n", pageScript()));
  // Last, and in the order of the cards, so that the page works long before a large file has been read.
  for (size_t number = 0; number < sheet.pictures.size(); ++number) {
    const std::string& jpeg = sheet.pictures[number].jpeg;
    if (jpeg.empty()) continue;
    output.write(fmt::format("<data id=\"picture{}\" value=\"data:image/jpeg;base64,{}\" hidden></data>\n",
                             number, base64(jpeg)));
  }
  output.write("</body>\n</html>\n");
}

}  // namespace micc
