#include "cuda/batching.h"

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/device/gpu_trial.h"
#include "libmicc/io/parallel.h"

namespace micc::cuda {
namespace {

// A GPU's memory, and what was done with it.
struct PretendCard {
  size_t room_rows = SIZE_MAX;
  size_t bytes_per_row = 1;
  int uploads_before_fault = INT32_MAX;

  std::mutex mutex = {};
  size_t used_rows = 0;
  size_t lanes = 0;
  size_t largest_batch = 0;
  size_t in_flight = 0;
  size_t most_in_flight = 0;
};

// Like a real lane, it has done nothing for sure until it has been waited for.
class PretendLane final : public Lane {
 public:
  PretendLane(PretendCard& card, Assigner& cpu, size_t rows, size_t projection_rows)
      : card_(card), cpu_(cpu), rows_(rows), projection_rows_(projection_rows) {
    const std::lock_guard lock(card_.mutex);
    if (rows > card_.room_rows - card_.used_rows) throw OutOfMemory("no room");
    card_.used_rows += rows;
    ++card_.lanes;
  }
  ~PretendLane() override {
    card_.used_rows -= rows_;
    --card_.lanes;
  }

  void upload(ByteRows descriptors) override {
    const std::lock_guard lock(card_.mutex);
    if (card_.uploads_before_fault-- == 0) throw GpuError("fell off the bus");
    EXPECT_TRUE(queue_.empty());
    EXPECT_TRUE(descriptors.count() > 0 && descriptors.count() <= rows_);
    bytes_.assign(descriptors.bytes.begin(), descriptors.bytes.end());
    batch_ = {bytes_, descriptors.dimension};
    neighbours_.clear();
    projections_.clear();
    card_.largest_batch = std::max(card_.largest_batch, descriptors.count());
    card_.most_in_flight = std::max(card_.most_in_flight, ++card_.in_flight);
  }

  void search() override {
    queue_.emplace_back([this] { --card_.in_flight; });
  }
  void addToSums() override {
    queue_.emplace_back([this] { cpu_.accumulate(batch_); });
  }
  void downloadNeighbours(size_t each) override {
    queue_.emplace_back([this, each] {
      neighbours_.resize(batch_.count() * each);
      cpu_.nearest(batch_, each, neighbours_);
    });
  }
  void downloadProjections() override {
    queue_.emplace_back([this] {
      std::vector<Neighbour> unused(batch_.count());
      projections_.resize(batch_.count() * projection_rows_);
      cpu_.project(batch_, 1, unused, projections_);
    });
  }

  void wait() override {
    const std::lock_guard lock(card_.mutex);
    for (const auto& step : std::exchange(queue_, {})) step();
  }

  std::span<const Neighbour> neighbours() const override { return neighbours_; }
  std::span<const int32_t> projections() const override { return projections_; }

 private:
  PretendCard& card_;
  Assigner& cpu_;
  size_t rows_;
  size_t projection_rows_;
  std::vector<uint8_t> bytes_;
  ByteRows batch_;
  std::vector<std::function<void()>> queue_;
  std::vector<Neighbour> neighbours_;
  std::vector<int32_t> projections_;
};

class PretendEngine final : public Engine {
 public:
  PretendEngine(PretendCard& card, const Codebook& codebook)
      : card_(card),
        cpu_(makeCpuAssigner(codebook)),
        projection_rows_(codebook.projection.size() / codebook.centroids.dimension) {}

  size_t bytesPerRow() const override { return card_.bytes_per_row; }
  std::unique_ptr<Lane> makeLane(size_t rows) override {
    return std::make_unique<PretendLane>(card_, *cpu_, rows, projection_rows_);
  }
  CentroidSums takeSums() override { return cpu_->takeSums(); }

 private:
  PretendCard& card_;
  std::unique_ptr<Assigner> cpu_;
  size_t projection_rows_;
};

class GpuBatching : public testing::Test {
 protected:
  ~GpuBatching() override { setThreadCount(threads_); }

  static Trial trialOf(size_t descriptors) { return Trial({4, 20, descriptors, 0, 0, 3}); }
  std::unique_ptr<Assigner> open(const Trial& trial) {
    return makeBatchingAssigner(std::make_unique<PretendEngine>(card_, trial.codebook()));
  }

  int threads_ = threadCount();
  PretendCard card_{.bytes_per_row = kMostLaneBytes / 300};
};

TEST_F(GpuBatching, AnyNumberOfDescriptorsOnAnyNumberOfThreads) {
  for (const int threads : {1, 2, 7}) {
    setThreadCount(threads);
    for (const size_t descriptors : {0, 1, 299, 300, 301, 600, 901, 5000}) {
      const Trial trial = trialOf(descriptors);
      EXPECT_EQ(trial.difference(*open(trial)), "") << descriptors << " on " << threads;
    }
  }
  EXPECT_EQ(card_.largest_batch, 300);
}

TEST_F(GpuBatching, OneThreadKeepsTwoBatchesInFlight) {
  setThreadCount(1);
  const Trial trial = trialOf(2000);
  const auto assigner = open(trial);
  std::vector<Neighbour> found(2000);
  assigner->nearest(trial.descriptors(), 1, found);
  EXPECT_EQ(std::exchange(card_.most_in_flight, 0), 2);
  assigner->accumulate(trial.descriptors());
  EXPECT_EQ(card_.in_flight, 2);
  assigner->takeSums();
  EXPECT_EQ(card_.in_flight, 0);
}

TEST_F(GpuBatching, ShortOfMemoryTheBatchShrinks) {
  setThreadCount(8);
  card_.bytes_per_row = 1;
  card_.room_rows = 1700;
  const Trial trial = trialOf(10'000);
  const auto assigner = open(trial);
  EXPECT_EQ(trial.difference(*assigner), "");
  EXPECT_EQ(card_.largest_batch, 512);
  EXPECT_EQ(card_.lanes, 3);
}

TEST_F(GpuBatching, NoRoomForTheLeastBatchIsAnError) {
  card_.room_rows = kLeastLanes * kLeastBatchRows - 1;
  EXPECT_THROW(open(trialOf(1)), OutOfMemory);
  EXPECT_EQ(card_.used_rows, 0);
  ++card_.room_rows;
  EXPECT_NO_THROW(open(trialOf(1)));
}

TEST_F(GpuBatching, MoreCallersThanLanesAllFinish) {
  card_.room_rows = 600;
  const Trial trial = trialOf(1500);
  const auto assigner = open(trial);
  std::vector<Neighbour> wanted(1500);
  makeCpuAssigner(trial.codebook())->nearest(trial.descriptors(), 1, wanted);
  std::vector<std::jthread> callers(9);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      std::vector<Neighbour> found(1500);
      assigner->nearest(trial.descriptors(), 1, found);
      EXPECT_EQ(found, wanted);
    });
  }
}

TEST_F(GpuBatching, AFaultAtAnyBatchIsPassedOn) {
  setThreadCount(3);
  const Trial trial = trialOf(1200);
  for (int uploads = 0; uploads < 12; ++uploads) {
    card_.uploads_before_fault = uploads;
    EXPECT_THROW(trial.difference(*open(trial)), GpuError) << uploads;
    EXPECT_EQ(card_.lanes, 0);
  }
}

}  // namespace
}  // namespace micc::cuda
