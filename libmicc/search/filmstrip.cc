#include "libmicc/search/filmstrip.h"

#include <cmath>
#include <map>
#include <utility>

#include "libmicc/index/thumbnails.h"
#include "libmicc/search/soundtrack.h"

namespace micc {
namespace {

// The seconds that each thumbnail with a picture stands for.
std::vector<Span> shownSpans(const VideoEntry& video) {
  const std::vector<double>& times = video.thumbnail_times;
  std::vector<Span> spans;
  for (size_t number = 0; number < times.size(); ++number) {
    if (video.blank[number]) continue;
    spans.push_back(
        {number == 0 ? 0 : (times[number - 1] + times[number]) / 2,
         number + 1 == times.size() ? durationOf(video) : (times[number] + times[number + 1]) / 2});
  }
  return spans;
}

}  // namespace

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
  return {entry_,
          [this, negative = Image()](int number) mutable -> const Image& {
            negative = picture(number);
            for (uint8_t& level : negative.pixels) level = UINT8_MAX - level;
            return negative;
          },
          erased_};
}

Filmstrip Filmstrip::without(const Overlay& overlay) const {
  return {entry_,
          [this, &overlay, rest = Image()](int number) mutable -> const Image& {
            overlay.erase(rest = picture(number));
            return rest;
          },
          &overlay};
}

std::optional<Overlay> Filmstrip::overlayAt(int number) const {
  // Long enough for the picture to move on, and short enough for a caption to stay.
  constexpr double kSeconds = 6;
  constexpr int kFrames = 10;
  const double seconds = std::min(kSeconds, duration());
  const double start = std::clamp(time(number) - seconds / 2, 0.0, duration() - seconds);
  std::vector<Image> frames = {picture(number)};
  for (int step = 0, last = -1; step < kFrames; ++step) {
    const int next = nearest(start + (step + 0.5) * seconds / kFrames);
    if (std::exchange(last, next) == next || next == number || blank(next)) continue;
    const Image& frame = picture(next);
    if (frame.width == frames[0].width && frame.height == frames[0].height) frames.push_back(frame);
  }
  return Overlay::find(frames);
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
  return {thin, [this, numbers](int number) -> const Image& { return picture(numbers[number]); }, erased_};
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

double secondsCovered(std::span<const Span> content, std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.start < b.start; });
  double covered = 0;
  double reached = 0;
  auto span = spans.begin();
  for (const auto& [start, end] : content) {
    reached = std::max(reached, start);
    for (; span != spans.end() && span->start < end; ++span) {
      const double until = std::min(span->end, end);
      covered += std::max(0.0, until - std::max(span->start, reached));
      reached = std::max(reached, until);
      if (span->end > end) break;
    }
  }
  return covered;
}

double shareCovered(const VideoEntry& video, std::vector<Span> spans, Medium medium) {
  const std::vector<Span> content = medium == Medium::kPicture ? shownSpans(video) : heardSpans(video.sound);
  double total = 0;
  for (const Span& part : content) total += part.length();
  return total > 0 ? secondsCovered(content, std::move(spans)) / total : 1;
}

bool coverAll(const VideoEntry& video, std::vector<Span> spans, Medium medium) {
  constexpr double kNearlyAll = 0.9;
  constexpr double kSecondsMissed = 0.3;
  for (Span& span : spans) span = {span.start - kSecondsMissed, span.end + kSecondsMissed};
  return shareCovered(video, std::move(spans), medium) >= kNearlyAll;
}

}  // namespace micc
