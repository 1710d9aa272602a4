#include "libmicc/proof/items.h"

#include <gmock/gmock.h>

namespace micc {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Items, StayBoundedAndStillTellTheLastOneApart) {
  const auto many = [](uint64_t last) {
    Items items;
    for (uint64_t i = 0; i < 100'000; ++i)
      items.addHash(kFrameData, i == 99'999 ? last : i, static_cast<double>(i));
    return items;
  };
  const Items own = many(1);
  EXPECT_LT(own.size(), 70'000U);
  EXPECT_THAT(own.beyond(own, 0), IsEmpty());
  EXPECT_THAT(own.beyond(many(2), 0), ElementsAre(kFrameData));
}

TEST(Items, TheDateOfAnUnsetClockStandsInForNoOther) {
  const auto dated = [](const std::string& day) {
    Items items;
    items.addNamedTag("creation_time", day + "T00:03:00Z");
    return items;
  };
  for (const char* unset : {"2000-01-01", "2000-05-17", "2015-01-01", "2015-12-31"}) {
    EXPECT_THAT(dated("2019-07-14").beyond(dated(unset), 0), ElementsAre("another recording date")) << unset;
    EXPECT_THAT(dated(unset).beyond(dated(unset), 0), IsEmpty()) << unset;
  }
  EXPECT_THAT(dated("2019-07-14").beyond(dated("2015-06-01"), 0), IsEmpty());
}

TEST(Items, AnExcerptMayBeginWithinAChapter) {
  Items film, excerpt;
  film.addChapter("Vows", 10);
  excerpt.addChapter("Vows", 0);
  EXPECT_THAT(excerpt.beyond(film, 15), IsEmpty());
  EXPECT_THAT(excerpt.beyond(film, 5), ElementsAre("chapters"));
}

}  // namespace
}  // namespace micc
