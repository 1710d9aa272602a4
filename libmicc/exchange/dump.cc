#include "libmicc/exchange/dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "libmicc/exchange/json_object.h"
#include "libmicc/features/feature_stream.h"
#include "libmicc/index/layout.h"
#include "libmicc/index/posting.h"
#include "libmicc/sound/fingerprint_stream.h"
#include "libmicc/video/keyframe_stream.h"
#include "libmicc/vocabulary/sums_file.h"
#include "libmicc/vocabulary/vocabulary_proto.h"
#include "proto/export.pb.h"
#include "proto/index.pb.h"

namespace micc {
namespace {

using NamedCells = std::vector<std::pair<std::string, Cell>>;

// Most JSON readers would round a 64-bit number.
std::string hex64(uint64_t value) { return fmt::format("{:016x}", value); }
Cell wholeCell(uint64_t value) { return static_cast<int64_t>(value); }

JsonObject recordOf(std::string_view kind) {
  return std::move(JsonObject().raw("record", fmt::format("\"{}\"", kind)));
}

JsonObject& withPicture(JsonObject&& object, const Image& image) {
  return object.number("width", image.width).number("height", image.height).array("pixels", image.pixels);
}

std::string glimpsesJson(const std::vector<Glimpse>& glimpses) {
  std::string list;
  for (const Glimpse& glimpse : glimpses) {
    list += list.empty() ? "" : ",";
    list += withPicture(std::move(JsonObject().number("time", glimpse.time)), glimpse.picture).json();
  }
  return '[' + list + ']';
}

std::string factsJson(const VideoFacts& facts) {
  return JsonObject()
      .number("duration", facts.duration)
      .number("declared_duration", facts.declared_duration)
      .number("width", facts.width)
      .number("height", facts.height)
      .number("frame_rate", facts.frame_rate)
      .text("codec", facts.codec)
      .number("bit_rate", facts.bit_rate)
      .number("audio_tracks", facts.audio_tracks)
      .number("subtitle_tracks", facts.subtitle_tracks)
      .flag("still", facts.still)
      .text("damage", facts.damage)
      .json();
}

std::string passagesJson(const SoundOutline& outline) {
  std::string list;
  for (const SoundPassage& passage : outline.passages) {
    list += list.empty() ? "" : ",";
    list += JsonObject()
                .number("track", passage.track)
                .number("start", passage.start)
                .number("duration", passage.duration)
                .number("slices", passage.slices())
                .json();
  }
  return '[' + list + ']';
}

template <typename Number>
Number packedNumber(const std::string& bytes, size_t index, size_t width) {
  Number number = 0;
  std::memcpy(&number, &bytes[index * width], width);
  return number;
}

// Goes through the stream that `source` is at. It writes JSON lines if there is an output for them.
class StreamDump {
 public:
  StreamDump(RecordReader& source, Output* lines) : source_(source), lines_(lines) {}

  // Returns the stream's settings and totals.
  NamedCells run() {
    const proto::Header& header = source_.header();
    cells_ = {{"kind", std::string(kindName(header.kind()))}, {"version", wholeCell(header.version())}};
    if (header.vocabulary() != 0) cells_.emplace_back("vocabulary", hex64(header.vocabulary()));
    static const std::map<proto::Kind, void (StreamDump::*)()> readers = {
        {proto::KIND_KEYFRAMES, &StreamDump::keyframes},
        {proto::KIND_FEATURES, &StreamDump::features},
        {proto::KIND_VOCABULARY, &StreamDump::vocabulary},
        {proto::KIND_SUMS, &StreamDump::sums},
        {proto::KIND_EMBEDDING, &StreamDump::embedding},
        {proto::KIND_INDEX, &StreamDump::index},
        {proto::KIND_EXPORT, &StreamDump::exported},
        {proto::KIND_FINGERPRINTS, &StreamDump::fingerprints}};
    if (!readers.contains(header.kind())) source_.fail("an unknown kind of file, which needs a newer MICC");
    (this->*readers.at(header.kind()))();
    return std::move(cells_);
  }

 private:
  void note(const char* name, uint64_t value) { cells_.emplace_back(name, wholeCell(value)); }
  void note(const char* name, std::string_view value) { cells_.emplace_back(name, std::string(value)); }

  // With as many places as it takes to read the same number back.
  void noteReal(const char* name, double value) {
    Decimal exact{value, 0};
    while (std::strtod(fmt::format("{:.{}f}", value, exact.places).c_str(), nullptr) != value) ++exact.places;
    cells_.emplace_back(name, exact);
  }

  void note(const KeyframeOptions& options) {
    noteReal("interval", options.interval);
    note("area", options.area);
  }

  void note(const FeatureSettings& settings) {
    note(settings.keyframes);
    note("detector", nameOf(settings.features.detector));
    note("descriptor", nameOf(settings.features.descriptor));
    note("max_features", settings.features.max_features);
    note("dimension", settings.dimension);
    noteReal("origin", settings.scale.origin);
    noteReal("step", settings.scale.step);
  }

  void note(const VocabularyOutline& outline) {
    note(outline.settings);
    note("structure", outline.structure == Structure::kHalves ? "halves" : "flat");
    note("centroids", outline.centroid_count);
    note("probes", outline.probes);
    note("training_descriptors", outline.training.count);
    note("training_checksum", hex64(outline.training.checksum));
    note("rounds", outline.rounds);
  }

  void note(const PartialHeader& header) {
    note(header.outline);
    note("parts", header.parts.size());
    note("descriptors", header.total().count);
    note("checksum", hex64(header.total().checksum));
  }

  void writeHeader() {
    if (lines_ == nullptr) return;
    std::vector<std::string> names = {"record", "file"};
    std::vector<Cell> values = {"header", source_.name()};
    for (const auto& [name, value] : cells_) {
      names.push_back(name);
      values.push_back(value);
    }
    TableWriter(*lines_, TableFormat::kJsonLines, names).row(values);
  }

  void write(const JsonObject& record) { lines_->write(record.json() + '\n'); }

  template <typename Reader, typename Use>
  void videos(Reader& reader, Use useFrame) {
    writeHeader();
    uint64_t videos = 0;
    uint64_t frames = 0;
    for (; const auto path = reader.nextVideo(); ++videos) {
      for (; const auto frame = reader.nextFrame(); ++frames) {
        useFrame(*frame, recordOf("frame").text("path", *path).number("time", frame->time));
      }
      if (lines_) write(recordOf("video").text("path", *path).raw("facts", factsJson(reader.facts())));
    }
    note("videos", videos);
    note("keyframes", frames);
  }

  void keyframes() {
    KeyframeReader reader(source_);
    note(reader.settings());
    videos(reader, [&](const Keyframe& frame, JsonObject& line) {
      if (lines_)
        write(withPicture(std::move(line), frame.picture).raw("glimpses", glimpsesJson(frame.glimpses)));
    });
  }

  void features() {
    FeatureReader reader(source_);
    const size_t dimension = reader.settings().dimension;
    note(reader.settings());
    uint64_t count = 0;
    videos(reader, [&](const FrameFeatures& frame, JsonObject& line) {
      count += frame.features.descriptors.size() / dimension;
      if (lines_ == nullptr) return;
      std::vector<float> keypoints;
      appendValues(asBytes(frame.features.keypoints), keypoints, source_);
      write(line.number("width", frame.width)
                .number("height", frame.height)
                .rows("keypoints", keypoints, sizeof(Keypoint) / sizeof(float))
                .rows("descriptors", frame.features.descriptors, dimension)
                .raw("thumbnail", withPicture({}, frame.thumbnail).json())
                .raw("glimpses", glimpsesJson(frame.glimpses)));
    });
    note("features", count);
  }

  void fingerprints() {
    writeHeader();
    uint64_t files = 0;
    uint64_t peaks = 0;
    for (; const std::optional<FingerprintedFile> file = readFingerprint(source_); ++files) {
      peaks += slicesOf(*file);
      if (lines_ == nullptr) continue;
      write(recordOf("sound")
                .text("path", file->path)
                .raw("facts", factsJson(file->facts))
                .raw("passages", passagesJson(file->sound.outline))
                .text("damage", file->sound.outline.damage));
    }
    note("files", files);
    note("peaks", peaks);
  }

  // Returns the number of peaks.
  size_t slicesOf(const FingerprintedFile& file) {
    size_t count = 0;
    for (size_t chunk = 0; const SoundPassage& passage : file.sound.outline.passages) {
      for (size_t slice = 0; slice < passage.slices();) {
        const std::vector<SlicePeaks> slices = decodePeaks(file.sound.records.chunks.at(chunk++)).value();
        for (const SlicePeaks& peaks : slices) {
          const double time = passage.timeOf(static_cast<double>(slice++ * kSliceFrames));
          count += peaks.size();
          if (lines_ == nullptr || peaks.empty()) continue;
          std::vector<int> cells;
          for (const SoundPeak peak : peaks) cells.insert(cells.end(), {peak.frame, peak.bin});
          write(recordOf("slice")
                    .text("path", file.path)
                    .number("track", passage.track)
                    .number("time", time)
                    .rows("peaks", cells, 2));
        }
      }
    }
    return count;
  }

  void centroids(const Vocabulary& vocabulary) {
    checkArrays(vocabulary, source_);
    note("cells", vocabulary.cell_sizes.size());
    note("medians", vocabulary.medians.size());
    if (lines_ == nullptr) return;
    const size_t dimension = vocabulary.rowDimension();
    const size_t medians = vocabulary.medians.size() / vocabulary.centroid_count;
    for (size_t c = 0; c < vocabulary.centroid_count; ++c) {
      write(recordOf("centroid")
                .number("centroid", c)
                .array("values", std::span(vocabulary.centroids).subspan(c * dimension, dimension))
                .array("medians", std::span(vocabulary.medians).subspan(c * medians, medians)));
    }
    for (size_t cell = 0; cell < vocabulary.cell_sizes.size(); ++cell) {
      write(recordOf("cell")
                .number("cell", cell)
                .number("size", vocabulary.cell_sizes[cell])
                .array("centre", std::span(vocabulary.cell_centres).subspan(cell * dimension, dimension)));
    }
  }

  void vocabulary() {
    Vocabulary read{checkedOutline(source_.settings<proto::VocabularySettings>(), source_)};
    note(read);
    note("objective", read.objective);
    writeHeader();
    for (proto::VocabularyBlock block; source_.next(block);) appendBlock(block, read, source_);
    centroids(read);
  }

  void sums() {
    const PartialHeader header = readPartialHeader(source_);
    note(header);
    note("objective", header.objective);
    writeHeader();
    CentroidSums read;
    addSums(source_, header, read);
    note("empty_centroids", std::ranges::count(read.counts, 0));
    const size_t dimension = header.outline.rowDimension();
    for (size_t c = 0; lines_ && c < read.counts.size(); ++c) {
      if (read.counts[c] == 0) continue;
      write(recordOf("sum")
                .number("centroid", c)
                .number("count", read.counts[c])
                .array("values", std::span(read.sums).subspan(c * dimension, dimension)));
    }
  }

  void embedding() {
    const PartialHeader header = readPartialHeader(source_);
    note(header);
    writeHeader();
    Vocabulary read{header.outline};
    uint64_t sampled = 0;
    for (proto::EmbeddingBlock block; source_.next(block);) {
      appendBlock(block.vocabulary(), read, source_);
      for (const proto::Sample& message : block.samples()) sampled += sample(message, read);
    }
    centroids(read);
    note("samples", sampled);
  }

  void exported() {
    writeHeader();
    uint64_t videos = 0;
    for (proto::ExportRecord record; source_.next(record);) {
      if (!record.has_video()) continue;
      for (const std::string& label : record.video().labels()) {
        if (lines_) write(recordOf("label").number("video", videos).text("label", label));
      }
      ++videos;
    }
    note("videos", videos);
  }

  size_t sample(const proto::Sample& message, const VocabularyOutline& outline) {
    std::vector<uint64_t> hashes;
    std::vector<int16_t> projections;
    appendValues(message.hashes(), hashes, source_);
    appendValues(message.projections(), projections, source_);
    const size_t width = outline.mediansPerCentroid();
    if (message.centroid() >= outline.centroid_count || projections.size() != hashes.size() * width) {
      source_.fail("corrupt: an impossible sample");
    }
    for (size_t i = 0; lines_ && i < hashes.size(); ++i) {
      write(recordOf("sample")
                .number("centroid", message.centroid())
                .text("hash", hex64(hashes[i]))
                .array("projections", std::span(projections).subspan(i * width, width)));
    }
    return hashes.size();
  }

  // From start to end, not through the directory as Index does, so that it streams and misses no byte.
  void index() {
    const auto settings = FeatureFormat::settingsOf(source_);
    if (!settings) source_.fail("corrupt: impossible settings");
    note(*settings);
    writeHeader();
    uint64_t videos = 0;
    uint64_t keyframes = 0;
    uint64_t thumbnails = 0;
    uint64_t postings = 0;
    uint64_t slices = 0;
    uint64_t landmarks = 0;
    bool complete = false;
    for (proto::IndexRecord record; source_.next(record);) {
      if (record.has_video()) {
        if (lines_) indexedVideo(record.video(), videos, keyframes);
        ++videos;
        keyframes += record.video().keyframe_steps_size();
        thumbnails += record.video().thumbnail_steps_size();
      }
      if (record.has_block()) postings += postingBlock(record.block(), keyframes, Medium::kPicture);
      if (record.has_sound()) slices += indexedSound(record.sound(), slices);
      if (record.has_sound_block()) landmarks += postingBlock(record.sound_block(), slices, Medium::kSound);
      complete = record.has_directory() && record.directory().postings() == postings &&
                 record.directory().sound_postings() == landmarks &&
                 static_cast<uint64_t>(record.directory().video_offsets_size()) == videos;
    }
    if (!complete) source_.fail("corrupt: the directory does not fit the records");
    note("videos", videos);
    note("keyframes", keyframes);
    note("thumbnails", thumbnails);
    note("postings", postings);
    note("slices", slices);
    note("landmarks", landmarks);
  }

  // Returns the number of its slices.
  size_t indexedSound(const proto::Sound& sound, uint64_t first_slice) {
    const std::optional<SoundOutline> outline = fromProto(sound.outline());
    if (!outline) source_.fail("corrupt: an impossible outline of sound");
    if (lines_) {
      write(recordOf("sound")
                .number("video", sound.video())
                .number("first_slice", first_slice)
                .raw("passages", passagesJson(*outline))
                .text("damage", outline->damage));
    }
    return outline->slices();
  }

  void indexedVideo(const proto::Video& video, uint64_t number, uint64_t first_keyframe) {
    write(recordOf("video")
              .number("video", number)
              .text("path", video.path())
              .raw("facts", factsJson(fromProto(video.facts())))
              .number("first_keyframe", first_keyframe)
              .array("keyframe_times", timesFromSteps(video.keyframe_steps()))
              .array("thumbnail_times", timesFromSteps(video.thumbnail_steps()))
              .array("blank", video.blank()));
  }

  size_t postingBlock(const proto::PostingBlock& block, uint64_t keyframes, Medium medium) {
    const size_t count = block.keys().size() / kKeyBytes;
    if (keyframes > kMaxKeyframes || block.signatures().size() != count * signatureBytes(medium) ||
        block.places().size() != count * placeBytes(medium)) {
      source_.fail("corrupt: a block of postings is malformed");
    }
    const int bits = keyframeBits(keyframes);
    for (size_t i = 0; lines_ && i < count; ++i) {
      const auto key = packedNumber<uint32_t>(block.keys(), i, kKeyBytes);
      const Place place(packedNumber<uint32_t>(block.places(), i, placeBytes(medium)));
      if (medium == Medium::kSound) {
        write(recordOf("landmark")
                  .number("word", block.first_word() + (key >> bits))
                  .number("slice", key & ((1U << bits) - 1))
                  .number("frame", place.bits()));
        continue;
      }
      lines_->write(fmt::format(
          R"({{"record":"posting","word":{},"keyframe":{},"signature":"{:016x}","x":{},"y":{},"angle":{},"scale":{}}})"
          "\n",
          block.first_word() + (key >> bits), key & ((1U << bits) - 1),
          packedNumber<uint64_t>(block.signatures(), i, sizeof(uint64_t)), place.x(), place.y(),
          place.angle(), place.scale()));
    }
    return count;
  }

  RecordReader& source_;
  Output* lines_;
  NamedCells cells_;
};

}  // namespace

void dumpRecords(const std::vector<std::string>& paths, Output& output) {
  forEachStream(paths, [&](RecordReader& source) { StreamDump(source, &output).run(); });
}

void dumpSummary(const std::vector<std::string>& paths, TableFormat format, Output& output) {
  TableWriter table(output, format, {"file", "stream", "name", "value"});
  int64_t stream = 0;
  forEachStream(paths, [&](RecordReader& source) {
    ++stream;
    for (const auto& [name, value] : StreamDump(source, nullptr).run())
      table.row({source.name(), stream, name, value});
  });
  table.finish();
}

}  // namespace micc
