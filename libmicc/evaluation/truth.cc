#include "libmicc/evaluation/truth.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>
#include <sstream>

#include "libmicc/io/error.h"
#include "libmicc/io/table_reader.h"
#include "libmicc/io/text.h"

namespace micc {
namespace {

constexpr std::string_view kPositiveLabels = "ESVMLesvml";

void dropRepeats(std::vector<std::string>& names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
}

void addTruthRow(const TableRecord& row, GroundTruth& truth) {
  const std::string& query = truth.queries.emplace_back(row.required("query"));
  if (row.word("reference").empty() && !row.number("query_start")) return;
  PairLabel& label = truth.labels[{query, truth.references.emplace_back(row.required("reference"))}];
  label.relation = row.word("family") == "other_moment" ? Relation::kOtherMoment : Relation::kCopy;
  label.family = trimmed(row.text("family"));
  for (char& letter : label.family)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  label.times.add(row);
}

GroundTruth readTruthTable(const std::string& path) {
  GroundTruth truth;
  Input input(path);
  readTableRecords(input, {{"query", "reference"}}, "",
                   [&](size_t, const TableRecord& row) { addTruthRow(row, truth); });
  return truth;
}

// One of CC_WEB_VIDEO's files: columns between tabs or spaces, without a header.
class ColumnFile {
 public:
  explicit ColumnFile(std::string path) : path_(std::move(path)) {
    std::istringstream text(Input(path_).readAll());
    if (text.view().starts_with("\xef\xbb\xbf")) text.ignore(3);
    for (std::string line; std::getline(text, line);) {
      std::istringstream words(line);
      const char separator = trimmed(line).find('\t') == std::string::npos ? ' ' : '\t';
      std::vector<std::string>& fields = lines_.emplace_back();
      for (std::string word; std::getline(words, word, separator);) {
        if (separator == '\t' || !trimmed(word).empty()) fields.emplace_back(trimmed(word));
      }
    }
    while (!lines_.empty() && isBlank(lines_.size())) lines_.pop_back();
  }

  // Lines and columns count from 1.
  size_t lines() const { return lines_.size(); }
  bool isBlank(size_t line) const { return std::ranges::all_of(lines_[line - 1], &std::string::empty); }

  bool has(size_t line, size_t column) const {
    return column <= lines_[line - 1].size() && !lines_[line - 1][column - 1].empty();
  }

  const std::string& field(size_t line, size_t column) const {
    if (!has(line, column)) fail(line, fmt::format("column {} is missing", column));
    return lines_[line - 1][column - 1];
  }

  // The name of the video whose number the field holds.
  const std::string& video(size_t line, size_t column, const std::vector<std::string>& names) const {
    const std::string& text = field(line, column);
    size_t number = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number == 0 || number > names.size()) {
      fail(line, fmt::format("'{}' is not the number of a line of Video_List.txt", text));
    }
    return names[number - 1];
  }

  [[noreturn]] void fail(size_t line, const std::string& cause) const {
    throw FileError(path_, fmt::format("line {}: {}", line, cause));
  }

 private:
  std::string path_;
  std::vector<std::vector<std::string>> lines_;
};

void addCcLabels(const ColumnFile& file, const std::string& query, GroundTruth& truth) {
  truth.labels[{query, query}].relation = Relation::kCopy;
  for (size_t line = 1; line <= file.lines(); ++line) {
    if (file.isBlank(line)) continue;
    const std::string& label = file.field(line, 2);
    const bool positive = label.size() == 1 && kPositiveLabels.find(label[0]) != std::string_view::npos;
    if (!positive && label != "X" && label != "x" && label != "-1") {
      file.fail(line, fmt::format("the label '{}' is none of E, S, V, M, L, X and -1", label));
    }
    truth.labels[{query, file.video(line, 1, truth.references)}].relation =
        positive ? Relation::kCopy : Relation::kUnrelated;
  }
}

GroundTruth readCcWebVideo(const std::filesystem::path& folder) {
  GroundTruth truth;
  truth.cc_web_video = true;
  const ColumnFile videos(folder / "Video_List.txt");
  for (size_t line = 1; line <= videos.lines(); ++line) {
    // A few videos are listed without a file.
    truth.references.push_back(videos.has(line, 4) ? videos.field(line, 4)
                                                   : fmt::format("(video {}, without a name)", line));
  }
  const ColumnFile seeds(folder / "Seed.txt");
  for (size_t line = 1; line <= seeds.lines(); ++line) {
    const std::string& query = truth.queries.emplace_back(seeds.video(line, 2, truth.references));
    const std::filesystem::path plain = folder / "GT" / fmt::format("GT{}.rst", line);
    addCcLabels(ColumnFile(exists(plain) ? plain : folder / "GT" / fmt::format("GT_{}.rst", line)), query,
                truth);
  }
  return truth;
}

}  // namespace

void CopyTimes::add(const TableRecord& row) {
  constexpr std::array<std::string_view, 4> kColumns = {"query_start", "query_end", "reference_start",
                                                        "reference_end"};
  if (std::ranges::none_of(kColumns, [&](auto column) { return row.number(column).has_value(); })) return;
  std::array<double, kColumns.size()> seconds{};
  for (size_t i = 0; i < kColumns.size(); ++i) {
    const std::optional<double> value = row.number(kColumns[i]);
    if (!value) row.fail(kColumns[i], "a row has all four times, or none");
    seconds[i] = *value;
    if (i % 2 == 1 && seconds[i] < seconds[i - 1]) row.fail(kColumns[i], "it is before the start");
  }
  query.emplace_back(seconds[0], seconds[1]);
  reference.emplace_back(seconds[2], seconds[3]);
}

GroundTruth readGroundTruth(const std::string& path) {
  std::error_code unknown;
  GroundTruth truth =
      std::filesystem::is_directory(path, unknown) ? readCcWebVideo(path) : readTruthTable(path);
  dropRepeats(truth.queries);
  dropRepeats(truth.references);
  if (std::ranges::none_of(truth.labels,
                           [](const auto& entry) { return entry.second.relation == Relation::kCopy; })) {
    throw FileError(path, "it lists no copies");
  }
  return truth;
}

}  // namespace micc
