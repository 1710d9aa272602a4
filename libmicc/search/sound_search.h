// Finding the same sound. The steps are those of a search by pictures:
//
//   sound_votes.h       postings -> SoundSeed   which references share landmarks with a slot, and at what
//   offsets sound_trace.h       SoundSeed -> Hearing    what the peaks show about one offset verdict.h,
//   rows.h   Hearing -> Verdict -> Match
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "libmicc/search/rows.h"
#include "libmicc/search/soundtrack.h"

namespace micc {

// Is shown each seed that is followed.
using HearingObserver = std::function<void(const Hearing&)>;

// A match for each reference that scores at least `least_score`, best first.
std::vector<Match> searchSound(const Collection& collection, const VideoEntry& query, const Soundtrack& sound,
                               const ReferenceFilter& wanted, double least_score,
                               const HearingObserver& observer = {});

// The clean copies of a stored file, from its peaks alone. Where a moment of it has more than `most_copies`,
// those that share the most landmarks are given.
std::vector<Match> searchStoredSound(const Collection& collection, VideoId id, const ReferenceFilter& wanted,
                                     size_t most_copies);

// Adds what the sound says to those of a seed's attempts that compared pictures, unless the pictures alone
// rule a copy out. `moment` is the seed's time in the query.
// Returns whether it had to ask the rest of the collection.
bool addSoundSigns(std::span<Evidence> attempts, const Soundtrack& query, const Collection& collection,
                   VideoId id, double moment, const SearchOptions& options);

}  // namespace micc
