// The tags and chapters in the boxes of an MP4 file.
#pragma once

#include "libmicc/proof/structure.h"

namespace micc {

std::vector<PartRule> mp4TagRules(PartTree& tree, StructureWalk& walk);

}  // namespace micc
