#include "libmicc/library/requested_settings.h"

#include <fmt/core.h>

#include "libmicc/vocabulary/quantiser.h"

namespace micc {
namespace {

std::vector<std::string> asOptions(const FeatureSettings& settings) {
  return {fmt::format("--interval {}", settings.keyframes.interval),
          fmt::format("--area {}", settings.keyframes.area),
          fmt::format("--detector {}", nameOf(settings.features.detector)),
          fmt::format("--descriptor {}", nameOf(settings.features.descriptor)),
          fmt::format("--max-features {}", settings.features.max_features)};
}

}  // namespace

LibraryBasis basisFor(const RequestedSettings& requested) {
  LibraryBasis basis{
      requested.vocabulary.empty() ? builtInVocabulary() : readVocabulary(requested.vocabulary), {}};
  basis.settings.features.detector = basis.vocabulary.settings.features.detector;
  basis.settings.features.descriptor = basis.vocabulary.settings.features.descriptor;
  requested.choose(basis.settings);
  requireComparable(basis.vocabulary.name, basis.vocabulary.settings, basis.settings);
  // A library keeps its vocabulary for good, so an unfinished one must be refused now.
  const Quantiser trial(basis.vocabulary, {.device = Device::kCpu}, 0);
  return basis;
}

void requireSettings(const LibraryWriter& library, const RequestedSettings& requested) {
  const auto refuse = [&](const std::string& difference) {
    throw FileError(library.folder().path,
                    "the library was made with " + difference + "; that needs a new library");
  };
  const IndexSettings& stored = library.settings();
  if (!requested.vocabulary.empty() && readVocabulary(requested.vocabulary).identity() != stored.vocabulary) {
    refuse("another --vocabulary than " + requested.vocabulary);
  }
  FeatureSettings wanted = stored.features;
  requested.choose(wanted);
  if (stored.features.sound && !wanted.sound) refuse("sound, not --no-sound");
  const std::vector<std::string> have = asOptions(stored.features);
  const std::vector<std::string> want = asOptions(wanted);
  for (size_t number = 0; number < have.size(); ++number) {
    if (have[number] != want[number]) refuse(have[number] + ", not " + want[number]);
  }
}

}  // namespace micc
