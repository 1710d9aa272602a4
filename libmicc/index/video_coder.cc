#include "libmicc/index/video_coder.h"

#include <array>
#include <utility>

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
  const auto addFeature = [&](const Keypoint& point, const uint8_t* descriptor) {
    const Posting posting{.keyframe = static_cast<uint32_t>(entry.keyframe_times.size()),
                          .place = Place(point, frame.width, frame.height)};
    postings.insert(postings.end(), options_.words_per_feature, posting);
    waiting_.insert(waiting_.end(), descriptor, descriptor + kSiftDimension);
  };
  const size_t each = options_.features_per_negative;
  const size_t negatives = each == 0 ? 0 : frame.features.keypoints.size() / each;
  postings.reserve((kept.size() + negatives) * options_.words_per_feature);
  for (const size_t number : kept) {
    const Keypoint& point = frame.features.keypoints[number];
    const uint8_t* descriptor = &frame.features.descriptors[number * kSiftDimension];
    addFeature(point, descriptor);
    if (number >= negatives) continue;
    std::array<uint8_t, kSiftDimension> negated;
    for (int index = 0; index < kSiftDimension; ++index) negated[index] = descriptor[negatedIndex(index)];
    addFeature({point.x, point.y, -point.a11, -point.a12, -point.a21, -point.a22}, negated.data());
  }
  entry.keyframe_times.push_back(frame.time);
  const size_t features = postings.size() / options_.words_per_feature;
  if (waiting_.size() >= kDescriptorsPerBatch * kSiftDimension) quantiseWaiting();
  return features;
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
