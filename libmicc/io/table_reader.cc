#include "libmicc/io/table_reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "libmicc/io/error.h"
#include "libmicc/io/text.h"

namespace micc {
namespace {

using Layouts = std::vector<std::vector<std::string_view>>;
using TakeRecord = std::function<void(size_t, const TableRecord&)>;

// About a million rows, which is more than a browser can open.
constexpr size_t kMostTableBytes = size_t{256} << 20;
constexpr size_t kMostColumns = 1000;
// Titles and notes that may stand above the header.
constexpr int kMostLeadingLines = 20;

std::string asWord(std::string_view text) {
  std::string word(trimmed(text));
  for (char& letter : word) {
    letter = letter == ' ' || letter == '-'
                 ? '_'
                 : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return word;
}

FileError faultAtLine(std::string_view source, size_t line, std::string_view cause) {
  return {source, fmt::format("line {}: {}", line, cause)};
}

std::string readTableText(Input& input) {
  std::string text;
  std::vector<char> buffer(1 << 16);
  while (const size_t count = input.read(buffer)) {
    text.append(buffer.data(), count);
    if (std::find(buffer.data(), buffer.data() + count, '\0') != buffer.data() + count)
      throw FileError(input.name(),
                      "not UTF-8 text; if it is a table in UTF-16 or a workbook, save it as CSV in UTF-8");
    if (text.size() > kMostTableBytes)
      throw FileError(input.name(), fmt::format("too large: the limit is {} MB", kMostTableBytes >> 20));
  }
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator) : text_(text), separator_(separator) {}

  bool atEnd() const { return text_.empty(); }
  // Of the last row.
  size_t line() const { return row_line_; }

  // Without the empty fields at its end.
  std::vector<std::string> next() {
    row_line_ = line_;
    std::vector<std::string> fields;
    width_ = 0;
    do {
      if (spaced_ && width_ > 0) skip(" ");
      std::optional<std::string> field = quoted();
      if (!field) field = plain();
      if (++width_ <= kMostColumns) fields.push_back(unescaped(std::move(*field)));
    } while (skip({&separator_, 1}));
    line_ += skip("\r\r\n") || skip("\r\n") || skip("\n") || skip("\r");
    while (!fields.empty() && trimmed(fields.back()).empty()) fields.pop_back();
    return fields;
  }

  // From here on, a space after a separator is not part of the field.
  void expectSpaces() { spaced_ = true; }

  // The fields of the last row, the empty ones too.
  size_t width() const { return width_; }

 private:
  bool skip(std::string_view start) {
    if (!text_.starts_with(start)) return false;
    text_.remove_prefix(start.size());
    return true;
  }

  bool endsField(char letter) const { return letter == separator_ || letter == '\r' || letter == '\n'; }

  std::string plain() {
    const size_t length =
        std::ranges::find_if(text_, [&](char letter) { return endsField(letter); }) - text_.begin();
    std::string field(text_.substr(0, length));
    text_.remove_prefix(length);
    return field;
  }

  // Our TSV has no quoting, so a name may merely start with a quote. Spreadsheets do quote in TSV.
  std::optional<std::string> quoted() {
    if (!text_.starts_with('"')) return std::nullopt;
    std::string field;
    for (size_t at = 1; at < text_.size(); ++at) {
      if (separator_ == '\t' && endsField(text_[at])) break;
      if (text_[at] == '"' && (at + 1 == text_.size() || endsField(text_[at + 1]))) {
        text_.remove_prefix(at + 1);
        line_ += std::ranges::count(field, '\n');
        return field;
      }
      if (text_[at] == '"' && text_[++at] != '"') break;
      field += text_[at];
    }
    return std::nullopt;
  }

  std::string unescaped(std::string field) const {
    if (separator_ == '\t') return fromTsvField(field);
    // The apostrophe that csvField() puts before a formula.
    const bool guarded = field.starts_with('\'') &&
                         csvField(std::string_view(field).substr(1)).starts_with("\"'") && field[1] != '\'';
    return field.substr(guarded ? 1 : 0);
  }

  std::string_view text_;
  char separator_;
  size_t line_ = 1;
  size_t row_line_ = 1;
  size_t width_ = 0;
  bool spaced_ = false;
};

std::optional<size_t> layoutOf(const TableRecord& record, const Layouts& layouts) {
  const auto found =
      std::ranges::find_if(layouts, [&](const auto& columns) { return record.hasAll(columns); });
  return found == layouts.end() ? std::nullopt : std::optional<size_t>(found - layouts.begin());
}

TableRecord::Fields fieldsOf(const std::vector<std::string>& header, std::vector<std::string> row) {
  row.resize(header.size());
  TableRecord::Fields fields;
  for (size_t i = 0; i < header.size(); ++i) fields.emplace(header[i], std::move(row[i]));
  return fields;
}

std::vector<std::string> asWords(std::vector<std::string> row) {
  for (std::string& field : row) field = asWord(field);
  return row;
}

void readRows(std::string_view source, RowSplitter& rows, const std::vector<std::string>& header,
              size_t layout, const TakeRecord& take) {
  for (const std::string& column : header) {
    if (!column.empty() && std::ranges::count(header, column) > 1)
      throw faultAtLine(source, rows.line(), "two columns are called " + column);
  }
  while (!rows.atEnd()) {
    std::vector<std::string> row = rows.next();
    if (row.empty() || (row.size() == header.size() && asWords(row) == header)) continue;
    if (rows.width() < header.size() || row.size() > header.size()) {
      throw faultAtLine(
          source, rows.line(),
          fmt::format("the header has {} fields, but this row has {}", header.size(), rows.width()));
    }
    take(layout, {source, rows.line(), fieldsOf(header, std::move(row))});
  }
}

std::optional<size_t> readSeparated(std::string_view source, std::string_view text, const Layouts& layouts,
                                    const TakeRecord& take) {
  for (const char separator : {'\t', ',', ';'}) {
    RowSplitter rows(text, separator);
    for (int line = 0; line < kMostLeadingLines && !rows.atEnd(); ++line) {
      const std::vector<std::string> names = rows.next();
      const std::vector<std::string> header = asWords(names);
      const std::optional<size_t> layout = layoutOf({source, 0, fieldsOf(header, {})}, layouts);
      if (!layout) continue;
      if (names.back().starts_with(' ')) rows.expectSpaces();
      readRows(source, rows, header, *layout, take);
      return layout;
    }
  }
  return std::nullopt;
}

std::optional<size_t> readJsonLines(std::string_view source, std::string_view text, const Layouts& layouts,
                                    const TakeRecord& take) {
  std::optional<size_t> layout;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(
        std::min(text.size(), line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
    if (trimmed(line).empty()) continue;
    const nlohmann::json object = nlohmann::json::parse(line, nullptr, false);
    if (!object.is_object()) throw faultAtLine(source, number, "not a whole JSON object in UTF-8");
    TableRecord::Fields fields;
    for (const auto& [key, value] : object.items()) {
      if (value.is_structured()) continue;
      fields[asWord(key)] = value.is_string() ? value.get<std::string>()
                            : value.is_null() ? ""
                                              : value.dump();
    }
    const TableRecord record(source, number, std::move(fields));
    if (!layout) layout = layoutOf(record, layouts);
    if (!layout) break;
    take(*layout, record);
  }
  return layout;
}

}  // namespace

bool TableRecord::hasAll(const std::vector<std::string_view>& columns) const {
  return std::ranges::all_of(columns, [&](std::string_view column) { return fields_.contains(column); });
}

std::string_view TableRecord::text(std::string_view column) const {
  const auto found = fields_.find(column);
  return found == fields_.end() ? std::string_view() : found->second;
}

std::string_view TableRecord::required(std::string_view column) const {
  if (text(column).empty()) throw faultAtLine(source_, line_, fmt::format("{} is empty", column));
  return text(column);
}

std::string TableRecord::word(std::string_view column) const { return asWord(text(column)); }

std::optional<double> TableRecord::signedNumber(std::string_view column) const {
  std::string digits(trimmed(text(column)));
  if (digits.empty()) return std::nullopt;
  if (const size_t comma = digits.find(','); comma != std::string::npos) {
    if (digits.size() - comma == 4 && !digits.starts_with("0,"))
      fail(column, "its comma may mark thousands; write it with a point, or without");
    digits[comma] = '.';
  }
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value))
    fail(column, "it must be a plain number");
  return value;
}

std::optional<double> TableRecord::number(std::string_view column) const {
  const std::optional<double> value = signedNumber(column);
  if (value && *value < 0) fail(column, "it must be a plain number, not below 0");
  return value;
}

void TableRecord::fail(std::string_view column, std::string_view cause) const {
  constexpr size_t kMostQuoted = 60;
  throw faultAtLine(source_, line_,
                    fmt::format("{} is '{}': {}", column, text(column).substr(0, kMostQuoted), cause));
}

size_t readTableRecords(Input& input, const Layouts& layouts, std::string_view producers,
                        const TakeRecord& take) {
  const std::string text = readTableText(input);
  if (trimmed(text).empty()) {
    throw FileError(input.name(),
                    producers.empty()
                        ? "the file is empty"
                        : fmt::format("empty: {} failed, or found nothing to write as jsonl", producers));
  }
  const auto read = trimmed(text).starts_with('{') ? readJsonLines : readSeparated;
  if (const std::optional<size_t> layout = read(input.name(), text, layouts, take)) return *layout;
  std::vector<std::string> wanted;
  for (const auto& columns : layouts) wanted.push_back(fmt::format("{}", fmt::join(columns, ", ")));
  throw FileError(input.name(),
                  fmt::format("not a table{}{} in tsv, csv or jsonl: no header has the columns {}",
                              producers.empty() ? "" : " from ", producers, fmt::join(wanted, " or ")));
}

}  // namespace micc
