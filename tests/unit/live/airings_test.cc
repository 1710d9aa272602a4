#include "libmicc/live/airings.h"

#include <gtest/gtest.h>

namespace micc {
namespace {

Airing airingOf(Span stream, double reference_start, double score = 0.9) {
  const Span reference = {reference_start, reference_start + stream.length()};
  return {{"a"}, nullptr, {.score = score, .query = stream, .reference = reference, .edits = {}}};
}

std::vector<Airing> closeAll(Airings& airings) {
  return airings.close([](const Airing&) { return true; });
}

TEST(Airings, OneThatIsLongerThanTheWindowKeepsItsStart) {
  Airings airings;
  airings.update({airingOf({10, 20}, 5)}, {0, 20}, 0);
  for (int now = 22; now <= 500; now += 2) {
    const double start = std::max(10, now - 36);
    airings.update({airingOf({start, 1.0 * now}, start - 5)}, {std::max(0, now - 36) * 1.0, 1.0 * now}, 0);
  }
  const std::vector<Airing> closed = closeAll(airings);
  ASSERT_EQ(closed.size(), 1);
  EXPECT_EQ(closed[0].stretch.query.start, 10);
  EXPECT_EQ(closed[0].stretch.reference.start, 5);
  EXPECT_EQ(closed[0].stretch.reference.end, 495);
}

TEST(Airings, OneThatALaterSearchDeniesIsDropped) {
  Airings airings;
  airings.update({airingOf({10, 11.5}, 0)}, {0, 11.5}, 0);
  airings.update({}, {0, 13}, 0);
  EXPECT_TRUE(closeAll(airings).empty());
}

TEST(Airings, PiecesInTimeAreJoinedAcrossDamageAndARepeatIsNot) {
  Airings airings;
  airings.update({airingOf({10, 14}, 0)}, {0, 16}, 0);
  airings.update({}, {0, 18}, 0);
  airings.update({airingOf({19, 22}, 9), airingOf({22, 24}, 0)}, {0, 24}, 0);
  const std::vector<Airing> closed = closeAll(airings);
  ASSERT_EQ(closed.size(), 2);
  EXPECT_EQ(closed[0].stretch.query.start, 10);
  EXPECT_EQ(closed[0].stretch.query.end, 22);
  EXPECT_EQ(closed[1].stretch.query.start, 22);
}

TEST(Airings, OneThatWasWrittenComesAgainOnlyForWhatFollowsIt) {
  Airings airings;
  airings.update({airingOf({10, 14}, 0)}, {0, 16}, 0);
  ASSERT_EQ(closeAll(airings).size(), 1);
  airings.update({airingOf({10.5, 14.5}, 0.5)}, {0, 17}, 0);
  EXPECT_TRUE(closeAll(airings).empty());
  airings.update({airingOf({10, 20}, 0)}, {0, 20}, 0);
  const std::vector<Airing> closed = closeAll(airings);
  ASSERT_EQ(closed.size(), 1);
  EXPECT_EQ(closed[0].stretch.query.start, 14);
  EXPECT_EQ(closed[0].stretch.reference.start, 4);
}

}  // namespace
}  // namespace micc
