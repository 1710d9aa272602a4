#include "libmicc/index/index_builder.h"

namespace micc {

IndexBuilder::IndexBuilder(Output& output, const IndexSettings& settings, size_t memory)
    // A second of sound has half as many postings as a keyframe.
    : writer_(output, settings), postings_(memory / 3 * 2), sound_postings_(memory / 3) {}

uint32_t IndexBuilder::add(const CodedVideo& video) {
  const uint32_t first_keyframe = writer_.addVideo(video.entry, video.thumbnail_chunks);
  for (size_t keyframe = 0; keyframe < video.postings.keyframes(); ++keyframe) {
    for (Posting posting : video.postings.read(keyframe, keyframe + 1)) {
      posting.keyframe += first_keyframe;
      postings_.add(posting);
    }
  }
  if (video.entry.sound.examined) sounds_.add(videos_, video.entry.sound, video.sound.chunks);
  return videos_++;
}

void IndexBuilder::finish() {
  for (uint32_t video = 0; video < videos_; ++video) {
    if (sounds_.has(video)) sounds_.write(video, video, writer_, sound_postings_);
  }
  writer_.finish(postings_.finish(), sound_postings_.finish());
}

}  // namespace micc
