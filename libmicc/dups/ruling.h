// Whether one file may go for another. Reads no video itself, but asks a Prover.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libmicc/dups/content.h"
#include "libmicc/dups/pairing.h"
#include "libmicc/proof/proof.h"

namespace micc {

// One of a content's files.
struct ContentFile {
  const Content& content;
  const PlacedFile& placed = content.first();
};

struct FilePair {
  ContentFile own;
  ContentFile kept;
  const Pairing* pairing;  // seen from `own`; null if the two are one content
};

enum class ProofDepth { kSample, kWhole };

// What a look at the files finds, or nullopt if that is not known yet.
using Prover = std::function<std::optional<Comparison>(const FilePair&, ProofDepth)>;

// Whether the two files are there, and the search saw nothing that rules out laying one's frames on the
// other's.
bool canBeCompared(const FilePair& pair);

// As the prover's sample. Files that seem to have the same packets are compared whole, which needs no
// decoding, and so are photos and sound files.
std::optional<Comparison> quickComparison(const FilePair& pair, const Prover& prover);

struct Ruling {
  // A file that waits for the prover is kept, but does not stand in for others.
  enum class Fate { kKept, kRedundant, kWaiting };

  Fate fate = Fate::kKept;
  std::string reason;
  std::optional<Comparison> comparison = {};  // if it came to that
};

// A file is kept unless it is shown to be another file than the kept one, its place means nothing, and the
// prover accounts for all its bytes, pictures and sound.
Ruling ruleOn(const FilePair& pair, bool excerpts, const Prover& prover);

// Whether the picture that two videos share has another shape in each.
bool isSqueezed(const VideoFacts& own, const VideoFacts& other, const SharedStretch& stretch);

}  // namespace micc
