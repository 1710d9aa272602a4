#include "libmicc/search/filmstrip.h"

#include <cmath>
#include <map>

#include "libmicc/index/thumbnails.h"

namespace micc {

PictureSource picturesInChunks(std::function<std::vector<Image>(size_t)> chunkAt) {
  return [chunkAt = std::move(chunkAt),
          chunks = std::map<size_t, std::vector<Image>>()](int number) mutable -> const Image& {
    constexpr size_t kChunksHeld = 16;
    const size_t chunk = number / kThumbnailsPerChunk;
    if (!chunks.contains(chunk)) {
      if (chunks.size() == kChunksHeld) chunks.clear();
      chunks.emplace(chunk, chunkAt(chunk));
    }
    return chunks[chunk].at(number % kThumbnailsPerChunk);
  };
}

Filmstrip Filmstrip::negated() const {
  return {entry_, [this, negative = Image()](int number) mutable -> const Image& {
            negative = picture(number);
            for (uint8_t& level : negative.pixels) level = UINT8_MAX - level;
            return negative;
          }};
}

Filmstrip Filmstrip::thinned(int anchor, double gap) const {
  const auto thin = std::make_shared<VideoEntry>();
  thin->facts = entry_->facts;
  thin->facts.duration = duration();
  std::vector<int> numbers;
  for (int number = 0; number < size(); ++number) {
    const bool crowded = (!numbers.empty() && time(number) - time(numbers.back()) < gap) ||
                         (number < anchor && time(anchor) - time(number) < gap / 2);
    const bool before_gap = number + 1 < size() && time(number + 1) - time(number) > gap;
    if (crowded && !before_gap && number != anchor) continue;
    numbers.push_back(number);
    thin->thumbnail_times.push_back(time(number));
    thin->blank.push_back(blank(number));
  }
  return {thin, [this, numbers](int number) -> const Image& { return picture(numbers[number]); }};
}

double Filmstrip::spacingAt(int number) const {
  const int first = std::max(0, number - 2);
  const int last = std::min(size() - 1, number + 2);
  return first == last ? INFINITY : (time(last) - time(first)) / (last - first);
}

double Filmstrip::aspect() const {
  const VideoFacts& facts = entry_->facts;
  return facts.width > 0 && facts.height > 0 ? static_cast<double>(facts.width) / facts.height : 1;
}

double shareCovered(const VideoEntry& video, std::vector<Span> spans) {
  const std::vector<double>& times = video.thumbnail_times;
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.start < b.start; });
  double total = 0;
  double covered = 0;
  double reached = 0;
  auto span = spans.begin();
  for (size_t number = 0; number < times.size(); ++number) {
    if (video.blank[number]) continue;
    const double start = number == 0 ? 0 : (times[number - 1] + times[number]) / 2;
    const double end =
        number + 1 == times.size() ? durationOf(video) : (times[number] + times[number + 1]) / 2;
    total += end - start;
    reached = std::max(reached, start);
    for (; span != spans.end() && span->start < end; ++span) {
      const double until = std::min(span->end, end);
      covered += std::max(0.0, until - std::max(span->start, reached));
      reached = std::max(reached, until);
      if (span->end > end) break;
    }
  }
  return total > 0 ? covered / total : 1;
}

bool coverAll(const VideoEntry& video, std::vector<Span> spans) {
  constexpr double kNearlyAll = 0.9;
  constexpr double kSecondsMissed = 0.3;
  for (Span& span : spans) span = {span.start - kSecondsMissed, span.end + kSecondsMissed};
  return shareCovered(video, std::move(spans)) >= kNearlyAll;
}

}  // namespace micc
