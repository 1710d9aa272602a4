#include "libmicc/dups/grouping.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

namespace micc {
namespace {

using testing::ElementsAre;

class Grouping : public testing::Test {
 protected:
  Content& add(const std::string& name, double seconds = 60) {
    const auto id = static_cast<ContentId>(contents.size() + 1);
    Content content{.id = id, .facts = {}, .files = {{{name, {}, {}, Status::kIndexed, "", id}}}};
    content.facts.duration = seconds;
    content.facts.width = 1280;
    content.facts.height = 720;
    contents.push_back(content);
    return contents.back();
  }

  void pair(ContentId own, ContentId other, MatchKind kind = MatchKind::kDuplicate,
            const SharedStretch& stretch = {{0, 60}, {0, 60}}) {
    pairings[own][other] = {kind, {stretch}};
    pairings[other][own] = reversed(pairings[own][other]);
  }

  // Files are equal, but for `losses` and `qualities`.
  Prover prover() const {
    return [this](const FilePair& pair, ProofDepth) {
      const ContentId own = pair.own.content.id;
      const ContentId kept = pair.kept.content.id;
      if (losses.contains({own, kept})) return Comparison{.own = {"a caption"}};
      const int lead = qualities.empty() ? 0 : std::clamp(qualities.at(own) - qualities.at(kept), -1, 1);
      Comparison found{.frames = FrameMatch::kFound, .picture = {lead, 0.1 * lead, lead < 0}, .lead = lead};
      if (lead > 0) found.own = {"a better picture"};
      return found;
    };
  }

  // As if the searches for all missing pairs had found nothing.
  std::vector<DuplicateGroup> groups(const Prover& asked_prover = {}) const {
    for (std::set<ContentPair> tried;;) {
      MissingPairs missing(pairings, tried);
      auto found = groupCopies(contents, pairings, missing, excerpts, asked_prover ? asked_prover : prover());
      if (missing.asked().empty()) return found;
      tried.insert(missing.asked().begin(), missing.asked().end());
    }
  }

  // A redundant file is followed by "<" and the file that stands in for it.
  std::vector<std::string> outline() const {
    std::vector<std::string> lines;
    for (const DuplicateGroup& group : groups()) {
      std::string line;
      for (const GroupMember& member : group)
        line += " " + member.placed.file.path + (member.keep ? "" : "<" + member.reference);
      lines.push_back(line.substr(1));
    }
    return lines;
  }

  std::string choice() const {
    const GroupMember head = groups().at(0).at(0);
    return head.placed.file.path + ": " + head.reason;
  }

  std::vector<Content> contents;
  Pairings pairings;
  std::set<std::pair<ContentId, ContentId>> losses;
  std::map<ContentId, int> qualities;
  bool excerpts = true;
};

TEST_F(Grouping, ChainsFallApart) {
  for (const char* name : {"a", "b", "c", "d", "e"}) add(name);
  for (ContentId content = 1; content < 5; ++content) pair(content, content + 1);
  EXPECT_THAT(outline(), ElementsAre("a b<a", "c d<c"));
}

class Series : public Grouping {
 protected:
  void share(ContentId own, ContentId other, Span span, double there) {
    Pairing& pairing = pairings[own][other];
    pairing.kind = MatchKind::kOverlap;
    pairing.stretches.push_back({span, {there, there + span.length()}, 0.9});
    pairings[other][own] = reversed(pairing);
  }

  std::vector<std::string> segments() const {
    std::vector<std::string> lines;
    for (const DuplicateGroup& group : groupOverlaps(contents, pairings, groups())) {
      std::string line;
      for (const GroupMember& member : group) {
        line += " " + member.placed.file.path;
        for (const SharedStretch& stretch : member.pairing.stretches)
          line += fmt::format(":{:.0f}-{:.0f}", stretch.own.start, stretch.own.end);
      }
      lines.push_back(line.substr(1));
    }
    return lines;
  }
};

TEST_F(Series, ASegmentIsOneGroupThoughEachEpisodeIsPairedOnlyWithTheNext) {
  for (const char* name : {"a", "b", "c", "d"}) add(name);
  for (ContentId id = 1; id < 4; ++id) {
    share(id, id + 1, {1.0 * id, id + 10.0}, id + 1.0);
    share(id, id + 1, {50, 60}, 50);
  }
  EXPECT_THAT(segments(), ElementsAre("a:1-11 b:2-12 c:3-13 d:4-14", "a:50-60 b:50-60 c:50-60 d:50-60"));
}

TEST_F(Series, VideosThatOverlapInTurnAreNoOneSegment) {
  for (const char* name : {"a", "b", "c"}) add(name);
  share(1, 2, {40, 60}, 0);
  share(2, 3, {15, 60}, 0);
  EXPECT_THAT(segments(), ElementsAre("a:40-60 b:0-20", "b:15-60 c:0-45"));
}

TEST_F(Series, WhatOnlySomeShareBesideTheIntroIsAGroupButTheErrorOfAnEndIsNone) {
  for (const char* name : {"a", "b", "c", "d", "e"}) add(name);
  share(1, 2, {10, 25}, 10);
  share(1, 3, {10, 20}, 0);
  share(1, 4, {10, 20}, 5);
  share(1, 5, {8, 20}, 0);
  share(3, 2, {0, 6}, 10);
  EXPECT_THAT(segments(), ElementsAre("a:10-20 b:10-20 c:0-10 d:5-15 e:2-12", "a:20-25 b:20-25"));
}

TEST_F(Series, AFileThatShowsASegmentTwiceIsOneMember) {
  for (const char* name : {"a", "b"}) add(name);
  share(1, 2, {0, 5}, 10);
  share(1, 2, {0, 5}, 40);
  EXPECT_THAT(segments(), ElementsAre("a:0-5 b:10-15:40-45"));
}

TEST_F(Series, WhatAGroupOfCopiesShowsIsNotRepeated) {
  add("a");
  add("a with a caption");
  add("b");
  pair(1, 2);
  losses = {{1, 2}, {2, 1}};
  share(1, 3, {0, 10}, 5);
  EXPECT_THAT(segments(), ElementsAre("a:0-10 a with a caption:0-10 b:5-15"));
}

TEST_F(Grouping, ASlightLeadNeverOutweighsAClearOne) {
  add("one frame longer", 60.04).facts.width = 640;
  add("sharp");
  pair(1, 2);
  contents[0].facts.height = 360;
  EXPECT_EQ(choice(), "sharp: highest resolution");
  contents[0].facts.duration = 63;
  EXPECT_EQ(choice(), "one frame longer: most complete");
  contents[0].blank_seconds = 3;
  EXPECT_EQ(choice(), "sharp: highest resolution");
  contents[1].facts.damage = "damaged at 3.0 s";
  EXPECT_EQ(choice(), "one frame longer: undamaged");
}

TEST_F(Grouping, SlowMotionIsNotMoreComplete) {
  add("a slow", 120);
  add("b");
  add("c");
  pair(2, 3);
  for (const ContentId other : {2, 3}) pair(1, other, MatchKind::kDuplicate, {{0, 120}, {0, 60}});
  EXPECT_EQ(choice(), "b: first by name of equal copies");
}

TEST_F(Grouping, TheProofOverrulesAnEditThatTheSearchImagined) {
  add("whole");
  add("part", 6);
  pair(2, 1, MatchKind::kExcerpt, {{0, 6}, {7, 15}});
  EXPECT_THAT(outline(), ElementsAre("whole part<whole"));
  losses.insert({2, 1});
  EXPECT_EQ(groups()[0][1].reason, "it plays at another speed");
}

TEST_F(Grouping, AnOverlapBecomesAnExcerptOnlyIfAllItsFramesAreFound) {
  add("whole");
  for (const char* name : {"clean", "other end", "runs over"}) add(name, 10);
  pair(2, 1, MatchKind::kOverlap, {{0, 7}, {20, 27}});
  pair(3, 1, MatchKind::kOverlap, {{0, 7}, {20, 27}});
  pair(4, 1, MatchKind::kOverlap, {{0, 7}, {53, 60}});
  losses.insert({3, 1});
  completeOverlaps(contents, pairings, prover());
  EXPECT_THAT(outline(), ElementsAre("whole clean<whole"));
}

TEST_F(Grouping, AFasterCopyOfTheWholeIsKept) {
  add("a");
  add("fast", 48);
  pair(2, 1, MatchKind::kDuplicate, {{0, 48}, {0, 60}});
  EXPECT_THAT(outline(), ElementsAre("a fast"));
}

TEST_F(Grouping, ThePicturesOutweighTheHeaders) {
  add("original");
  add("upscaled").facts.width = 1300;
  add("bloated").facts.bit_rate = 1e8;
  contents[1].facts.frame_rate = 60;
  qualities = {{1, 3}, {2, 2}, {3, 1}};
  pair(1, 2);
  pair(1, 3);
  pair(2, 3);
  EXPECT_EQ(choice(), "original: best picture");
  EXPECT_THAT(outline(), ElementsAre("original upscaled<original bloated<original"));
}

TEST_F(Grouping, ABetterCopyThatOnlySeemsEditedIsTheHead) {
  for (const char* name : {"a", "b", "original"}) add(name);
  qualities = {{1, 2}, {2, 1}, {3, 3}};
  pair(1, 2);
  for (const ContentId other : {1, 2})
    pair(3, other, MatchKind::kDuplicate, {.own = {0, 60}, .other = {0, 60}, .edits = {.rotated = true}});
  EXPECT_EQ(choice(), "original: best picture");
  losses.insert({1, 3});
  EXPECT_EQ(choice(), "a: best picture");
}

TEST_F(Grouping, OnlyTheSeedAndTheHeadAskForThePairsThatAThirdVideoSuggests) {
  for (const std::string name : {"head", "hub", "b", "c"}) add(name);
  contents[0].files[0].preference = 1;
  for (const ContentId copy : {1, 3, 4}) pair(copy, 2);
  add("late", 20);
  pair(5, 2, MatchKind::kOverlap, {{0, 5}, {55, 60}});
  std::vector<ContentPair> searched;
  for (std::set<ContentPair> tried;;) {
    MissingPairs missing(pairings, tried);
    groupCopies(contents, pairings, missing, excerpts, prover());
    if (missing.asked().empty()) break;
    for (const auto& [own, other] : missing.asked()) pair(own, other);
    searched.insert(searched.end(), missing.asked().begin(), missing.asked().end());
  }
  EXPECT_THAT(searched, ElementsAre(ContentPair(1, 3), ContentPair(4, 3), ContentPair(4, 1)));
  EXPECT_THAT(outline(), ElementsAre("head b<head c<head hub<head"));
}

TEST_F(Grouping, ACutGoesOnlyOnRequest) {
  add("whole");
  add("part", 10);
  pair(2, 1, MatchKind::kExcerpt, {{0, 10}, {5, 15}});
  EXPECT_THAT(outline(), ElementsAre("whole part<whole"));
  excerpts = false;
  EXPECT_EQ(groups().at(0).at(1).reason, "it is a cut of the other");
}

TEST_F(Grouping, NothingGoesWhileTheProofIsOpen) {
  add("whole");
  add("part", 10);
  pair(2, 1, MatchKind::kExcerpt, {{0, 10}, {5, 15}});
  const Prover unknowing = [](const FilePair&, ProofDepth) { return std::nullopt; };
  excerpts = true;
  EXPECT_TRUE(groups(unknowing).at(0).at(1).keep);
}

TEST_F(Grouping, ASqueezedCopyStandsInForNothing) {
  add("square").facts.height = 1280;
  add("wide");
  pair(1, 2);
  EXPECT_EQ(groups()[0][1].reason, "its picture has another shape");
}

TEST_F(Grouping, APreferredFileGoesOnlyForAPreferredOne) {
  add("whole");
  add("part", 10).files[0].preference = 1;
  pair(2, 1, MatchKind::kExcerpt, {{0, 10}, {5, 15}});
  EXPECT_THAT(outline(), ElementsAre("whole part"));
  contents[0].files[0].preference = 1;
  EXPECT_THAT(outline(), ElementsAre("whole part<whole"));
}

TEST_F(Grouping, WhateverMatchesEachRedundantFileHasAKeptOneThatCoversIt) {
  std::mt19937 random(1);
  size_t redundant = 0;
  for (int round = 0; round < 100; ++round) {
    contents.clear();
    pairings.clear();
    losses.clear();
    for (ContentId content = 1; content <= 12; ++content) {
      add(std::to_string(content), 60 + random() % 3).files[0].file.status =
          random() % 8 ? Status::kIndexed : Status::kOffline;
      for (ContentId other = 1; other < content; ++other) {
        if (random() % 3 == 0) pair(content, other, static_cast<MatchKind>(random() % 4));
        if (random() % 3 == 0)
          losses.insert(random() % 2 ? std::pair(content, other) : std::pair(other, content));
      }
    }
    std::set<std::string> listed;
    for (const DuplicateGroup& group : groups()) {
      ASSERT_TRUE(group[0].keep);
      for (const GroupMember& member : group) {
        const ContentId content = member.placed.file.content;
        EXPECT_TRUE(listed.insert(member.placed.file.path).second);
        if (&member == group.data()) continue;
        EXPECT_TRUE(pairings.at(content).at(group[0].placed.file.content).isWithinOther());
        if (member.keep) continue;
        ++redundant;
        const auto kept = std::ranges::find(group, member.reference,
                                            [](const GroupMember& one) { return one.placed.file.path; });
        ASSERT_NE(kept, group.end());
        EXPECT_TRUE(kept->keep && kept->placed.isPresent() && member.placed.isPresent());
        EXPECT_FALSE(losses.contains({content, kept->placed.file.content}));
      }
    }
    const std::vector<std::string> before = outline();
    std::ranges::shuffle(contents, random);
    EXPECT_EQ(outline(), before);
  }
  EXPECT_GT(redundant, 100U);
}

}  // namespace
}  // namespace micc
