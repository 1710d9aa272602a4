#include "libmicc/report/sheet.h"

#include <gmock/gmock.h>

#include <random>

#include "libmicc/io/table.h"
#include "libmicc/report/page.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using testing::HasSubstr;

Sheet sheetOf(std::string_view text) {
  Input input("table", text);
  return readSheet(input);
}

TEST(Sheet, TablesAsPeopleSaveThemReadAlike) {
  for (const char* text : {
           "query\treference\tscore\nq.mp4\tr, 1.mp4\t0.75\n",
           "\xef\xbb\xbfquery,reference,score\r\nq.mp4,\"r, 1.mp4\",0.75\r\n",
           "query, reference, score\nq.mp4, \"r, 1.mp4\", 0.75\n",
           "sep=;\nMy matches;;\n;;\nScore; Query ;REFERENCE;\n\n0,75;q.mp4;r, 1.mp4;\n;;\n",
           "\"query\"\t\"reference\"\t\"score\"\r\"q.mp4\"\t\"r, 1.mp4\"\t 7.5e-1",
           "query\treference\tscore\nquery\treference\tscore\nq.mp4\tr, 1.mp4\t0.75\n",
           "\n{\"Score\": 0.75, \"query\": \"q.mp4\", \"reference\": \"r, 1.mp4\", \"kind\": null}\r\n\r\n",
       }) {
    const Sheet sheet = sheetOf(text);
    ASSERT_EQ(sheet.cards.size(), 1U) << text;
    const SheetRow& row = sheet.cards[0].rows.at(0);
    EXPECT_EQ(sheet.files[row.beside].path + "|" + sheet.files[row.file].path, "q.mp4|r, 1.mp4") << text;
    EXPECT_EQ(row.score, 0.75) << text;
  }
}

TEST(Sheet, FaultsNameTheLineAndTheCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"group  keep  path\n1  yes  a\n", "no header has the columns group, keep, path or query"},
           {"group,keep,path\n1,maybe,a\n", "line 2: keep is 'maybe'"},
           {"group,keep,path\n1,yes,\"a\nb\"\n1,no\n", "line 4: the header has 3 fields, but this row has 2"},
           {"group,keep,path\n1,yes,\n", "line 2: path is empty"},
           {"group,keep,path,Path\n", "line 1: two columns are called path"},
           {"group;keep;path;freed\n1;no;a;1,234\n",
            "line 2: freed is '1,234': its comma may mark thousands"},
           {"group;keep;path;freed\n1;no;a;269.270\n", "it must be a whole number"},
           {"group,keep,path,width\n1,no,a,1e30\n", "too large"},
           {"group,keep,path,start,end\n1,no,a,2,1\n", "line 2: end is '1'"},
           {"query,reference,score\nq,r,nan\n", "line 2: score is 'nan'"},
           {"{\"query\":\"q\",\"reference\":\"r\",\"score\":1}\n{\"query\":",
            "line 2: not a whole JSON object"},
           {std::string("\xff\xfeg\0r\0", 6), "UTF-16"},
       }) {
    EXPECT_THAT(errorOf([&text = text] { sheetOf(text); }), HasSubstr(message));
  }
}

TEST(Sheet, AGroupFindsItsHeadAfterSortingOrFiltering) {
  const std::string header =
      "group,keep,path,reference,start,end,reference_start,reference_end,more_stretches\n";
  const std::string member = "1,no,b,a,0,2,5,7,2-3@9-10\n";
  for (const std::string& text : {header + member, header + member + "1,yes,a,,0,9,0,9,\n"}) {
    const Sheet sheet = sheetOf(text);
    EXPECT_EQ(sheet.files[sheet.cards.at(0).head.file].path, "a");
    ASSERT_EQ(sheet.cards[0].rows.size(), 1U);
    EXPECT_EQ(sheet.cards[0].rows[0].stretches.at(1).beside.start, 9);
  }
}

TEST(Sheet, AReasonGivesTheTimeOfItsOwnDifference) {
  const Sheet sheet = sheetOf(
      "group,keep,path,reason\n1,yes,a,\n1,yes,b,it has other sound at 1:02:03\n"
      "1,yes,c,\"it has subtitles; the other has a mark at 0:07\"\n");
  EXPECT_EQ(sheet.cards.at(0).rows.at(0).differs_at, 3723);
  EXPECT_EQ(sheet.cards.at(0).rows.at(1).differs_at, std::nullopt);
}

TEST(Sheet, AnyNameComesBackFromEachFormatAndAddsNoMarkup) {
  constexpr std::string_view kLetters = "\t\n\r\\\",;'=-@ <>/tn&";
  const TestFolder folder;
  std::mt19937 random(1);
  std::vector<std::string> names;
  for (int number = 0; number < 500; ++number) {
    std::string name;
    for (int length = 0; length < 4; ++length) name += kLetters[random() % kLetters.size()];
    // CSV cannot tell such an apostrophe from the one that guards a formula.
    names.push_back((name.starts_with('\'') ? "x" : "") + name + std::to_string(number) + ".mp4");
  }
  for (const TableFormat format : {TableFormat::kTsv, TableFormat::kCsv, TableFormat::kJsonLines}) {
    Output output(folder / "table");
    TableWriter table(output, format, {"path", "group", "keep"});
    for (const std::string& name : names) table.row({name, int64_t{1}, "yes"});
    output.commit();
    const Sheet sheet = sheetOf(readFile(folder / "table"));
    ASSERT_EQ(sheet.files.size(), names.size());
    for (size_t i = 0; i < names.size(); ++i) EXPECT_EQ(sheet.files[i].path, names[i]);

    Output page(folder / "page");
    writePage(sheet, page);
    page.commit();
    const std::string html = readFile(folder / "page");
    EXPECT_EQ(html.find('<', html.find("id=\"sheet\">")), html.find("</script>"));
  }
}

}  // namespace
}  // namespace micc
