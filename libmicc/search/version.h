// The version of the search that stored results carry.
#pragma once

namespace micc {

// Raise it with any change to what a search for a stored video finds: micc-dups then compares each library's
// videos again.
constexpr int kSearchVersion = 4;

}  // namespace micc
