#include "libmicc/device/device.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/device/gpu_seat.h"
#include "libmicc/device/gpu_trial.h"
#include "libmicc/io/parallel.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using testing::HasSubstr;

enum class Flaw { kNone, kWrongNeighbour, kWrongProjection, kWrongSum, kNoMemory };

// The CPU in a GPU's place. It counts the descriptors that it is given.
class StandIn final : public Assigner {
 public:
  StandIn(const Codebook& codebook, Flaw flaw, std::atomic<size_t>& rows)
      : cpu_(makeCpuAssigner(codebook)), flaw_(flaw), rows_(rows) {
    rows_ = 0;
  }

  void nearest(ByteRows descriptors, size_t each, std::span<Neighbour> out) override {
    project(descriptors, each, out, {});
  }
  void project(ByteRows descriptors, size_t each, std::span<Neighbour> out,
               std::span<int32_t> projected) override {
    rows_ += descriptors.count();
    cpu_->project(descriptors, each, out, projected);
    if (flaw_ == Flaw::kWrongNeighbour) ++out.back().centroid;
    if (flaw_ == Flaw::kWrongProjection && !projected.empty()) ++projected.back();
  }
  void accumulate(ByteRows descriptors) override {
    rows_ += descriptors.count();
    cpu_->accumulate(descriptors);
  }
  CentroidSums takeSums() override {
    CentroidSums sums = cpu_->takeSums();
    if (flaw_ == Flaw::kWrongSum) ++sums.sums.back();
    return sums;
  }

 private:
  std::unique_ptr<Assigner> cpu_;
  Flaw flaw_;
  std::atomic<size_t>& rows_;
};

// Its GPUs have identities that no other test run shares.
struct PretendNode final : Gpus {
  std::vector<GpuName> list() override {
    ++listings;
    if (flaws.empty()) throw GpuError("no driver");
    std::vector<GpuName> names(flaws.size());
    for (size_t gpu = 0; gpu < names.size(); ++gpu) names[gpu] = {"Pretend", prefix + std::to_string(gpu)};
    return names;
  }
  std::unique_ptr<Assigner> open(size_t gpu, const Codebook& codebook) override {
    if (flaws[gpu] == Flaw::kNoMemory) throw GpuError("out of memory");
    return std::make_unique<StandIn>(codebook, flaws[gpu], rows);
  }

  std::vector<Flaw> flaws = {Flaw::kNone};
  std::string prefix = "test-" + std::to_string(std::random_device()()) + "-";
  int listings = 0;
  std::atomic<size_t> rows = 0;  // since a GPU was last opened
};

class DeviceChoice : public testing::Test {
 protected:
  static constexpr uint64_t kHuge = 1'000'000'000;
  static constexpr size_t kRows = 50;

  ~DeviceChoice() override { setThreadCount(threads_); }

  std::unique_ptr<Assigner> make(Device device, uint64_t expected) {
    testing::internal::CaptureStderr();
    std::unique_ptr<Assigner> assigner;
    error_ = errorOf([&] { assigner = makeAssigner(trial_.codebook(), {device, true}, expected, node_); });
    said_ = testing::internal::GetCapturedStderr();
    return assigner;
  }

  // Also requires the right results.
  bool usesGpu(const std::unique_ptr<Assigner>& assigner) {
    node_.rows = 0;
    EXPECT_EQ(trial_.difference(*assigner), "");
    return node_.rows > 0;
  }

  std::vector<std::unique_ptr<Seat>> takeAllSeats() {
    std::vector<std::unique_ptr<Seat>> seats;
    while (auto seat = takeSeat(node_.list(), 10)) seats.push_back(std::move(seat));
    return seats;
  }

  int threads_ = threadCount();
  Trial trial_{{64, 4096, kRows, 0, 0, 8}};
  PretendNode node_;
  std::string said_;
  std::string error_;
};

TEST_F(DeviceChoice, ALargeJobGoesToTheGpu) {
  EXPECT_TRUE(usesGpu(make(Device::kAuto, kHuge)));
  EXPECT_THAT(said_, HasSubstr("using GPU 0 (Pretend)"));
}

TEST_F(DeviceChoice, TheDriverIsNotTouchedUnlessItCanPay) {
  EXPECT_FALSE(usesGpu(make(Device::kCpu, kHuge)));
  EXPECT_THAT(said_, HasSubstr("using the CPU, as asked"));
  EXPECT_FALSE(usesGpu(make(Device::kAuto, kRows)));
  EXPECT_THAT(said_, HasSubstr("job is too small"));
  EXPECT_FALSE(usesGpu(make(Device::kAuto, 0)));
  EXPECT_THAT(said_, HasSubstr("until the job proves large"));
  trial_ = Trial({64, 1024, kRows});
  EXPECT_FALSE(usesGpu(make(Device::kAuto, kHuge)));
  EXPECT_THAT(said_, HasSubstr("vocabulary is too small"));
  EXPECT_EQ(node_.listings, 0);
}

TEST_F(DeviceChoice, CudaIsObeyedHoweverSmallTheJob) {
  trial_ = Trial({64, 9, kRows});
  EXPECT_TRUE(usesGpu(make(Device::kCuda, 1)));
}

TEST_F(DeviceChoice, WithoutAGpuAutoFallsBackAndCudaFails) {
  node_.flaws = {};
  EXPECT_FALSE(usesGpu(make(Device::kAuto, kHuge)));
  EXPECT_THAT(said_, HasSubstr("using the CPU: no driver"));
  EXPECT_EQ(node_.listings, 1);
  EXPECT_EQ(make(Device::kCuda, kHuge), nullptr);
  EXPECT_EQ(error_, "--device cuda: no usable GPU: no driver");
}

TEST_F(DeviceChoice, AFlawedGpuIsNeverUsed) {
  for (const auto& [flaw, cause] :
       {std::pair(Flaw::kWrongNeighbour, "self-check failed: its nearest centroids"),
        std::pair(Flaw::kWrongProjection, "self-check failed: its projections"),
        std::pair(Flaw::kWrongSum, "self-check failed: its sums"),
        std::pair(Flaw::kNoMemory, "GPU 0 (Pretend): out of memory")}) {
    node_.flaws = {flaw};
    EXPECT_FALSE(usesGpu(make(Device::kAuto, kHuge)));
    EXPECT_THAT(said_, HasSubstr(cause));
    EXPECT_EQ(make(Device::kCuda, kHuge), nullptr);
    EXPECT_THAT(error_, HasSubstr(cause));
  }
}

TEST_F(DeviceChoice, AFlawedGpuIsPassedOverForAGoodOne) {
  node_.flaws = {Flaw::kWrongSum, Flaw::kNoMemory, Flaw::kNone};
  EXPECT_TRUE(usesGpu(make(Device::kAuto, kHuge)));
  EXPECT_THAT(said_, HasSubstr("using GPU 2"));
}

TEST_F(DeviceChoice, TasksSpreadOverGpusAndThenTakeTheCpu) {
  node_.flaws = {Flaw::kNone, Flaw::kNone};
  std::vector<std::unique_ptr<Assigner>> tasks;
  for (const char* device : {"GPU 0", "GPU 1", "GPU 0", "GPU 1", "the CPU until a GPU is free"}) {
    tasks.push_back(make(Device::kAuto, kHuge));
    EXPECT_THAT(said_, HasSubstr(device));
  }
  EXPECT_FALSE(usesGpu(tasks.back()));
}

TEST_F(DeviceChoice, ATaskMovesToAFreedGpuAndKeepsItsSums) {
  auto seats = takeAllSeats();
  const auto task = make(Device::kAuto, kHuge);
  const auto cpu = makeCpuAssigner(trial_.codebook());
  for (Assigner* assigner : {task.get(), cpu.get()}) assigner->accumulate(trial_.descriptors());
  EXPECT_EQ(node_.rows, 0);
  seats.clear();
  for (Assigner* assigner : {task.get(), cpu.get()}) assigner->accumulate(trial_.descriptors().slice(0, 7));
  EXPECT_EQ(node_.rows, 7);
  const CentroidSums found = task->takeSums();
  const CentroidSums wanted = cpu->takeSums();
  EXPECT_EQ(found.counts, wanted.counts);
  EXPECT_EQ(found.sums, wanted.sums);
  EXPECT_EQ(found.objective, wanted.objective);
  EXPECT_TRUE(usesGpu(task));
}

TEST_F(DeviceChoice, AJobOfUnknownSizeMovesOnceItProvesLarge) {
  DeviceOptions options;
  options.start_up_seconds = 1e-4;
  setThreadCount(1);
  trial_ = Trial({64, 4096, 400, 0, 0, 8});
  const auto task = makeAssigner(trial_.codebook(), options, 0, node_);
  std::vector<Neighbour> found(400);
  std::vector<int32_t> projected(400 * 8);
  task->project(trial_.descriptors(), 1, found, projected);
  EXPECT_GT(node_.rows, 0);
  EXPECT_LT(node_.rows, 400);
  std::vector<Neighbour> wanted(400);
  std::vector<int32_t> wanted_projected(400 * 8);
  makeCpuAssigner(trial_.codebook())->project(trial_.descriptors(), 1, wanted, wanted_projected);
  EXPECT_EQ(found, wanted);
  EXPECT_EQ(projected, wanted_projected);
}

TEST_F(DeviceChoice, CudaCrowdsInWithoutWaiting) {
  const auto seats = takeAllSeats();
  EXPECT_TRUE(usesGpu(make(Device::kCuda, kHuge)));
}

TEST(GpuSeats, GoToTheGpuWithFewestTasks) {
  PretendNode node;
  node.flaws.resize(2);
  std::vector<std::unique_ptr<Seat>> seats;
  for (const size_t gpu : {0, 1, 0, 1}) EXPECT_EQ(seats.emplace_back(takeSeat(node.list(), 2))->table, gpu);
  EXPECT_EQ(takeSeat(node.list(), 2), nullptr);
  for (const size_t task : {0, 1, 3}) seats[task].reset();
  EXPECT_EQ(takeSeat(node.list(), 2)->table, 1);
}

TEST(GpuSeats, BindOtherProcessesAndDieWithTheirHolder) {
  const std::vector<GpuName> gpus = PretendNode().list();
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    const auto seat = takeSeat(gpus, 1);
    raise(SIGSTOP);
    _exit(0);
  }
  waitpid(child, nullptr, WUNTRACED);
  EXPECT_EQ(takeSeat(gpus, 1), nullptr);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_NE(takeSeat(gpus, 1), nullptr);
}

}  // namespace
}  // namespace micc
