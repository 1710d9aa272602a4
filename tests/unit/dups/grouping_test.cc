#include "libmicc/dups/grouping.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

namespace micc {
namespace {

using testing::ElementsAre;

class Grouping : public testing::Test {
 protected:
  Holding& add(const std::string& name, double seconds = 60) {
    const auto content = static_cast<ContentId>(holdings.size() + 1);
    Holding holding{
        .content = content, .facts = {}, .files = {{{name, {}, {}, Status::kIndexed, "", content}}}};
    holding.facts.duration = seconds;
    holding.facts.width = 1280;
    holding.facts.height = 720;
    holdings.push_back(holding);
    return holdings.back();
  }

  void pair(ContentId own, ContentId other, MatchKind kind = MatchKind::kDuplicate,
            const SharedStretch& stretch = {{0, 60}, {0, 60}}) {
    pairings[own][other] = {kind, {stretch}};
    pairings[other][own] = reversed(pairings[own][other]);
  }

  DeletionJudge judge() const {
    return [this](const Deletion& deletion) {
      const bool lost = losses.contains({deletion.holding.content, deletion.kept.content});
      return Loss{lost ? LossKind::kPicture : LossKind::kNothing};
    };
  }

  std::vector<DuplicateGroup> groups() const { return groupCopies(holdings, pairings, judge()); }

  // A redundant file is followed by "<" and the file that stands in for it.
  std::vector<std::string> outline() const {
    std::vector<std::string> lines;
    for (const DuplicateGroup& group : groups()) {
      std::string line;
      for (const GroupMember& member : group)
        line += " " + member.held.file.path + (member.keep ? "" : "<" + member.reference);
      lines.push_back(line.substr(1));
    }
    return lines;
  }

  std::string choice() const {
    const GroupMember head = groups().at(0).at(0);
    return head.held.file.path + ": " + head.reason;
  }

  std::vector<Holding> holdings;
  Pairings pairings;
  std::set<std::pair<ContentId, ContentId>> losses;
};

TEST_F(Grouping, ChainsFallApart) {
  for (const char* name : {"a", "b", "c", "d", "e"}) add(name);
  for (ContentId content = 1; content < 5; ++content) pair(content, content + 1);
  EXPECT_THAT(outline(), ElementsAre("a b<a", "c d<c"));
}

TEST_F(Grouping, ASlightLeadNeverOutweighsAClearOne) {
  add("one frame longer", 60.04).facts.width = 640;
  add("sharp");
  pair(1, 2);
  holdings[0].facts.height = 360;
  EXPECT_EQ(choice(), "sharp: highest resolution");
  holdings[0].facts.duration = 63;
  EXPECT_EQ(choice(), "one frame longer: most complete");
  holdings[0].blank_seconds = 3;
  EXPECT_EQ(choice(), "sharp: highest resolution");
  holdings[1].facts.damage = "damaged at 3.0 s";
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

TEST_F(Grouping, TheCloseCheckOverrulesAnEditThatTheSearchImagined) {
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
  completeOverlaps(holdings, pairings, judge());
  EXPECT_THAT(outline(), ElementsAre("whole clean<whole"));
}

TEST_F(Grouping, AFasterCopyOfTheWholeIsKept) {
  add("a");
  add("fast", 48);
  pair(2, 1, MatchKind::kDuplicate, {{0, 48}, {0, 60}});
  EXPECT_THAT(outline(), ElementsAre("a fast"));
}

TEST_F(Grouping, AShorterFileStandsInForNoLongerOne) {
  add("sound");
  add("damaged", 62).facts.damage = "cut short";
  holdings[0].blank_seconds = holdings[1].blank_seconds = 0.1;
  pair(1, 2);
  EXPECT_EQ(groups().at(0).at(1).reason, "it is longer");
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
  holdings[0].files[0].preference = 1;
  EXPECT_THAT(outline(), ElementsAre("whole part<whole"));
}

TEST_F(Grouping, WhateverMatchesEachRedundantFileHasAKeptOneThatCoversIt) {
  std::mt19937 random(1);
  size_t redundant = 0;
  for (int round = 0; round < 100; ++round) {
    holdings.clear();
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
        const ContentId content = member.held.file.content;
        EXPECT_TRUE(listed.insert(member.held.file.path).second);
        if (&member == group.data()) continue;
        EXPECT_TRUE(pairings.at(content).at(group[0].held.file.content).isWithinOther());
        if (member.keep) continue;
        ++redundant;
        const auto kept = std::ranges::find(group, member.reference,
                                            [](const GroupMember& one) { return one.held.file.path; });
        ASSERT_NE(kept, group.end());
        EXPECT_TRUE(kept->keep && kept->held.isPresent() && member.held.isPresent());
        EXPECT_FALSE(losses.contains({content, kept->held.file.content}));
      }
    }
    const std::vector<std::string> before = outline();
    std::ranges::shuffle(holdings, random);
    EXPECT_EQ(outline(), before);
  }
  EXPECT_GT(redundant, 100U);
}

}  // namespace
}  // namespace micc
