// A video's thumbnails by number and by time, whether they are a query's or in an index.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "libmicc/index/coded_video.h"
#include "libmicc/index/layout.h"
#include "libmicc/search/match.h"
#include "libmicc/search/overlay.h"

namespace micc {

// Gives a thumbnail by its number, or an empty image if it is blank. The image lasts until the next call. A
// source is not thread-safe, but each copy of it has a cache of its own.
using PictureSource = std::function<const Image&(int)>;

// `chunkAt` gives kThumbnailsPerChunk thumbnails at a time.
PictureSource picturesInChunks(std::function<std::vector<Image>(size_t)> chunkAt);

inline double durationOf(const VideoEntry& video) {
  return std::max(video.facts.duration, video.thumbnail_times.back());
}

// How much of `content`, which is in order and apart, `spans` cover.
double secondsCovered(std::span<const Span> content, std::vector<Span> spans);
// The share of a video's time with a picture, or with sound, that `spans` cover.
double shareCovered(const VideoEntry& video, std::vector<Span> spans, Medium medium = Medium::kPicture);
// Whether they cover all of it, give or take what sampling can miss.
bool coverAll(const VideoEntry& video, std::vector<Span> spans, Medium medium = Medium::kPicture);

class Filmstrip {
 public:
  Filmstrip(std::shared_ptr<const VideoEntry> entry, PictureSource pictures, const Overlay* erased = nullptr)
      : entry_(std::move(entry)), picture_(std::move(pictures)), erased_(erased) {}

  const VideoEntry& entry() const { return *entry_; }
  int size() const { return static_cast<int>(times_.size()); }
  double time(int number) const { return times_[number]; }
  bool blank(int number) const { return entry_->blank[number]; }
  const Image& picture(int number) const { return picture_(number); }
  double duration() const { return durationOf(*entry_); }
  // The mean time between the thumbnails around one; infinite if there is no other.
  double spacingAt(int number) const;
  // Width over height.
  double aspect() const;

  // The number of the thumbnail nearest to a time. It is found fastest if `guess` is within a few of it.
  int nearest(double seconds, int guess) const {
    while (guess < size() && time(guess) < seconds) ++guess;
    while (guess > 0 && time(guess - 1) >= seconds) --guess;
    return guess == size() || (guess > 0 && seconds - time(guess - 1) <= time(guess) - seconds) ? guess - 1
                                                                                                : guess;
  }
  int nearest(double seconds) const {
    return nearest(seconds, static_cast<int>(std::ranges::lower_bound(times_, seconds) - times_.begin()));
  }

  // Thumbnails about `gap` seconds apart, with `anchor` among them. These three must not outlive this.
  Filmstrip thinned(int anchor, double gap) const;
  Filmstrip negated() const;
  Filmstrip without(const Overlay& overlay) const;

  // What stands still on the picture in the seconds around a thumbnail.
  std::optional<Overlay> overlayAt(int number) const;
  // Whether without() has erased anything, and a point of the unit square.
  bool hasErased() const { return erased_ != nullptr; }
  bool isErased(Point point) const { return hasErased() && erased_->covers(point); }

 private:
  std::shared_ptr<const VideoEntry> entry_;  // which copies share
  PictureSource picture_;
  const Overlay* erased_;
  std::span<const double> times_ = entry_->thumbnail_times;
};

}  // namespace micc
