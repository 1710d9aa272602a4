// Decoding a video or still image into a query.
#pragma once

#include <string>

#include "libmicc/features/feature_stream.h"
#include "libmicc/search/query.h"

namespace micc {

// `settings` are those of the index. Thumbnails are taken several times a second, so that every stored
// thumbnail has one of the same instant to be compared with. Throws what readKeyframes() throws.
Query decodeQuery(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                  const CodingOptions& coding);

}  // namespace micc
