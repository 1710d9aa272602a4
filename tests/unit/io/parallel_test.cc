#include "libmicc/io/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "tests/unit/support.h"

namespace micc {
namespace {

class Parallel : public testing::Test {
 protected:
  Parallel() { setThreadCount(4); }
  ~Parallel() override { setThreadCount(before_); }

 private:
  int before_ = threadCount();
};

TEST_F(Parallel, NestedLoopsVisitEachIndexOnce) {
  std::vector<int> visits(7 * 100);
  parallelFor(7, 1, [&](size_t outer, size_t) {
    parallelFor(100, 8, [&](size_t begin, size_t end) {
      for (size_t inner = begin; inner < end; ++inner) ++visits[outer * 100 + inner];
    });
  });
  EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
}

TEST_F(Parallel, AllThreadsWorkAtOnce) {
  std::latch together(4);
  std::atomic<int> through = 0;
  parallelFor(4, 1, [&](size_t, size_t) {
    together.arrive_and_wait();
    ++through;
  });
  EXPECT_EQ(through, 4);
}

TEST_F(Parallel, PipelineKeepsOrderAndBoundsWhatIsInFlight) {
  std::vector<int> items(300);
  std::iota(items.begin(), items.end(), 0);
  std::vector<int> results;
  std::atomic<int> delivered = 0;
  pipelineOver(
      items,
      [&](int item) {
        EXPECT_LE(item - delivered, 16);
        if (item % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return item;
      },
      [&](int item) {
        results.push_back(item);
        ++delivered;
      });
  EXPECT_EQ(results, items);
}

TEST_F(Parallel, ASlowItemGetsTheCoresOfTheThreadsThatWaitForIt) {
  std::vector<int> items(100);
  std::iota(items.begin(), items.end(), 0);
  std::vector<int> results;
  std::latch all_taken(4);
  pipelineOver(
      items,
      [&](int item) {
        if (item < 4) all_taken.arrive_and_wait();
        std::latch together(4);
        if (item == 1) parallelFor(4, 1, [&](size_t, size_t) { together.arrive_and_wait(); });
        return item;
      },
      [&](int item) { results.push_back(item); });
  EXPECT_EQ(results, items);
}

TEST_F(Parallel, NestedCallsKeepWithinTheBudget) {
  std::atomic<int> busy = 0;
  parallelFor(9, 1, [&](size_t outer, size_t) {
    parallelFor(1 + 5 * outer, 1, [&](size_t, size_t) {
      EXPECT_LE(++busy, 4);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      --busy;
    });
  });
}

TEST_F(Parallel, ExceptionsFromEveryStageReachTheCaller) {
  for (int stage = 0; stage < 3; ++stage) {
    const auto pass = [stage](int here, int item) {
      if (here == stage && item == 50) throw std::runtime_error("fifty");
      return item;
    };
    int next = 0;
    EXPECT_EQ(errorOf([&] {
                pipeline([&] { return std::optional(pass(0, next++)); },
                         [&](int item) { return pass(1, item); }, [&](int item) { pass(2, item); });
              }),
              "fifty");
  }
}

}  // namespace
}  // namespace micc
