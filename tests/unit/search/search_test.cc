// The whole funnel on painted pictures, without FFmpeg.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>
#include <utility>

#include "libmicc/index/index_builder.h"
#include "libmicc/index/thumbnails.h"
#include "libmicc/search/filmstrip.h"
#include "libmicc/search/homography.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/self_join.h"
#include "libmicc/search/stretch.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

constexpr int kPaintedWidth = 200;
constexpr int kPaintedHeight = 112;

// Blobs on a ground that `scene` decides; a third of them wander as `action` decides.
Image paintedFrame(int scene, int action, double time, bool mirrored) {
  std::mt19937 looks(scene);
  std::mt19937 moves(action);
  const auto share = [](std::mt19937& random) { return static_cast<double>(random() % 1000) / 1000; };
  Image picture(kPaintedWidth, kPaintedHeight);
  std::fill(picture.pixels.begin(), picture.pixels.end(), 128);
  for (int blob = 0; blob < 150; ++blob) {
    const double wander = blob % 3 == 0 ? 9 : 0;
    const double phase = 6 * share(moves) + time * (0.5 + share(moves));
    const double x = share(looks) * kPaintedWidth + wander * std::sin(phase);
    const double y = share(looks) * kPaintedHeight + wander * std::cos(1.3 * phase);
    const double radius = 3 + 7 * share(looks);
    const double depth = 160 * share(looks) - 80;
    for (int row = std::max(0, static_cast<int>(y - radius));
         row < std::min(kPaintedHeight + 0.0, y + radius); ++row) {
      for (int column = std::max(0, static_cast<int>(x - radius));
           column < std::min(kPaintedWidth + 0.0, x + radius); ++column) {
        const double inside = 1 - ((column - x) * (column - x) + (row - y) * (row - y)) / (radius * radius);
        uint8_t& pixel = picture.row(row)[mirrored ? kPaintedWidth - 1 - column : column];
        if (inside > 0) pixel = static_cast<uint8_t>(std::min(255.0, std::max(0.0, pixel + depth * inside)));
      }
    }
  }
  return picture;
}

// Some seconds of paintedFrame(), from `start` on.
struct Shot {
  int scene;
  int action;
  double start = 0;
  bool mirrored = false;
  int seconds = 6;
};

// With the features and the thumbnails that an index has of it.
Query storedQuery(const CodedVideo& video) {
  Query query{video.entry, video.postings};
  for (size_t chunk = 0; chunk < video.thumbnail_chunks.size(); ++chunk) {
    for (const Image& picture :
         decodeThumbnails(video.thumbnail_chunks.at(chunk)).value_or(std::vector<Image>()))
      query.addPicture(picture);
  }
  return query;
}

bool isAnyVideo(VideoId) { return true; }

std::vector<Searcher::BothWays> searchStored(const Searcher& searcher, const JoinQuery& query) {
  const SelfJoin join(searcher.context(), {&query, 1}, isAnyVideo, size_t{1} << 20);
  return searcher.searchBothWays(query.video, join.hitsOf(0), isAnyVideo);
}

class SearchOfPaintings : public testing::Test {
 protected:
  CodedVideo coded(int scene, int action, double start = 0, bool mirrored = false) const {
    return coded({{scene, action, start, mirrored}});
  }

  CodedVideo coded(const std::vector<Shot>& shots) const {
    VideoCoder coder(quantiser_, 1);
    VideoFacts facts;
    std::vector<Glimpse> glimpses;
    for (const auto& [scene, action, start, mirrored, seconds] : shots) {
      for (int quarter = 0; quarter < 4 * seconds; ++quarter) {
        const double time = facts.duration + quarter / 4.0;
        const Image picture = paintedFrame(scene, action, start + quarter / 4.0, mirrored);
        if (quarter % 4 != 0) {
          glimpses.push_back({time, shrink(picture, kThumbnailArea)});
          continue;
        }
        Keyframe frame{time, picture};
        frame.glimpses = std::exchange(glimpses, {});
        coder.add(describeKeyframe(frame, {.max_features = 100}));
      }
      facts.duration += seconds;
    }
    facts.width = kPaintedWidth;
    facts.height = kPaintedHeight;
    return coder.finish("painting", facts);
  }

  Index indexOf(const std::string& name, const std::vector<CodedVideo>& videos) const {
    Output output(folder_ / name);
    IndexBuilder builder(output, {});
    for (const CodedVideo& video : videos) builder.add(video);
    builder.finish();
    output.commit();
    return Index::open(folder_ / name).at(0);
  }

  std::vector<Match> search(std::vector<Index> indexes, const CodedVideo& video,
                            const SearchOptions& options = {}) const {
    return Searcher(std::move(indexes), quantiser_, options).search(storedQuery(video), [](VideoId) {
      return true;
    });
  }

  TestFolder folder_;
  Quantiser quantiser_{builtInVocabulary(), {.device = Device::kCpu}, 0};
};

TEST_F(SearchOfPaintings, AStoredVideoFindsItsMirrorImageInAnyShard) {
  const CodedVideo other = coded(1, 1);
  const CodedVideo original = coded(2, 2);
  const CodedVideo query = coded(2, 2, 2.25, true);
  const std::vector<Match> matches = search({indexOf("both", {other, original})}, query);
  ASSERT_EQ(matches.size(), 1);
  ASSERT_EQ(matches[0].stretches.size(), 1);
  const Stretch& stretch = matches[0].stretches[0];
  EXPECT_EQ(matches[0].reference, (VideoId{0, 1}));
  EXPECT_EQ(matches[0].kind, MatchKind::kOverlap);
  EXPECT_EQ(editNames(stretch.edits), "mirrored");
  EXPECT_NEAR(stretch.reference.start, 2.25, 0.25);  // one glimpse
  EXPECT_NEAR(stretch.query.end, 3.75, 0.25);

  const std::vector<Match> sharded = search({indexOf("a", {other}), indexOf("b", {original})}, query);
  ASSERT_EQ(sharded.size(), 1);
  EXPECT_EQ(sharded[0].reference, (VideoId{1, 0}));
  EXPECT_EQ(sharded[0].score(), stretch.score);
}

TEST_F(SearchOfPaintings, TheSearchBackFindsTheSameStretchFromTheOtherSide) {
  const CodedVideo newer = coded(2, 2, 2.25, true);
  const std::vector<Searcher::BothWays> found =
      searchStored(Searcher({indexOf("x", {coded(1, 1), coded(2, 2), newer})}, quantiser_), {{0, 2}});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].reference, (VideoId{0, 1}));
  const Match forth = found[0].forward.value_or(Match());
  const Match back = found[0].backward.value_or(Match());
  EXPECT_EQ(back.reference, (VideoId{0, 2}));
  EXPECT_EQ(editNames(back.stretches.at(0).edits), "mirrored");
  EXPECT_NEAR(forth.stretches.at(0).reference.start, 2.25, 0.25);
  EXPECT_NEAR(back.stretches.at(0).query.start, 2.25, 0.25);
}

TEST_F(SearchOfPaintings, APlainDuplicateIsGivenFromTheSameSideWhicheverIsTheQuery) {
  std::vector<CodedVideo> videos = {coded(2, 2), coded(2, 2)};
  videos[0].entry.facts.bit_rate = 1;
  const Searcher searcher({indexOf("x", videos)}, quantiser_);
  for (const uint32_t id : {0, 1}) {
    const auto found = searchStored(searcher, {{0, id}});
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].forward.has_value(), id == 0);
    EXPECT_EQ(found[0].backward.has_value(), id == 1);
  }
}

TEST_F(SearchOfPaintings, OnlyMotionTellsAnotherMomentFromACopy) {
  const Index index = indexOf("x", {coded(3, 3)});
  const CodedVideo query = coded(3, 4);
  EXPECT_TRUE(search({index}, query).empty());
  EXPECT_EQ(search({index}, query, {.similar = true}).at(0).kind, MatchKind::kSimilar);
  EXPECT_TRUE(isCopy(search({index}, query, {.last_stage = Stage::kPictures}).at(0).kind));
}

TEST_F(SearchOfPaintings, OneOfManyCopiesMeetsOnlyTheFirstFewUnlessItsPartnersAreNamed) {
  const std::vector<CodedVideo> copies(20, coded({{2, 2, 0, false, 3}}));
  const Searcher searcher({indexOf("a", copies), indexOf("b", copies)}, quantiser_, {.most_copies = 3});
  const auto partnersOf = [&](const JoinQuery& query) {
    std::set<VideoId> partners;
    for (const auto& found : searchStored(searcher, query)) partners.insert(found.reference);
    return partners;
  };
  EXPECT_EQ(partnersOf({{1, 19}}), (std::set<VideoId>{{0, 0}, {0, 1}, {0, 2}}));
  EXPECT_EQ(partnersOf({{0, 5}, {{0, 18}, {1, 7}}}), (std::set<VideoId>{{0, 18}, {1, 7}}));
}

TEST_F(SearchOfPaintings, AJoinSkipsDroppedVideosAndGivesTheSameHitsInAnyMemory) {
  const CodedVideo video = coded({{2, 2, 0, false, 3}});
  const Searcher searcher({indexOf("x", {video, video, coded(1, 1), video})}, quantiser_);
  const std::vector<JoinQuery> queries = {{{0, 1}}, {{0, 2}}, {{0, 3}}};
  const auto hitsOf = [&](size_t query, size_t memory) {
    const SelfJoin join(
        searcher.context(), queries, [](VideoId id) { return id.video > 0; }, memory);
    std::vector<Hit> hits;
    join.hitsOf(query)(1, hits);
    std::multiset<std::tuple<uint32_t, uint32_t, uint32_t, float>> found;
    for (const Hit& hit : hits) {
      found.emplace(searcher.context().collection.locate(hit.keyframe).video.video, hit.own_place.bits(),
                    hit.place.bits(), hit.weight);
    }
    return found;
  };
  const auto hits = hitsOf(2, size_t{1} << 26);
  const auto isItself = [](const auto& hit) { return get<0>(hit) == 1 && get<1>(hit) == get<2>(hit); };
  EXPECT_GE(std::ranges::count_if(hits, isItself), video.postings.read(1, 2).size());
  EXPECT_GT(get<0>(*hits.begin()), 0);
  EXPECT_EQ(hitsOf(2, 0), hits);
  EXPECT_TRUE(hitsOf(0, 0).empty());
}

void expectSameRows(Match found, Match expected) {
  EXPECT_EQ(found.reference, expected.reference);
  EXPECT_EQ(found.kind, expected.kind);
  ASSERT_EQ(found.stretches.size(), expected.stretches.size());
  for (Match* match : {&found, &expected})
    std::ranges::sort(match->stretches, {}, [](const Stretch& stretch) { return stretch.query.start; });
  for (size_t row = 0; row < found.stretches.size(); ++row) {
    const Stretch& a = found.stretches[row];
    const Stretch& b = expected.stretches[row];
    EXPECT_NEAR(a.score, b.score, 0.02);
    EXPECT_NEAR(a.query.start, b.query.start, 0.25);
    EXPECT_NEAR(a.query.end, b.query.end, 0.25);
    EXPECT_NEAR(a.reference.start, b.reference.start, 0.25);
    EXPECT_EQ(editNames(a.edits), editNames(b.edits));
  }
}

TEST_F(SearchOfPaintings, ShortWindowsGiveTheRowsOfOneLongOne) {
  const CodedVideo reference = coded({{1, 1, 0, false, 20}, {2, 2}});
  const CodedVideo query = coded({{3, 3, 0, false, 5}, {2, 2, 0, true}, {1, 1, 2, false, 18}});
  const Index index = indexOf("x", {reference, query});
  const auto isReference = [](VideoId id) { return id.video == 0; };
  const auto whole = searchStored(Searcher({index}, quantiser_), {{0, 1}});
  const Match forward = whole.at(0).forward.value_or(Match());
  const Match backward = whole.at(0).backward.value_or(Match());
  ASSERT_EQ(forward.stretches.size(), 2);
  ASSERT_EQ(backward.stretches.size(), 2);
  for (const int seconds : {4, 8, 12}) {
    SCOPED_TRACE(seconds);
    const Searcher searcher({index}, quantiser_, {.window_seconds = seconds});
    expectSameRows(searcher.search(storedQuery(query), isReference).at(0), forward);
    const auto both = searchStored(searcher, {{0, 1}});
    expectSameRows(both.at(0).forward.value_or(Match()), forward);
    expectSameRows(both.at(0).backward.value_or(Match()), backward);
  }
}

TEST_F(SearchOfPaintings, AWindowHoldsOnlyItsOwnFramePairsAndEachSeedIsInOneWindow) {
  const CodedVideo video = coded({{1, 1, 0, false, 24}});
  const Query query = storedQuery(video);
  const Searcher searcher({indexOf("x", {video})}, quantiser_, {.window_seconds = 8});
  const auto trueSlots = [&](Span window) {
    const Candidate candidate = findCandidates(searcher.context(), query, window).at(0);
    EXPECT_GE(candidate.pairs.front().query_time, window.start - kWindowMargin);
    EXPECT_LT(candidate.pairs.back().query_time, window.end + kWindowMargin);
    std::vector<int> slots;
    for (const Seed& seed : candidate.seeds) {
      if (seed.offset == 0) slots.push_back(seed.slot);
    }
    return slots;
  };
  const std::vector<Span> windows = windowsOf(query.entry, searcher.context().options);
  ASSERT_EQ(windows.size(), 3);
  for (int number = 0; number < 3; ++number)
    EXPECT_EQ(trueSlots(windows[number]), (std::vector{2 * number, 2 * number + 1}));
}

TEST(ShiftFit, RecoversAnAffineMap) {
  const Homography truth{{1.1, 0.2, 0.05, -0.1, 0.9, -0.3, 0, 0, 1}};
  ShiftFit fit;
  for (const Point at : {Point{-1, -1}, Point{1, -1}, Point{0, 1}, Point{0.3, 0.2}}) {
    fit.add(at, {1, 0, 1}, {truth(at).x - at.x, truth(at).y - at.y});
  }
  const Homography identity = fit.solve(0, 1e9) * truth.inverse();
  for (size_t term = 0; term < 9; ++term) EXPECT_NEAR(identity.m[term], term % 4 == 0 ? 1 : 0, 1e-5);
}

TEST(Edits, AreReadOffTheTransform) {
  const auto names = [](const Homography& map, const Rectangle& query = {}) {
    return editNames(editsOf(map, 1, 1, {}, query));
  };
  EXPECT_EQ(names({}), "none");
  EXPECT_EQ(names(Homography::scaling(-1, 1, 1, 0)), "mirrored");
  EXPECT_EQ(names({{0, -1, 1, 1, 0, 0, 0, 0, 1}}), "rotated");
  EXPECT_EQ(names(Homography::scaling(2, 2, -0.5, -0.5)), "cropped");
  EXPECT_EQ(names(Homography::scaling(1, 0.5, 0, 0.25)), "inset");
  EXPECT_EQ(names(Homography::scaling(1, 0.5, 0, 0.25), {0, 0.25, 1, 0.75}), "none");
}

TEST(Filmstrip, AGuessDoesNotChangeWhichIsNearest) {
  VideoEntry entry;
  for (const double time : {0.0, 0.5, 0.5, 0.5, 1.0, 3.0, 3.25}) entry.addThumbnail(time, Image());
  const Filmstrip strip(std::make_shared<const VideoEntry>(entry), nullptr);
  for (int eighth = -4; eighth < 32; ++eighth) {
    for (int guess = 0; guess < strip.size(); ++guess)
      EXPECT_EQ(strip.nearest(eighth / 8.0, guess), strip.nearest(eighth / 8.0))
          << eighth << " from " << guess;
  }
}

TEST(Filmstrip, SharesCountOnlyTheTimeWithAPicture) {
  VideoEntry entry;
  entry.facts.duration = 9.5;
  for (int second = 0; second < 10; ++second) entry.addThumbnail(second, second < 5 ? Image() : Image(1, 1));
  EXPECT_DOUBLE_EQ(shareCovered(entry, {{0, 4.5}}), 0);
  EXPECT_DOUBLE_EQ(shareCovered(entry, {{6, 7.5}, {5.5, 7}}), 0.4);
  EXPECT_TRUE(coverAll(entry, {{5, 9.5}}));
}

}  // namespace
}  // namespace micc
