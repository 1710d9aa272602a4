// Tags, chapters and subtitles are recognised whatever the container.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/unit/proof/inventories.h"

namespace micc {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Inventories, SubtitlesAndChaptersAreKnownByWordsAndTime) {
  std::string inputs = "-i source.mp4";
  for (const auto& [name, start, words] : {std::tuple("plain", "100", "Hello,\nyou"),
                                           {"late", "800", "Hello, you"},
                                           {"other", "100", "Goodbye"},
                                           {"leaning", "100", "<i>Hello,</i> you"}}) {
    writeFile(folder() / (std::string(name) + ".srt"),
              fmt::format("1\n00:00:00,{} --> 00:00:00,900\n{}\n", start, words));
    inputs += fmt::format(" -i {}.srt", name);
  }
  for (const auto& [name, start] : {std::pair("Vows", 4), {"Cake", 4}, {"Vows", 9}}) {
    writeFile(
        folder() / fmt::format("{}{}", name, start),
        fmt::format(
            ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND={0}\ntitle=Start\n[CHAPTER]\nTIMEBASE=1/"
            "10\nSTART={0}\nEND=10\ntitle={1}\n",
            start, name));
    inputs += fmt::format(" -i {}{}", name, start);
  }
  Outputs outputs;
  for (const char* each : {"1 -c:s srt plain.mkv", "1 -c:s ass plain-ass.mkv", "1 -c:s webvtt plain-vtt.mkv",
                           "1 -c:s mov_text plain.mp4", "2 -c:s srt late.mkv", "3 -c:s srt other.mkv",
                           "4 -c:s srt leaning.mkv", "4 -c:s mov_text leaning.mp4"})
    outputs.push_back(std::string("-c copy -map_chapters -1 -map 0 -map ") + each);
  for (const char* each : {"5 vows.mkv", "5 vows.mp4", "6 cake.mkv", "7 later.mkv"})
    outputs.push_back(std::string("-c copy -map 0 -map_chapters ") + each);
  make(inputs, outputs);
  for (const char* name : {"plain.mkv", "plain-ass.mkv", "plain-vtt.mkv", "plain.mp4"}) {
    EXPECT_THAT(surplus(name, "leaning.mkv"), IsEmpty()) << name;
    for (const char* kept : {"source.mp4", "late.mkv", "other.mkv"})
      EXPECT_THAT(surplus(name, kept), ElementsAre("subtitles")) << name;
  }
  EXPECT_THAT(surplus("plain.mkv", "late.mkv", 0.7), ElementsAre("subtitles"))
      << "equal pictures overrule an offset";
  EXPECT_THAT(surplus("leaning.mkv", "plain.mkv"), ElementsAre("styles or positions for its subtitles"));
  EXPECT_THAT(surplus("leaning.mp4", "leaning.mkv"), IsEmpty());
  EXPECT_THAT(surplus("vows.mp4", "vows.mkv"), IsEmpty());
  EXPECT_THAT(surplus("vows.mkv", "vows.mp4"), IsEmpty());
  for (const char* kept : {"source.mp4", "cake.mkv", "later.mkv"})
    EXPECT_THAT(surplus("vows.mp4", kept), ElementsAre("chapters")) << kept;
}

TEST_F(Inventories, TagsCountUnlessAMuxerWroteThem) {
  Outputs outputs = {"-metadata title=Wedding titled.ogv", "-metadata title=Wedding titled.wmv",
                     "-metadata title=Wedding titled.avi", "-c copy -timecode 10:20:30:04 timed.mov"};
  for (const char* each :
       {" title=Wedding titled.mkv", " title=Wedding titled.mp4", " title=Wedding titled.mov",
        " title=Wedding titled.3gp", " title=Wedding titled.flv", " title=Wedding titled.ts",
        " title=Party party.mkv", " creation_time=2015-06-01T10:00:00.5Z early.mkv",
        " creation_time=2024-01-01T00:00:00Z late.mp4", " creation_time=1970-01-01T00:00:00Z unset.flv",
        " location=+48.87891+002.33761/ placed.mkv", " location=+48.87891+002.33761/ here.mp4",
        " location=+48.8789+003.3376/ there.mp4", ":s:a language=fre french.mkv",
        ":s:a language=fra french.ts", ":s:v language=eng english.mp4",
        ":s:a handler_name=Commentary named.mp4"})
    outputs.push_back(std::string("-c copy -metadata") + each);
  make("-i source.mp4", outputs);
  for (const std::string type : {"mp4", "mov", "3gp", "flv", "ts", "ogv", "wmv", "avi"}) {
    EXPECT_THAT(surplus("titled." + type, "party.mkv"), ElementsAre(testing::EndsWith(": Wedding)"))) << type;
    EXPECT_THAT(surplus("titled." + type, "titled.mkv"), IsEmpty()) << type;
  }
  EXPECT_THAT(surplus("titled.mkv"), ElementsAre("a tag (title: Wedding)"));
  EXPECT_THAT(surplus("timed.mov"), ElementsAre("a tag (timecode: 10:20:30:04)"));
  EXPECT_THAT(surplus("early.mkv"), ElementsAre("a recording date"));
  EXPECT_THAT(surplus("early.mkv", "late.mp4"), ElementsAre("an earlier recording date"));
  EXPECT_THAT(surplus("late.mp4", "early.mkv"), IsEmpty());
  EXPECT_THAT(surplus("unset.flv"), IsEmpty());
  EXPECT_THAT(surplus("placed.mkv", "here.mp4"), IsEmpty());
  EXPECT_THAT(surplus("here.mp4", "placed.mkv"), IsEmpty());
  EXPECT_THAT(surplus("placed.mkv", "there.mp4"), ElementsAre("the place where it was recorded"));
  EXPECT_THAT(surplus("french.mkv"), ElementsAre("a tag (spoken language: fra)"));
  EXPECT_THAT(surplus("french.mkv", "french.ts"), IsEmpty());
  EXPECT_THAT(surplus("english.mp4"), IsEmpty());
  EXPECT_THAT(surplus("named.mp4"), ElementsAre("a tag (handler_name: Commentary)"));
}

TEST_F(Inventories, TagsAreKnownByNameAndLanguagesByTrack) {
  writeFile(folder() / "one.srt", "1\n00:00:00,100 --> 00:00:00,900\nHallo\n");
  writeFile(folder() / "two.srt", "1\n00:00:00,100 --> 00:00:00,900\nSalut\n");
  const auto spoken = [](const char* first, const char* second, const char* name) {
    return fmt::format("-map 0 -map 1:a -c copy -metadata:s:a:0 language={} -metadata:s:a:1 language={} {}",
                       first, second, name);
  };
  const auto written = [](const char* first, const char* second, const char* name) {
    return fmt::format(
        "-map 0 -map 2 -map 3 -c copy -metadata:s:s:0 language={} -metadata:s:s:1 language={} {}", first,
        second, name);
  };
  make("-f lavfi -i anoisesrc=seed=2:d=1:r=44100", {"dub.m4a"});
  make("-i source.mp4 -i dub.m4a -i one.srt -i two.srt",
       {"-map 0 -c copy -metadata track=3 -metadata disc=1 third.mkv",
        "-map 0 -c copy -metadata track=3 -metadata disc=1 third.mp4",
        "-map 0 -c copy -metadata track=1 -metadata disc=3 first.mkv", spoken("ger", "fre", "right.mkv"),
        spoken("deu", "fra", "right.mp4"), spoken("fre", "ger", "swapped.mkv"),
        "-map 0:v -map 1:a -c copy -metadata:s:a language=fre dub.mkv", written("ger", "fre", "read.mkv"),
        written("fre", "ger", "misread.mkv"),
        "-map 0 -c copy -metadata album=Alps -metadata:s:a language=ger alps.mkv",
        "-map 0 -metadata album=Alps alps.avi", "-map 0 -metadata:s:a language=ger alps.wmv"});
  for (const char* name : {"alps.avi", "alps.wmv"}) EXPECT_THAT(surplus(name, "alps.mkv"), IsEmpty()) << name;
  EXPECT_THAT(surplus("third.mkv", "first.mkv"), testing::SizeIs(2));
  EXPECT_THAT(surplus("third.mp4", "third.mkv"), IsEmpty());
  EXPECT_THAT(surplus("third.mkv", "third.mp4"), IsEmpty());
  EXPECT_THAT(surplus("right.mp4", "right.mkv"), IsEmpty());
  EXPECT_THAT(surplus("dub.mkv", "right.mkv"), IsEmpty());
  EXPECT_THAT(surplus("right.mkv", "swapped.mkv"),
              ElementsAre("a tag (spoken language: deu)", "a tag (spoken language: fra)"));
  const std::pair<int, int> dub_in_second[] = {{1, 2}};
  EXPECT_THAT(labelsBeyond(of("dub.mkv"), of("right.mkv"), dub_in_second), IsEmpty());
  EXPECT_THAT(labelsBeyond(of("dub.mkv"), of("swapped.mkv"), dub_in_second),
              ElementsAre("a tag (spoken language: fra)"));
  EXPECT_THAT(surplus("read.mkv", "misread.mkv"), ElementsAre("the language of its subtitles"));
}

}  // namespace
}  // namespace micc
