#include "libmicc/index/coder_worker.h"

#include <cmath>
#include <tuple>

#include "libmicc/sound/fingerprint_stream.h"
#include "libmicc/sound/fingerprinter.h"
#include "libmicc/video/read_keyframes.h"
#include "libmicc/video/video_proto.h"

namespace micc {
namespace {

Vocabulary receiveVocabulary(Channel& greeting) {
  Vocabulary vocabulary{greeting.nextValue<VocabularyOutline>(), std::string(greeting.nextBytes())};
  appendValues(greeting.nextBytes(), vocabulary.centroids);
  appendValues(greeting.nextBytes(), vocabulary.medians);
  appendValues(greeting.nextBytes(), vocabulary.cell_centres);
  appendValues(greeting.nextBytes(), vocabulary.cell_sizes);
  return vocabulary;
}

KeyframeWork codingWork(VideoCoder& coder, const FeatureOptions& options, const Heartbeat& heartbeat) {
  return [&](const Keyframe& keyframe) -> KeyframeDelivery {
    heartbeat();
    return [&, frame = describeKeyframe(keyframe, options)](std::vector<Glimpse> glimpses) mutable {
      frame.glimpses = std::move(glimpses);
      coder.add(frame);
    };
  };
}

}  // namespace

WorkerPool::Talk coderGreeting(const Vocabulary& vocabulary, const CoderSettings& settings) {
  return [&vocabulary, settings, greeted = std::make_shared<std::atomic<bool>>()](Channel& greeting) {
    CoderSettings own = settings;
    // One worker speaks for all.
    if (greeted->exchange(true)) own.device.verbose = false;
    greeting.sendValue(own);
    greeting.sendValue<VocabularyOutline>(vocabulary);
    for (const std::string_view part :
         {asBytes(vocabulary.name), asBytes(vocabulary.centroids), asBytes(vocabulary.medians),
          asBytes(vocabulary.cell_centres), asBytes(vocabulary.cell_sizes)}) {
      greeting.sendBytes(part);
    }
  };
}

Coder::Coder(Channel& greeting)
    : settings(greeting.nextValue<CoderSettings>()),
      quantiser(receiveVocabulary(greeting), settings.device, settings.expected_descriptors) {}

CodedVideo codeFile(const std::string& path, const Coder& setup, const Heartbeat& heartbeat, bool deaf) {
  const FeatureSettings& settings = setup.settings.features;
  VideoCoder coder(setup.quantiser, settings.keyframes.interval);
  const KeyframeWork describe = codingWork(coder, settings.features, heartbeat);
  Fingerprinter fingerprinter(Fingerprinter::Use::kStored);
  SoundListener* listener = settings.sound && !deaf ? &fingerprinter.listener() : nullptr;
  CodedVideo video =
      coder.finish(path, readKeyframes(path, settings.keyframes, describe, heartbeat, {}, listener));
  if (listener) std::tie(video.entry.sound, video.sound) = fingerprinter.finish(video.entry.facts).parts();
  return video;
}

std::optional<CodedVideo> sketchFile(const std::string& path, const Coder& setup,
                                     const Heartbeat& heartbeat) {
  // Any minute of a video should have a keyframe.
  constexpr double kLongestMeanGap = 60;
  const FeatureSettings& settings = setup.settings.features;
  // No gap between these keyframes means that the picture stands still.
  VideoCoder coder(setup.quantiser, INFINITY);
  try {
    CodedVideo video =
        coder.finish(path, readSparseKeyframes(path, settings.keyframes.area,
                                               codingWork(coder, settings.features, heartbeat), heartbeat));
    const VideoEntry& entry = video.entry;
    const auto keyframes = static_cast<double>(entry.keyframe_times.size());
    if (entry.facts.damage.empty() && !entry.facts.still &&
        keyframes * kLongestMeanGap > entry.facts.duration)
      return video;
  } catch (const FileError& error) {
    if (error.systemCode() != 0) throw;
  }
  return std::nullopt;
}

void writePieces(const VideoEntry& entry, const Spool& thumbnails, const KeyframePostings& postings,
                 const SoundRecords& sound, proto::VideoPiece::End end, const PieceSink& write) {
  proto::VideoPiece piece;
  for (size_t number = 0; number < thumbnails.size(); ++number) {
    piece.set_thumbnails(thumbnails.at(number));
    write(piece);
  }
  for (size_t keyframe = 0; keyframe < postings.keyframes(); ++keyframe) {
    piece.mutable_postings()->assign(asBytes(postings.read(keyframe, keyframe + 1)));
    write(piece);
  }
  for (size_t number = 0; number < sound.chunks.size(); ++number) {
    piece.set_peaks(sound.chunks.at(number));
    write(piece);
  }
  for (size_t number = 0; number < sound.reliefs.size(); ++number) {
    piece.set_relief(sound.reliefs.at(number));
    write(piece);
  }
  if (entry.sound.examined) *end.mutable_sound() = toProto(entry.sound);
  *end.mutable_facts() = toProto(entry.facts);
  end.mutable_keyframe_times()->Assign(entry.keyframe_times.begin(), entry.keyframe_times.end());
  end.mutable_thumbnail_times()->Assign(entry.thumbnail_times.begin(), entry.thumbnail_times.end());
  for (const bool blank : entry.blank) end.add_blank(blank);
  *piece.mutable_end() = std::move(end);
  write(piece);
}

std::optional<proto::VideoPiece::End> readPieces(const PieceSource& read, VideoEntry& entry,
                                                 Spool& thumbnails, KeyframePostings& postings,
                                                 SoundRecords& sound) {
  proto::VideoPiece piece;
  while (!piece.has_end()) {
    if (!read(piece)) return std::nullopt;
    if (piece.has_thumbnails()) thumbnails.append(piece.thumbnails());
    if (piece.has_peaks()) sound.chunks.append(piece.peaks());
    if (piece.has_relief()) sound.reliefs.append(piece.relief());
    std::vector<Posting> keyframe;
    appendValues(piece.postings(), keyframe);
    if (piece.has_postings()) postings.append(keyframe);
  }
  const proto::VideoPiece::End& end = piece.end();
  entry.facts = fromProto(end.facts());
  entry.keyframe_times.assign(end.keyframe_times().begin(), end.keyframe_times().end());
  entry.thumbnail_times.assign(end.thumbnail_times().begin(), end.thumbnail_times().end());
  entry.blank.assign(end.blank().begin(), end.blank().end());
  if (end.has_sound()) entry.sound = fromProto(end.sound()).value();
  return end;
}

}  // namespace micc
