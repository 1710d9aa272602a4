// Spreading work over cores. Calls may nest: all share one budget of threads, and a thread exists only
// while a call runs. The first exception thrown is passed on.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

namespace micc {

// The cores that this process may use, unless setThreadCount() said otherwise.
int threadCount();
// Calls that are running take up more threads, but keep those that they have.
void setThreadCount(int count);
// Those of threadCount() that no thread is using now.
int idleCores();

// Calls work(begin, end) for consecutive ranges of at most `grain` that cover [0, count).
void parallelFor(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work);

namespace detail {
using Delivery = std::function<void()>;
using Job = std::function<Delivery()>;
void runPipeline(const std::function<Job()>& next_job);
}  // namespace detail

// Takes items from source() until it returns nullopt, runs work(item) on several at once, and hands each
// result to sink() in the order of the items. source and sink are each called by one thread at a time.
// At most a few items for each thread are in flight.
template <typename Source, typename Work, typename Sink>
void pipeline(Source source, Work work, Sink sink) {
  detail::runPipeline([&]() -> detail::Job {
    auto item = std::make_shared<decltype(source())>(source());
    if (!*item) return nullptr;
    return [&, item]() -> detail::Delivery {
      auto result = std::make_shared<decltype(work(std::move(**item)))>(work(std::move(**item)));
      return [&, result] { sink(std::move(*result)); };
    };
  });
}

// pipeline() over the elements of a vector.
template <typename Items, typename Work, typename Sink>
void pipelineOver(const Items& items, Work work, Sink sink) {
  size_t next = 0;
  pipeline([&] { return next < items.size() ? std::optional(next++) : std::nullopt; },
           [&](size_t index) { return work(items[index]); }, sink);
}

}  // namespace micc
