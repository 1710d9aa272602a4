// The dense check of sound: laying the peaks of a reference on the relief of the query, and following them
// for as long as they stand high.
#pragma once

#include <optional>
#include <span>

#include "libmicc/search/sound_votes.h"
#include "libmicc/search/verdict.h"

namespace micc {

// Fits the speed and the pitch, and follows the seed both ways, beyond its slot if need be. It starts from a
// part of the slot that the `known` copies do not account for. nullopt if a first look shows nothing
// beyond chance.
std::optional<Hearing> traceSound(const Soundtrack& query, const SoundSlot& slot, const Soundtrack& reference,
                                  const SoundSeed& seed, std::span<const Verdict> known);

}  // namespace micc
