#include "libmicc/device/device.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/device/gpu_seat.h"
#include "libmicc/device/gpu_trial.h"
#include "libmicc/io/error.h"
#include "libmicc/io/parallel.h"

namespace micc {
namespace {

// Work is counted in multiply-adds.

// A core's work in a second lies within a factor of two of this, with AVX2 or with AVX-512.
constexpr double kCoreWorkRate = 2e11;
// With less for each descriptor, a core is done in about the time that it takes to reach the GPU and back.
constexpr double kLeastGpuWorkPerDescriptor = 2048 * 128;
// A task on the CPU looks for a free GPU this often in the time that one takes to start.
constexpr double kLooksPerStartUp = 4;
// One task computes while another starts or writes its result. More would only take memory and turns.
constexpr int kSeatsPerGpu = 2;
// Tasks that insist on a GPU crowd in instead of waiting: the workers of one job could wait for each other.
constexpr int kCrowdedSeatsPerGpu = 256;

double workPerDescriptor(const Codebook& codebook) {
  const auto all = static_cast<double>(codebook.centroids.bytes.size());
  const Cells& cells = codebook.cells;
  if (cells.probes == 0) return all;
  const auto centres = static_cast<double>(cells.centres.size());
  return centres + all * static_cast<double>(cells.probes * codebook.centroids.dimension) / centres;
}

// A GPU that has passed its self-check, and the seat at it.
struct SeatedGpu {
  std::unique_ptr<Seat> seat;
  std::unique_ptr<Assigner> assigner;
  std::string name;
};

// Tries a node's GPUs, and remembers which have failed.
class GpuFinder {
 public:
  explicit GpuFinder(Gpus& gpus) : gpus_(gpus) {}

  // Nothing if all that may work are full. Throws a GpuError if none works.
  std::optional<SeatedGpu> find(const Codebook& codebook, int seats_per_gpu) {
    if (untried_.empty()) untried_ = gpus_.list();
    for (size_t gpu = places_.size(); gpu < untried_.size(); ++gpu) places_.push_back(gpu);
    if (untried_.empty()) throw GpuError("there is no GPU");
    while (std::unique_ptr<Seat> seat = takeSeat(untried_, seats_per_gpu)) {
      const size_t index = seat->table;
      const std::string name = "GPU " + std::to_string(places_[index]) + " (" + untried_[index].model + ")";
      try {
        selfCheck(gpus_, places_[index], codebook);
        return SeatedGpu{std::move(seat), gpus_.open(places_[index], codebook), name};
      } catch (const GpuError& error) {
        untried_.erase(untried_.begin() + index);
        places_.erase(places_.begin() + index);
        if (untried_.empty()) throw GpuError(name + ": " + error.what());
      }
    }
    return std::nullopt;
  }

 private:
  Gpus& gpus_;
  std::vector<GpuName> untried_;
  std::vector<size_t> places_;  // of those, in Gpus::list()
};

// A Codebook with its own bytes.
struct KeptCodebook {
  explicit KeptCodebook(const Codebook& from)
      : centroids(from.centroids.bytes.begin(), from.centroids.bytes.end()),
        projection(from.projection.begin(), from.projection.end()),
        view{{centroids, from.centroids.dimension}, from.cells, projection} {}

  std::vector<uint8_t> centroids;
  std::vector<int8_t> projection;
  Codebook view;
};

// Works on the CPU until the job has proved large and a GPU is free, and on that GPU from then on.
class MovingAssigner final : public Assigner {
 public:
  MovingAssigner(const Codebook& codebook, const DeviceOptions& options, uint64_t expected, Gpus& gpus)
      : verbose_(options.verbose),
        start_up_rows_(options.start_up_seconds * kCoreWorkRate * threadCount() /
                       workPerDescriptor(codebook)),
        finder_(gpus) {
    if (options.device == Device::kCuda) {
      insistOnGpu(codebook);
    } else if (repaysStartUp(expected)) {
      seekGpu(codebook);
    } else {
      say(expected > 0 ? "using the CPU: the job is too small to repay starting a GPU"
                       : "using the CPU until the job proves large enough to repay starting a GPU");
    }
    if (gpu_) return;
    cpu_ = makeCpuAssigner(codebook);
    if (!given_up_) kept_.emplace(codebook);
  }

  void nearest(ByteRows descriptors, size_t each, std::span<Neighbour> out) override {
    project(descriptors, each, out, {});
  }

  void project(ByteRows descriptors, size_t each, std::span<Neighbour> out,
               std::span<int32_t> projected) override {
    forEachSlice(descriptors.count(), [&](Assigner& assigner, size_t begin, size_t end) {
      const size_t width = projected.size() / descriptors.count();
      assigner.project(descriptors.slice(begin, end), each, out.subspan(begin * each, (end - begin) * each),
                       projected.subspan(begin * width, (end - begin) * width));
    });
  }

  void accumulate(ByteRows descriptors) override {
    forEachSlice(descriptors.count(), [&](Assigner& assigner, size_t begin, size_t end) {
      assigner.accumulate(descriptors.slice(begin, end));
    });
  }

  CentroidSums takeSums() override {
    if (!cpu_ || !gpu_) return (cpu_ ? cpu_ : gpu_->assigner)->takeSums();
    CentroidSums sums = cpu_->takeSums();
    const CentroidSums more = gpu_->assigner->takeSums();
    for (size_t i = 0; i < sums.counts.size(); ++i) sums.counts[i] += more.counts[i];
    for (size_t i = 0; i < sums.sums.size(); ++i) sums.sums[i] += more.sums[i];
    sums.objective += more.objective;
    return sums;
  }

 private:
  void say(const std::string& message) const {
    if (verbose_) report(message);
  }

  bool repaysStartUp(uint64_t descriptors) const { return static_cast<double>(descriptors) > start_up_rows_; }

  // Returns whether one was free.
  bool takeGpu(const Codebook& codebook, int seats_per_gpu) {
    gpu_ = finder_.find(codebook, seats_per_gpu);
    if (!gpu_) return false;
    say("using " + gpu_->name);
    ready_gpu_ = gpu_->assigner.get();
    return true;
  }

  void insistOnGpu(const Codebook& codebook) {
    try {
      if (!takeGpu(codebook, kCrowdedSeatsPerGpu)) throw GpuError("all have too many tasks");
    } catch (const GpuError& error) {
      throw GpuError(std::string("--device cuda: no usable GPU: ") + error.what());
    }
  }

  void seekGpu(const Codebook& codebook) {
    try {
      if (takeGpu(codebook, kSeatsPerGpu) || std::exchange(found_full_, true)) return;
      say("using the CPU until a GPU is free: all are busy");
    } catch (const GpuError& error) {
      say(std::string("using the CPU: ") + error.what());
      given_up_ = true;
    }
  }

  // While one thread starts the GPU, the others go on with the CPU.
  void reconsider(size_t next_rows) {
    if (ready_gpu_ != nullptr) return;
    const uint64_t seen = seen_ += next_rows;
    const std::unique_lock lock(seeking_, std::try_to_lock);
    if (!lock || !kept_ || !(found_full_ || repaysStartUp(seen))) return;
    seekGpu(kept_->view);
    if (gpu_ || given_up_) kept_.reset();
  }

  template <typename Work>
  void forEachSlice(size_t count, Work work) {
    const auto slice_rows = static_cast<size_t>(1 + start_up_rows_ / kLooksPerStartUp);
    for (size_t begin = 0; begin < count; begin += slice_rows) {
      const size_t end = std::min(count, begin + slice_rows);
      reconsider(end - begin);
      if (Assigner* gpu = ready_gpu_) return work(*gpu, begin, count);
      work(*cpu_, begin, end);
    }
  }

  bool verbose_;
  double start_up_rows_;           // what the CPU gets through while a GPU starts
  std::unique_ptr<Assigner> cpu_;  // null if the job began on a GPU
  std::atomic<Assigner*> ready_gpu_ = nullptr;
  std::atomic<uint64_t> seen_ = 0;

  std::mutex seeking_;  // guards the rest
  GpuFinder finder_;
  std::optional<KeptCodebook> kept_;  // while a GPU may yet be started
  std::optional<SeatedGpu> gpu_;
  bool found_full_ = false;
  bool given_up_ = false;
};

}  // namespace

std::unique_ptr<Assigner> makeAssigner(const Codebook& codebook, const DeviceOptions& options,
                                       uint64_t expected_descriptors, Gpus& gpus) {
  const bool slight = workPerDescriptor(codebook) < kLeastGpuWorkPerDescriptor;
  if (options.device == Device::kCpu || (options.device == Device::kAuto && slight)) {
    if (options.verbose) {
      report(options.device == Device::kCpu
                 ? "using the CPU, as asked"
                 : "using the CPU: the vocabulary is too small to gain from a GPU");
    }
    return makeCpuAssigner(codebook);
  }
  return std::make_unique<MovingAssigner>(codebook, options, expected_descriptors, gpus);
}

std::string gpuModels() {
  std::string models;
  try {
    for (const GpuName& gpu : cudaGpus().list()) models += (models.empty() ? "" : ", ") + gpu.model;
  } catch (const GpuError&) {
    return "none";
  }
  return models;
}

}  // namespace micc
