#include "libmicc/index/held_sounds.h"

#include "libmicc/sound/landmarks.h"

namespace micc {

void HeldSounds::add(uint32_t video, const SoundOutline& outline, const Spool& chunks) {
  held_.insert_or_assign(video, Held{outline, chunks_.size()});
  for (size_t number = 0; number < chunks.size(); ++number) chunks_.append(chunks.at(number));
  slices_ += outline.slices();
}

void HeldSounds::write(uint32_t video, uint32_t number, IndexWriter& writer, PostingSorter& postings) const {
  const Held& held = held_.at(video);
  const auto chunkAt = [&](size_t chunk) { return chunks_.at(held.first_chunk + chunk); };
  const uint32_t first_slice = writer.addSound(number, held.outline, chunkAt);
  visitLandmarks(
      held.outline, [&](size_t chunk) { return decodePeaks(chunkAt(chunk)).value(); },
      [&](uint32_t slice, const Landmark& landmark) {
        postings.add({0, landmark.word(), first_slice + slice, Place(landmark.frame)});
      });
}

}  // namespace micc
