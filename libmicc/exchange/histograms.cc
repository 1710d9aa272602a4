#include "libmicc/exchange/histograms.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "libmicc/features/feature_stream.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/io/text.h"
#include "libmicc/vocabulary/batches.h"
#include "libmicc/vocabulary/projector.h"

namespace micc {
namespace {

using WordCounts = std::map<uint32_t, uint64_t>;

// One of a video's frames or, without one, its end.
struct BagPart {
  std::string path;
  std::optional<FrameFeatures> frame;
  std::vector<Neighbour> words = {};
};

// ARFF escapes with backslashes as TSV does, and quotes too.
std::string arffString(std::string_view bytes) {
  std::string text = "'";
  for (const char byte : tsvField(bytes)) text.append(byte == '\'' ? "\\" : "") += byte;
  return text + '\'';
}

class HistogramWriter {
 public:
  HistogramWriter(Output& output, const HistogramOptions& options, size_t bins)
      : output_(output), options_(options), bins_(bins) {
    if (options.format == HistogramFormat::kCsv) writeCsvHeader();
    if (options.format == HistogramFormat::kArff) writeArffHeader();
  }

  void write(const std::string& path, double time, const WordCounts& counts) {
    const size_t label = labelOf(path);
    const auto weight = weighting(counts);
    std::string line;
    const auto out = std::back_inserter(line);
    if (options_.format == HistogramFormat::kLibsvm) {
      line = std::to_string(label);
      for (const auto& [word, count] : counts) fmt::format_to(out, " {}:{}", word + 1, weight(count));
    } else {
      const auto quoted = options_.format == HistogramFormat::kCsv ? csvField : arffString;
      line = quoted(path);
      if (!options_.per_video) fmt::format_to(out, ",{:.3f}", time);
      auto next = counts.begin();
      for (size_t word = 0; word < bins_; ++word) {
        line += next != counts.end() && next->first == word ? ',' + weight(next++->second) : ",0";
      }
      if (label > 0) line += ',' + quoted(options_.classes[label - 1]);
    }
    output_.write(line + '\n');
  }

 private:
  void writeCsvHeader() {
    output_.write(options_.per_video ? "path" : "path,time");
    for (size_t word = 0; word < bins_; ++word) output_.write(fmt::format(",word_{}", word));
    output_.write(options_.classes.empty() ? "\n" : ",class\n");
  }

  void writeArffHeader() {
    output_.write("@relation visual_words\n\n@attribute path string\n");
    if (!options_.per_video) output_.write("@attribute time numeric\n");
    for (size_t word = 0; word < bins_; ++word)
      output_.write(fmt::format("@attribute word_{} numeric\n", word));
    std::string classes;
    for (const std::string& name : options_.classes)
      classes += (classes.empty() ? "" : ",") + arffString(name);
    if (!classes.empty()) output_.write("@attribute class {" + classes + "}\n");
    output_.write("\n@data\n");
  }

  // From 1, or 0 if there are no classes.
  size_t labelOf(const std::string& path) const {
    const std::vector<std::string>& classes = options_.classes;
    size_t label = 0;
    for (const std::filesystem::path& folder : std::filesystem::path(path).lexically_normal().parent_path()) {
      const auto found = std::ranges::find(classes, folder.native());
      if (found != classes.end()) label = found - classes.begin() + 1;
    }
    if (label == 0 && !classes.empty()) throw FileError(path, "is in no folder that --class names");
    return label;
  }

  std::function<std::string(uint64_t)> weighting(const WordCounts& counts) const {
    const HistogramNorm norm = options_.norm;
    double total = 0;
    for (const auto& [word, count] : counts)
      total += static_cast<double>(norm == HistogramNorm::kL2 ? count * count : count);
    if (norm == HistogramNorm::kL2) total = std::sqrt(total);
    return [norm, total](uint64_t count) {
      if (norm == HistogramNorm::kNone) return std::to_string(count);
      const double share = static_cast<double>(count) / total;
      return fmt::format("{:.6g}", norm == HistogramNorm::kRoot ? std::sqrt(share) : share);
    };
  }

  Output& output_;
  const HistogramOptions& options_;
  size_t bins_;
};

std::optional<BagPart> nextBagPart(FeatureReader& reader, std::optional<std::string>& path,
                                   const FeatureSettings& wanted) {
  if (!path) path = reader.nextVideo();
  requireComparable(reader.name(), reader.settings(), wanted);
  if (!path) return std::nullopt;
  BagPart part{*path, reader.nextFrame()};
  if (!part.frame) path.reset();
  return part;
}

}  // namespace

void writeHistograms(const std::vector<std::string>& features, const Vocabulary& vocabulary,
                     const HistogramOptions& options, Output& output) {
  const size_t dimension = vocabulary.settings.dimension;
  const auto assigner =
      makeAssigner(vocabulary.codebook(), options.device, estimateDescriptors(features, dimension));
  const auto findWords = [&](BagPart part) {
    if (!part.frame) return part;
    std::vector<uint8_t> storage;
    const ByteRows rows = centroidRows(vocabulary, {part.frame->features.descriptors, dimension}, storage);
    part.words.resize(rows.count());
    assigner->nearest(rows, 1, part.words);
    return part;
  };

  HistogramWriter writer(output, options, vocabulary.centroid_count);
  Progress progress("keyframes", 0);
  WordCounts counts;
  const auto count = [&](const BagPart& part) {
    for (const Neighbour& word : part.words) ++counts[word.centroid];
    if (part.frame) progress.advance();
    if (options.per_video == part.frame.has_value()) return;
    writer.write(part.path, part.frame ? part.frame->time : 0, counts);
    counts.clear();
  };
  for (const std::string& input : features) {
    FeatureReader reader(input);
    std::optional<std::string> path;
    pipeline([&] { return nextBagPart(reader, path, vocabulary.settings); }, findWords, count);
  }
}

}  // namespace micc
