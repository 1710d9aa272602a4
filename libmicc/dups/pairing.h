// What the library's search says of two contents.
#pragma once

#include <map>
#include <vector>

#include "libmicc/library/catalogue_rows.h"

namespace micc {

// Seen from the query.
Pairing pairingOf(const Match& match);
// Seen from the other video.
Pairing reversed(Pairing pairing);

// Of two searches for one pair, in opposite directions, whether the first found more.
bool findsMore(const Pairing& first, const Pairing& second);

// Whether it plays faster or slower than the other, by more than one picture a second can get wrong.
bool changesSpeed(const SharedStretch& stretch);

// pairings[a][b] is seen from a. It is there only if pairings[b][a] is.
using Pairings = std::map<ContentId, std::map<ContentId, Pairing>>;

// Of two directions, takes the one that found more.
Pairings bothWays(const std::vector<PairingRow>& rows);

// Null if the two do not match.
const Pairing* findPairing(const Pairings& pairings, ContentId own, ContentId other);

}  // namespace micc
