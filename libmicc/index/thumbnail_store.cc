#include "libmicc/index/thumbnail_store.h"

#include <algorithm>

#include "libmicc/index/thumbnails.h"

namespace micc {
namespace {

// 20 MB an hour is 5556 bytes a second. The rest is for names, times and the error of estimates.
constexpr double kBytesPerSecond = 5300;
// With its share of a block's frame.
constexpr double kBytesPerPosting = 14.2;
// Keyframes for which one density is chosen.
constexpr int kKeyframesPerWindow = 16;
// Consecutive thumbnails that are coded to estimate what the others would take.
constexpr size_t kTrialThumbnails = 6;

}  // namespace

void ThumbnailStore::addKeyframe(double time, Image picture, size_t postings) {
  if (window_keyframes_ == kKeyframesPerWindow) storeWindow(time);
  window_.push_back({time, std::move(picture), true});
  ++window_keyframes_;
  spent_ += kBytesPerPosting * static_cast<double>(postings);
}

// The keyframes, and every `stride`th glimpse after each.
std::vector<const ThumbnailStore::Offer*> ThumbnailStore::everyNth(int stride) const {
  std::vector<const Offer*> chosen;
  int since = 0;
  for (const Offer& offer : window_) {
    since = offer.keyframe ? 0 : since + 1;
    if (since % stride == 0) chosen.push_back(&offer);
  }
  return chosen;
}

void ThumbnailStore::storeWindow(double until) {
  const auto fits = [&](const std::vector<const Offer*>& offers) {
    const size_t count = std::min(offers.size(), kTrialThumbnails);
    std::vector<Image> trial;
    trial.reserve(count);
    for (size_t number = 0; number < count; ++number)
      trial.push_back(offers[(offers.size() - count) / 2 + number]->picture);
    const size_t estimate = encodeThumbnails(trial).size() * (offers.size() + waiting_.size()) / count;
    return spent_ + static_cast<double>(estimate) <= kBytesPerSecond * until;
  };
  std::vector<const Offer*> chosen = everyNth(INT32_MAX);
  for (const int stride : {2, 1}) {
    std::vector<const Offer*> denser = everyNth(stride);
    if (denser.size() > chosen.size() && !fits(denser)) break;
    chosen = std::move(denser);
  }
  for (const Offer* offer : chosen) {
    stored_.entry.addThumbnail(offer->time, offer->picture);
    waiting_.push_back(offer->picture);
    if (waiting_.size() == kThumbnailsPerChunk) encodeWaiting();
  }
  window_.clear();
  window_keyframes_ = 0;
}

void ThumbnailStore::encodeWaiting() {
  const std::string chunk = encodeThumbnails(waiting_);
  stored_.thumbnail_chunks.append(chunk);
  spent_ += static_cast<double>(chunk.size());
  waiting_.clear();
}

void ThumbnailStore::finish(CodedVideo& video) {
  storeWindow(video.entry.facts.duration);
  if (!waiting_.empty()) encodeWaiting();
  video.entry.thumbnail_times = std::move(stored_.entry.thumbnail_times);
  video.entry.blank = std::move(stored_.entry.blank);
  video.thumbnail_chunks = std::move(stored_.thumbnail_chunks);
}

}  // namespace micc
