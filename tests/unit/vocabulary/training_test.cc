#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "libmicc/io/cpu.h"
#include "libmicc/io/parallel.h"
#include "libmicc/vocabulary/centroids.h"
#include "libmicc/vocabulary/hash_sample.h"
#include "libmicc/vocabulary/sums_file.h"
#include "tests/unit/vocabulary/fixtures.h"

namespace micc {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Training : public testing::Test, public Workshop {
 protected:
  void TearDown() override {
    setThreadCount(threads_);
    setIsa(supportedIsas().back());
  }

 private:
  int threads_ = threadCount();
};

TEST(HashSample, KeepsTheDistinctRowsWithTheLowestHashes) {
  std::mt19937 random(1);
  for (const size_t limit : {1, 2, 12, 500}) {
    HashSample sample(limit);
    std::set<uint8_t> distinct;
    for (const uint8_t value : randomBytes(400, random)) {
      sample.add(value, {&value, 1});
      distinct.insert(value);
    }
    sample.settle();
    std::vector<uint8_t> wanted(distinct.begin(), distinct.end());
    wanted.resize(std::min(limit, wanted.size()));
    EXPECT_EQ(sample.rows(), wanted);
  }
}

TEST_F(Training, ARoundGivesRoundedMeansAndTheObjective) {
  const std::vector<uint8_t> points = {0, 1, 4, 200, 255};
  const std::string data = features({points, 1});
  Vocabulary start = initKmeans({data}, {2});
  start.centroids = {10, 250};
  const Vocabulary next = readVocabulary(round(save(start), {data}));
  EXPECT_THAT(next.centroids, ElementsAre(2, 228));
  EXPECT_EQ(next.objective, 100 + 81 + 36 + 2500 + 25);
  EXPECT_EQ(next.rounds, 1);
}

TEST_F(Training, AnEmptyClusterTakesPartOfAnother) {
  const std::vector<uint8_t> points = {10, 12, 50, 52};
  const std::string data = features({points, 1});
  Vocabulary start = initKmeans({data}, {2});
  start.centroids = {30, 255};
  EXPECT_THAT(readVocabulary(round(round(save(start), {data}), {data})).centroids,
              UnorderedElementsAre(11, 51));
}

TEST_F(Training, TheObjectiveFalls) {
  const std::string data = features({clusteredDescriptors(600, 30, 1, 20), 20});
  std::string vocabulary = init({data}, {30});
  std::vector<uint64_t> objectives;
  for (int i = 0; i < 5; ++i) {
    vocabulary = round(vocabulary, {data});
    objectives.push_back(readVocabulary(vocabulary).objective);
  }
  EXPECT_TRUE(std::ranges::is_sorted(objectives, std::greater()));
  EXPECT_LT(objectives.back(), objectives.front() * 2 / 3);
}

TEST_F(Training, SplitsThreadsAndKernelsDoNotChangeTheBytes) {
  // Enough for the samples of three centroids to overflow.
  const std::vector<uint8_t> bytes = clusteredDescriptors(4000, 3, 2);
  const ByteRows descriptors{bytes, kSiftDimension};
  const Paths seven = splits(descriptors, 7);
  for (const Structure structure : {Structure::kFlat, Structure::kHalves}) {
    setThreadCount(1);
    const std::string wanted = readFile(train({features(descriptors)}, {3, structure}));
    setThreadCount(5);
    for (const Isa isa : supportedIsas()) {
      setIsa(isa);
      EXPECT_TRUE(readFile(train(seven, {3, structure})) == wanted) << isaName(isa);
    }
  }
}

TEST_F(Training, DataOfSeveralBatchesIsAllCounted) {
  std::mt19937 random(3);
  const std::vector<uint8_t> points = randomBytes(300'000, random, 2);
  const std::string data = features({points, 1});
  const Vocabulary next = readVocabulary(round(init({data}, {2}), {data}));
  EXPECT_EQ(next.training.count, points.size());
  EXPECT_THAT(next.centroids, UnorderedElementsAre(0, 255));
}

TEST_F(Training, SumsOfEveryWidthSurviveTheFile) {
  for (const uint64_t count : {uint64_t{257}, uint64_t{258}, uint64_t{1} << 40}) {
    const CentroidSums written{{0, count, 1}, {0, 255 * count, 7}};
    PartialHeader header{{.settings = {}, .centroid_count = 3}, 1, {{count + 1, 0}}};
    header.outline.settings.dimension = 1;
    RecordReader source(write([&](Output& output) { writeSums(header, written, output); }), proto::KIND_SUMS);
    CentroidSums read;
    addSums(source, header, read);
    EXPECT_EQ(read.counts, written.counts);
    EXPECT_EQ(read.sums, written.sums);
  }
}

TEST_F(Training, InitNeedsEnoughDistinctDescriptors) {
  const std::vector<uint8_t> points = {1, 2, 2, 1, 3, 3};
  const std::string data = features({points, 1});
  EXPECT_THAT(initKmeans({data}, {3}).centroids, UnorderedElementsAre(1, 2, 3));
  EXPECT_THAT(errorOf([&] { initKmeans({data}, {4}); }),
              AllOf(HasSubstr(data), HasSubstr("only 3 distinct")));
  EXPECT_THAT(errorOf([&] { initKmeans({features({{}, 1})}, {1}); }), HasSubstr("only 0 distinct"));
  EXPECT_THAT(errorOf([&] { initKmeans({data}, {1, Structure::kHalves}); }), HasSubstr("128 dimensions"));
}

TEST_F(Training, FeaturesMustBeComparable) {
  const std::vector<uint8_t> bytes = clusteredDescriptors(20, 2, 4);
  FeatureSettings denser;
  denser.keyframes.interval = 0.25;
  FeatureSettings foreign;
  foreign.features.detector = Detector::kVlfeat;
  const std::string usual = features({bytes, kSiftDimension});
  const std::string dense = features({bytes, kSiftDimension}, denser);
  const std::string other = features({bytes, kSiftDimension}, foreign);
  const std::string start = init({usual, dense}, {2});
  EXPECT_EQ(readFile(init({dense, usual}, {2})), readFile(start));

  const auto refusal = AllOf(HasSubstr(other), HasSubstr("detector"));
  EXPECT_THAT(errorOf([&] { init({usual, other}, {2}); }), refusal);
  EXPECT_THAT(errorOf([&] { sums(other, {start}); }), refusal);
  EXPECT_THAT(errorOf([&] { samples(other, {start}); }), refusal);
  EXPECT_THAT(errorOf([&] { sums(features({bytes, 64}), {start}); }), HasSubstr("dimension"));
}

TEST_F(Training, CellsAreKeptFromRoundToRoundUnlessExactIsAskedFor) {
  const std::vector<uint8_t> bytes = clusteredDescriptors(kLeastCentroidsForCells + 2000, 50, 5, 8);
  const Paths whole = {features({bytes, 8})};
  const std::string start = init(whole, {kLeastCentroidsForCells});
  const std::string next = round(start, whole);
  EXPECT_GT(readVocabulary(next).probes, 0);
  EXPECT_TRUE(readFile(next) == readFile(round(start, splits({bytes, 8}, 3))));

  const std::string exact_sums = sums(whole[0], {.vocabulary = start, .exact = true});
  const Vocabulary exact = readVocabulary(centroids({exact_sums}, {.vocabulary = start}));
  EXPECT_EQ(exact.probes, 0);
  EXPECT_GE(readVocabulary(next).objective, exact.objective);
  EXPECT_LT(readVocabulary(next).objective, exact.objective * 101 / 100);
  EXPECT_THAT(errorOf([&] { centroids({exact_sums, sums(whole[0], {start})}); }), HasSubstr("stale"));
}

// What holds for both pairs of map and reduce.
struct Steps {
  std::string (Workshop::*map)(const std::string&, const MapOptions&);
  std::string (Workshop::*reduce)(const Workshop::Paths&, const ReduceOptions&);
};

class Partials : public Training, public testing::WithParamInterface<Steps> {
 protected:
  std::string map(size_t split, const std::string& vocabulary) {
    return (this->*GetParam().map)(data_[split], {vocabulary});
  }
  std::string reduce(const Paths& partials, const ReduceOptions& options = {}) {
    return (this->*GetParam().reduce)(partials, options);
  }
  std::string refusal(const Paths& partials, const ReduceOptions& options = {}) {
    return errorOf([&] { reduce(partials, options); });
  }

  Paths data_ = splits({clusteredDescriptors(6, 2, 6), kSiftDimension}, 3);
  std::string start_ = init(data_, {2});
  std::string a_ = map(0, start_);
  std::string b_ = map(1, start_);
  std::string c_ = map(2, start_);
};

TEST_P(Partials, MayBeReorderedCombinedOrConcatenated) {
  const std::string wanted = readFile(reduce({a_, b_, c_}));
  EXPECT_EQ(readFile(reduce({b_, reduce({c_, a_}, {.combine = true})})), wanted);
  const std::string joined = write([&](Output& output) { output.write(readFile(b_) + readFile(a_)); });
  EXPECT_EQ(readFile(reduce({c_, joined}, {.vocabulary = start_})), wanted);
}

TEST_P(Partials, MissingAndDoubledAreRefused) {
  EXPECT_THAT(refusal({a_, b_}), HasSubstr("missing"));
  EXPECT_THAT(refusal({a_, b_, c_, b_}), AllOf(HasSubstr(b_), HasSubstr("doubled")));
  // The count alone is right here.
  EXPECT_THAT(refusal({a_, b_, b_}), HasSubstr("doubled"));
  EXPECT_THAT(refusal({reduce({a_, b_}, {.combine = true}), b_}, {.other_data = true}), HasSubstr("doubled"));
  EXPECT_EQ(refusal({a_, b_}, {.other_data = true}), "");
}

TEST_P(Partials, OtherDescriptorsAreRefused) {
  data_.push_back(features({clusteredDescriptors(2, 2, 7), kSiftDimension}));
  EXPECT_THAT(refusal({a_, b_, map(3, start_)}), HasSubstr("not the same"));
}

TEST_P(Partials, DataThatReallyRepeatsIsAccepted) {
  const std::string twice = map(0, init({data_[0], data_[0]}, {2}));
  EXPECT_EQ(refusal({twice, twice}), "");
}

TEST_P(Partials, StaleOnesAreRefused) {
  const std::string next = round(start_, data_);
  EXPECT_THAT(refusal({map(0, next), map(1, next), c_}),
              AllOf(HasSubstr(c_ + ": stale"), HasSubstr("round 0")));
  EXPECT_THAT(refusal({a_, b_, c_}, {.vocabulary = next}), HasSubstr(a_ + ": stale"));
  EXPECT_THAT(refusal({start_}), HasSubstr(start_));
}

TEST_P(Partials, AllDamageIsRefused) {
  expectAllDamageRefused(a_, [&](const std::string& path) { reduce({path}, {.combine = true}); });
}

INSTANTIATE_TEST_SUITE_P(BothSteps, Partials,
                         testing::Values(Steps{&Workshop::sums, &Workshop::centroids},
                                         Steps{&Workshop::samples, &Workshop::medians}));

TEST_F(Training, AllDamageToAVocabularyIsRefused) {
  const Paths data = {features({clusteredDescriptors(9, 2, 8), kSiftDimension})};
  Vocabulary start = initKmeans(data, {2});
  groupIntoCells(start);
  expectAllDamageRefused(embed(save(start), data), [](const std::string& path) { readVocabulary(path); });
}

TEST_F(Training, AVocabularyWhoseArraysDoNotFitIsRefused) {
  Vocabulary sound = initKmeans({features({clusteredDescriptors(9, 2, 9), kSiftDimension})}, {4});
  groupIntoCells(sound);
  const std::vector<std::function<void(Vocabulary&)>> faults = {
      [](Vocabulary& v) { v.centroids.pop_back(); },
      [](Vocabulary& v) { v.medians = {1}; },
      [](Vocabulary& v) { ++v.cell_sizes[0]; },
      [](Vocabulary& v) { v.cell_centres.pop_back(); },
      [](Vocabulary& v) { v.probes = 0; },
      [](Vocabulary& v) { v.probes = 99; },
      [](Vocabulary& v) { v.centroid_count = 1 << 30; }};
  for (const auto& spoil : faults) {
    Vocabulary spoilt = sound;
    spoil(spoilt);
    EXPECT_THAT(errorOf([&] { readVocabulary(save(spoilt)); }), HasSubstr("corrupt"));
  }
  const std::string one = readFile(save(sound));
  EXPECT_THAT(errorOf([&] { readVocabulary(write([&](Output& output) { output.write(one + one); })); }),
              HasSubstr("more than one"));
}

}  // namespace
}  // namespace micc
