#include "libmicc/search/collection.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libmicc/index/posting_reader.h"

namespace micc {

Collection::Collection(std::vector<Index> indexes) : indexes_(std::move(indexes)) {
  for (const Index& index : indexes_)
    first_keyframes_.push_back(first_keyframes_.back() + index.keyframeCount());
}

Filmstrip Collection::filmstrip(VideoId id) const {
  const Index& index = indexes_[id.index];
  const auto video = std::make_shared<const Index::Video>(index.video(id.video));
  return {{video, &video->entry},
          picturesInChunks([&index, video](size_t chunk) { return index.thumbnails(*video, chunk); })};
}

Collection::Location Collection::locate(uint64_t keyframe) const {
  const auto after = std::upper_bound(first_keyframes_.begin(), first_keyframes_.end(), keyframe);
  const auto index = static_cast<uint32_t>(after - first_keyframes_.begin() - 1);
  const auto within = static_cast<uint32_t>(keyframe - first_keyframes_[index]);
  const uint32_t video = indexes_[index].videoOf(within);
  return {{index, video}, within - indexes_[index].firstKeyframe(video)};
}

float Collection::idfSquared(size_t postings) const {
  // The 1 keeps a word that every keyframe has from counting for nothing in a library of one picture.
  const double idf =
      std::log(1 + static_cast<double>(first_keyframes_.back()) / std::max<size_t>(postings, 1));
  return static_cast<float>(idf * idf);
}

std::vector<float> Collection::keyframeNorms() const {
  std::vector<float> norms(keyframeCount());
  std::vector<uint32_t> keyframes;  // of one word's postings
  const auto addWord = [&] {
    const float weight = idfSquared(keyframes.size());
    for (auto run = keyframes.begin(); run != keyframes.end();) {
      const auto end = std::upper_bound(run, keyframes.end(), *run);
      norms[*run] += weight * static_cast<float>((end - run) * (end - run));
      run = end;
    }
    keyframes.clear();
  };
  std::vector<PostingRun> runs;
  runs.reserve(indexes_.size());
  for (size_t index = 0; index < indexes_.size(); ++index)
    runs.push_back(allPostings(indexes_[index], firstKeyframe(index)));
  uint32_t word = 0;
  mergeRuns(runs, [&](const Posting& posting) {
    if (std::exchange(word, posting.word) != posting.word) addWord();
    keyframes.push_back(posting.keyframe);
  });
  addWord();
  for (float& norm : norms) norm = std::sqrt(norm);
  return norms;
}

}  // namespace micc
