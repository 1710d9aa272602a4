#include "libmicc/report/sheet.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <regex>
#include <sstream>

#include "libmicc/io/table_reader.h"

namespace micc {
namespace {

constexpr size_t kGroupsLayout = 0;
const std::vector<std::vector<std::string_view>> kSheetLayouts = {{"group", "keep", "path"},
                                                                  {"query", "reference", "score"}};

std::optional<Span> spanOf(const TableRecord& record, const std::string& prefix) {
  const std::optional<double> start = record.number(prefix + "start");
  const std::optional<double> end = record.number(prefix + "end");
  if (!start && !end) return std::nullopt;
  if (!start || !end || *end < *start) record.fail(prefix + "end", "it does not follow a start");
  return Span{*start, *end};
}

void addStretch(const TableRecord& record, const std::string& beside_prefix, const std::string& own_prefix,
                SheetRow& row) {
  const std::optional<Span> beside = spanOf(record, beside_prefix);
  const std::optional<Span> own = spanOf(record, own_prefix);
  if (beside && own) row.stretches.push_back({*beside, *own});
}

void addMoreStretches(const TableRecord& record, SheetRow& row) {
  std::istringstream list(std::string(record.text("more_stretches")));
  while (!(list >> std::ws).eof()) {
    SheetStretch more;
    std::string marks(3, ' ');
    list >> more.own.start >> marks[0] >> more.own.end >> marks[1] >> more.beside.start >> marks[2] >>
        more.beside.end;
    if (!list || marks != "-@-") record.fail("more_stretches", "it must be like 1.5-3@11.5-13");
    row.stretches.push_back(more);
  }
}

// Beyond `most`, a number is no fact about a video.
int64_t wholeNumber(const TableRecord& record, std::string_view column, double most) {
  const double value = record.number(column).value_or(0);
  if (value > most) record.fail(column, "it is too large");
  if (value != std::floor(value))
    record.fail(column, "it must be a whole number, without marks for thousands");
  return static_cast<int64_t>(value);
}

// As in "it has another picture at 1:02". What follows a semicolon is about the other file.
std::optional<double> timeInReason(const std::string& reason) {
  static const std::regex kTime(R"( at (?:(\d{1,3}):)?(\d{1,2}):(\d\d)\b)");
  const std::string own = reason.substr(0, reason.find(';'));
  std::smatch parts;
  if (!std::regex_search(own, parts, kTime)) return std::nullopt;
  return (parts[1].matched ? 3600 * std::stoi(parts[1]) : 0) + 60 * std::stoi(parts[2]) + std::stoi(parts[3]);
}

std::string editsOf(const TableRecord& record) {
  std::string edits = record.word("edits");
  std::ranges::replace(edits, '_', '-');
  return edits;
}

class SheetBuilder {
 public:
  void addMatch(const TableRecord& record) {
    if (!record.text("outcome").empty() || record.word("kind") == "gap") return;
    const size_t query = fileNumber(record.required("query"));
    const size_t reference = fileNumber(record.required("reference"));
    sheet_.files[reference].label = record.text("label");
    SheetCard& card = cardFor(std::string(record.text("query")));
    card.head.file = query;
    const auto [place, is_new] = match_rows_.try_emplace({query, reference}, card.rows.size());
    if (is_new) card.rows.push_back({.file = reference, .beside = query, .relation = record.word("kind")});
    SheetRow& row = card.rows[place->second];
    record.required("score");
    if (record.number("score") > row.score) {
      row.score = record.number("score");
      row.edits = editsOf(record);
      row.by = record.word("by");
    }
    addStretch(record, "query_", "reference_", row);
  }

  void addMember(const TableRecord& record) {
    constexpr double kMostBytes = 1e15;
    constexpr double kMostSide = 1e9;
    const GroupRow member = readGroupRow(record);
    SheetRow row{.file = fileNumber(member.path),
                 .beside = member.reference.empty() ? kHead : fileNumber(member.reference),
                 .redundant = member.redundant,
                 .choice = member.choice,
                 .reason = std::string(record.text("reason")),
                 .relation = record.word("relation"),
                 .edits = editsOf(record),
                 .score = record.number("score"),
                 .freed = wholeNumber(record, "freed", kMostBytes),
                 .by = record.word("by")};
    addStretch(record, "reference_", "", row);
    addMoreStretches(record, row);
    row.differs_at = timeInReason(row.reason);
    SheetFile& file = sheet_.files[row.file];
    file.hash = member.hash;
    file.label = record.text("label");
    file.bytes = wholeNumber(record, "bytes", kMostBytes);
    file.facts.duration = record.number("duration").value_or(0);
    file.facts.width = static_cast<int>(wholeNumber(record, "width", kMostSide));
    file.facts.height = static_cast<int>(wholeNumber(record, "height", kMostSide));
    cardFor(member.group).rows.push_back(std::move(row));
  }

  Sheet finish(bool of_groups) {
    sheet_.of_groups = of_groups;
    for (SheetCard& card : sheet_.cards) {
      if (of_groups) takeHead(card);
    }
    return std::move(sheet_);
  }

 private:
  static constexpr size_t kHead = SIZE_MAX;

  // Rows may have been sorted, or filtered with awk.
  static void takeHead(SheetCard& card) {
    const auto head = std::ranges::min_element(
        card.rows, {}, [](const SheetRow& row) { return std::pair(row.beside != kHead, row.redundant); });
    if (head->beside == kHead) {
      card.head = std::move(*head);
      card.rows.erase(head);
    } else {
      card.head.file = head->beside;
    }
    card.head.beside = card.head.file;
    for (SheetRow& row : card.rows) {
      if (row.beside == kHead) row.beside = card.head.file;
    }
  }

  size_t fileNumber(std::string_view path) {
    const auto [place, is_new] = files_.try_emplace(std::string(path), files_.size());
    if (is_new) sheet_.files.push_back({place->first});
    return place->second;
  }

  SheetCard& cardFor(const std::string& label) {
    const auto [place, is_new] = cards_.try_emplace(label, cards_.size());
    if (is_new) sheet_.cards.push_back({label, {}, {}});
    return sheet_.cards[place->second];
  }

  Sheet sheet_;
  std::map<std::string, size_t> files_;
  std::map<std::string, size_t> cards_;
  std::map<std::pair<size_t, size_t>, size_t> match_rows_;
};

}  // namespace

Sheet readSheet(Input& input) {
  SheetBuilder builder;
  const auto take = [&](size_t layout, const TableRecord& record) {
    layout == kGroupsLayout ? builder.addMember(record) : builder.addMatch(record);
  };
  return builder.finish(readTableRecords(input, kSheetLayouts, "micc-query or micc-dups", take) ==
                        kGroupsLayout);
}

void findSheetFolders(Sheet& sheet) {
  const auto absolute = [&](size_t file) {
    return std::filesystem::absolute(sheet.files[file].path).string();
  };
  std::map<std::string, std::string> stand_ins;
  std::map<std::string, size_t> numbers;
  for (const SheetCard& card : sheet.cards) {
    for (const SheetRow& row : card.rows) {
      if (!row.redundant || !sheet.files[row.file].present) continue;
      stand_ins[absolute(row.file)] = absolute(row.beside);
      numbers[absolute(row.file)] = row.file;
    }
  }
  for (HeldFolder& held : findHeldFolders(stand_ins)) {
    SheetFolder& folder = sheet.folders.emplace_back(SheetFolder{std::move(held), {}});
    for (const std::string& path : folder.held.spares) folder.files.push_back(numbers.at(path));
  }
}

}  // namespace micc
