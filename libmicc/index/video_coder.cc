#include "libmicc/index/video_coder.h"

#include "libmicc/index/thumbnails.h"

namespace micc {
namespace {

// Enough to keep all cores or a GPU busy; coding them takes 12 MB.
constexpr size_t kDescriptorsPerBatch = size_t{1} << 14;

// MICC's own thumbnails pass as they are, but a features file from another program may hold any size.
Image storable(const Image& thumbnail) { return unlessBlank(shrink(thumbnail, 2 * kThumbnailArea)); }

}  // namespace

size_t FrameCoder::add(const FrameFeatures& frame, bool blank) {
  VideoEntry& entry = video_.entry;
  // Features that come without a thumbnail are taken on trust.
  if (frame.features.keypoints.empty() || (!frame.thumbnail.pixels.empty() && blank)) return 0;

  std::vector<size_t> kept(frame.features.keypoints.size());
  if (options_.keep_still_features) {
    for (size_t number = 0; number < kept.size(); ++number) kept[number] = number;
  } else {
    kept = still_filter_.keep(frame);
  }
  if (kept.empty()) return 0;

  std::vector<Posting>& postings = waiting_postings_.emplace_back();
  postings.reserve(kept.size() * options_.words_per_feature);
  for (const size_t number : kept) {
    const Posting posting{.keyframe = static_cast<uint32_t>(entry.keyframe_times.size()),
                          .place = Place(frame.features.keypoints[number], frame.width, frame.height)};
    postings.insert(postings.end(), options_.words_per_feature, posting);
    const uint8_t* descriptor = &frame.features.descriptors[number * kSiftDimension];
    waiting_.insert(waiting_.end(), descriptor, descriptor + kSiftDimension);
  }
  entry.keyframe_times.push_back(frame.time);
  if (waiting_.size() >= kDescriptorsPerBatch * kSiftDimension) quantiseWaiting();
  return kept.size();
}

void FrameCoder::quantiseWaiting() {
  if (waiting_.empty()) return;
  const std::vector<Code> codes = quantiser_.quantise({waiting_, kSiftDimension}, options_.words_per_feature);
  auto code = codes.begin();
  for (std::vector<Posting>& postings : std::exchange(waiting_postings_, {})) {
    for (Posting& posting : postings) {
      posting.word = code->word;
      posting.signature = code->signature;
      ++code;
    }
    video_.postings.append(postings);
  }
  waiting_.clear();
}

CodedVideo FrameCoder::finish(std::string path, const VideoFacts& facts) {
  quantiseWaiting();
  video_.entry.path = std::move(path);
  video_.entry.facts = facts;
  return std::exchange(video_, CodedVideo());
}

void VideoCoder::fillUntil(double time) {
  held_.fillUntil(time,
                  [&](double when, const Image& picture) { thumbnails_.addKeyframe(when, picture, 0); });
}

void VideoCoder::add(const FrameFeatures& frame) {
  fillUntil(frame.glimpses.empty() ? frame.time : frame.glimpses.front().time);
  for (const Glimpse& glimpse : frame.glimpses)
    thumbnails_.addGlimpse(glimpse.time, storable(glimpse.picture));
  Image thumbnail = storable(frame.thumbnail);
  held_.show(frame.time, thumbnail);
  const size_t postings = frames_.add(frame, thumbnail.pixels.empty());
  thumbnails_.addKeyframe(frame.time, std::move(thumbnail), postings);
}

CodedVideo VideoCoder::finish(std::string path, const VideoFacts& facts) {
  fillUntil(facts.duration);
  CodedVideo video = frames_.finish(std::move(path), facts);
  thumbnails_.finish(video);
  return video;
}

}  // namespace micc
