#include "libmicc/vocabulary/partials.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "libmicc/io/error.h"
#include "libmicc/vocabulary/vocabulary_proto.h"

namespace micc {
namespace {

std::string describe(const VocabularyOutline& outline) {
  return fmt::format("round {}, {} search", outline.rounds, outline.probes ? "approximate" : "exact");
}

// Adds up the headers of partials, and refuses any that is stale, doubled or missing.
class HeaderMerger {
 public:
  explicit HeaderMerger(const ReduceOptions& options) : options_(options), origin_(options.vocabulary) {}

  void add(const PartialHeader& header, const std::string& name) {
    if (last_name_.empty()) start(header, name);
    last_name_ = name;
    if (header.identity != merged_.identity || header.outline != merged_.outline) {
      throw FileError(name, fmt::format("stale: made with another vocabulary ({}) than {} ({})",
                                        describe(header.outline), origin_, describe(merged_.outline)));
    }
    merged_.objective += header.objective;
    for (const Tally& part : header.parts) {
      merged_.parts.push_back(part);
      const auto [earlier, is_new] = holders_.emplace(part, name);
      if (!is_new && part.count > 0) doubled_ = {name, earlier->second};
    }
  }

  PartialHeader close() {
    if (last_name_.empty()) throw UsageError("no partials were named");
    std::ranges::sort(merged_.parts);
    // Equal parts are in order if the training data itself held the same descriptors twice.
    if (options_.combine || merged_.total() == merged_.outline.training) return merged_;
    if (!doubled_.first.empty()) {
      throw FileError(doubled_.first, "doubled: covers the same descriptors as " + doubled_.second);
    }
    if (options_.other_data) return merged_;
    const uint64_t found = merged_.total().count;
    const uint64_t wanted = merged_.outline.training.count;
    const char* cause = found < wanted   ? "a partial is missing"
                        : found > wanted ? "a partial is doubled or does not belong"
                                         : "the descriptors are not the same";
    throw FileError(last_name_, fmt::format("{}: the partials up to here cover {} descriptors, and training "
                                            "began with {}; --other-data accepts that",
                                            cause, found, wanted));
  }

 private:
  void start(const PartialHeader& header, const std::string& name) {
    if (origin_.empty()) {
      origin_ = name;
      merged_ = {header.outline, header.identity, {}};
    } else {
      const Vocabulary wanted = readForTraining(origin_, header.outline.probes == 0);
      merged_ = {wanted, wanted.identity(), {}};
    }
  }

  const ReduceOptions& options_;
  std::string origin_;  // the file that says which vocabulary is right
  std::string last_name_;
  PartialHeader merged_;
  std::map<Tally, std::string> holders_;
  std::pair<std::string, std::string> doubled_;
};

}  // namespace

Tally PartialHeader::total() const {
  Tally sum;
  for (const Tally& part : parts) sum += part;
  return sum;
}

PartialHeader readPartialHeader(const RecordReader& source) {
  const auto message = source.settings<proto::PartialSettings>();
  PartialHeader header{
      checkedOutline(message.vocabulary(), source), source.header().vocabulary(), {}, message.objective()};
  for (const proto::Tally& part : message.parts()) header.parts.push_back(fromProto(part));
  return header;
}

Vocabulary readForTraining(const std::string& path, bool exact) {
  Vocabulary vocabulary = readVocabulary(path);
  vocabulary.medians.clear();
  if (exact) vocabulary.makeSearchExact();
  return vocabulary;
}

RecordWriter beginPartial(Output& output, proto::Kind kind, const PartialHeader& header) {
  proto::PartialSettings message;
  *message.mutable_vocabulary() = toProto(header.outline);
  for (const Tally& part : header.parts) *message.add_parts() = toProto(part);
  message.set_objective(header.objective);
  return {output, kind, message, header.identity};
}

PartialHeader readPartials(const std::vector<std::string>& paths, proto::Kind kind,
                           const ReduceOptions& options,
                           const std::function<void(RecordReader&, const PartialHeader&)>& read_body) {
  HeaderMerger merger(options);
  for (const std::string& path : paths) {
    RecordReader source(path, kind);
    do {
      const PartialHeader header = readPartialHeader(source);
      merger.add(header, source.name());
      read_body(source, header);
    } while (source.nextStream());
  }
  return merger.close();
}

}  // namespace micc
