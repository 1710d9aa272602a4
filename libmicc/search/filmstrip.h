// A video's thumbnails by number and by time, whether they are in memory or in an index.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/search/match.h"

namespace micc {

// Gives a thumbnail by its number, or an empty image if it is blank. The image lasts until the next call. A
// source is not thread-safe, but each copy of it has a cache of its own.
using PictureSource = std::function<const Image&(int)>;

// `chunkAt` gives kThumbnailsPerChunk thumbnails at a time.
PictureSource picturesInChunks(std::function<std::vector<Image>(size_t)> chunkAt);

class Filmstrip {
 public:
  // The entry must outlive it. Without pictures, it answers only about times.
  explicit Filmstrip(const VideoEntry& entry, PictureSource pictures = {})
      : entry_(entry), picture_(std::move(pictures)) {}
  Filmstrip(const Index& index, uint32_t video)
      : Filmstrip(index, std::make_shared<const Index::Video>(index.video(video))) {}

  const VideoEntry& entry() const { return entry_; }
  int size() const { return static_cast<int>(times_.size()); }
  double time(int number) const { return times_[number]; }
  bool blank(int number) const { return entry_.blank[original(number)]; }
  double duration() const { return std::max(entry_.facts.duration, entry_.thumbnail_times.back()); }
  // The mean time between the thumbnails around one; infinite if there is no other.
  double spacingAt(int number) const;
  // Width over height.
  double aspect() const;

  // The number of the thumbnail nearest to a time.
  int nearest(double seconds) const;
  // The same, and quicker if the answer is within a few of `guess`.
  int nearest(double seconds, int guess) const {
    while (guess < size() && time(guess) < seconds) ++guess;
    while (guess > 0 && time(guess - 1) >= seconds) --guess;
    return nearerOf(guess, seconds);
  }
  // Empty if blank. Valid until the next call.
  const Image& picture(int number) const { return picture_(original(number)); }

  // A view of about one thumbnail a second, with `anchor` among them. It must not outlive this.
  Filmstrip thinned(int anchor) const;

  // The share of the time with a picture that `spans` cover.
  double shareCovered(std::vector<Span> spans) const;

 private:
  struct Selection {
    std::vector<int> numbers;
    std::vector<double> times;
  };

  Filmstrip(const Index& index, const std::shared_ptr<const Index::Video>& video);
  Filmstrip(const Filmstrip& whole, std::shared_ptr<const Selection> selection);
  // `after` is the first that is not before the time.
  int nearerOf(int after, double seconds) const {
    return after == size() || (after > 0 && seconds - time(after - 1) <= time(after) - seconds) ? after - 1
                                                                                                : after;
  }
  int original(int number) const { return selection_ ? selection_->numbers[number] : number; }

  const VideoEntry& entry_;
  PictureSource picture_;
  std::shared_ptr<const Selection> selection_;
  std::span<const double> times_ = entry_.thumbnail_times;
};

// Whether `spans` cover all of a video's time with a picture, give or take what sampling can miss.
bool coverAll(const Filmstrip& video, std::vector<Span> spans);

}  // namespace micc
