#include "libmicc/sound/fingerprint_stream.h"

#include <algorithm>
#include <cmath>

#include "libmicc/video/video_proto.h"

namespace micc {

proto::SoundOutline toProto(const SoundOutline& outline) {
  proto::SoundOutline message;
  for (const SoundPassage& passage : outline.passages) {
    proto::SoundPassage& part = *message.add_passages();
    part.set_track(passage.track);
    part.set_start(passage.start);
    part.set_duration(passage.duration);
    part.set_slices(passage.slices());
    std::vector<uint8_t> bits((passage.slices() + 7) / 8);
    for (size_t slice = 0; slice < passage.slices(); ++slice)
      bits[slice / 8] |= passage.heard[slice] << slice % 8;
    part.mutable_heard()->assign(asBytes(bits));
  }
  message.set_damage(outline.damage);
  return message;
}

std::optional<SoundOutline> fromProto(const proto::SoundOutline& message) {
  // A passage may start just within the limit.
  constexpr double kLatest = 2 * kMaxHours * 3600.0;
  SoundOutline outline{.examined = true, .damage = message.damage()};
  for (const proto::SoundPassage& part : message.passages()) {
    const std::string& bits = part.heard();
    if (!(std::abs(part.start()) <= kLatest && part.duration() > 0 && part.duration() <= kLatest) ||
        part.slices() == 0 || bits.size() != (size_t{part.slices()} + 7) / 8) {
      return std::nullopt;
    }
    std::vector<bool> heard(part.slices(), true);
    for (size_t byte = 0; byte < bits.size(); ++byte) {
      for (size_t slice = 8 * byte; bits[byte] != '\xff' && slice < std::min(heard.size(), 8 * byte + 8);
           ++slice)
        heard[slice] = bits[byte] >> slice % 8 & 1;
    }
    outline.passages.push_back(
        {static_cast<int>(part.track()), part.start(), part.duration(), std::move(heard)});
  }
  if (outline.slices() > kMostFileSlices) return std::nullopt;
  return outline;
}

void writeFingerprint(const FingerprintedFile& file, const std::function<void(const Message&)>& write) {
  proto::FingerprintRecord record;
  record.set_path(file.path);
  write(record);
  const Spool& chunks = file.sound.records.chunks;
  for (size_t number = 0; number < chunks.size(); ++number) {
    record.set_chunk(chunks.at(number));
    write(record);
  }
  *record.mutable_end()->mutable_facts() = toProto(file.facts);
  *record.mutable_end()->mutable_outline() = toProto(file.sound.outline);
  write(record);
}

std::optional<FingerprintedFile> readFingerprint(RecordReader& records) {
  proto::FingerprintRecord record;
  if (!records.next(record)) return std::nullopt;
  if (!record.has_path()) records.fail("corrupt: a record belongs to no file");
  FingerprintedFile file{record.path()};
  std::vector<size_t> found;  // slices in each chunk
  while (records.next(record) && record.has_chunk()) {
    const std::optional<std::vector<SlicePeaks>> slices = decodePeaks(record.chunk());
    if (!slices) records.fail("corrupt: a chunk of peaks is malformed");
    found.push_back(slices->size());
    file.sound.records.chunks.append(record.chunk());
  }
  if (!record.has_end()) records.fail("corrupt: a file has no end");
  file.facts = fromProto(record.end().facts());
  std::optional<SoundOutline> outline = fromProto(record.end().outline());
  if (!outline || !std::isfinite(file.facts.duration))
    records.fail("corrupt: an impossible outline of sound");
  std::vector<size_t> expected;
  for (const SoundPassage& passage : outline->passages) {
    for (size_t slice = 0; slice < passage.slices(); slice += kSlicesPerChunk)
      expected.push_back(std::min(kSlicesPerChunk, passage.slices() - slice));
  }
  if (found != expected) records.fail("corrupt: the peaks do not fit their outline");
  file.sound.outline = std::move(*outline);
  return file;
}

}  // namespace micc
