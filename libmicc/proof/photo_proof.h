// Whether a kept photo holds all of some others: every byte accounted for, and their pictures in it and no
// better.
#pragma once

#include <span>
#include <vector>

#include "libmicc/proof/proof.h"

namespace micc {

// One answer for each copy. Throws the FileError of a file that cannot be read.
std::vector<Comparison> comparePhotos(const ProofInput& kept, std::span<const PictureCopy> copies);

}  // namespace micc
