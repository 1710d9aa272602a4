#include "libmicc/search/match.h"

namespace micc {

std::string editNames(const Edits& edits) {
  std::string names;
  for (const auto& [done, name] :
       {std::pair(edits.mirrored, ",mirrored"), std::pair(edits.rotated, ",rotated"),
        std::pair(edits.cropped, ",cropped"), std::pair(edits.inset, ",inset"),
        std::pair(edits.negative, ",negative"), std::pair(edits.reversed, ",reversed"),
        std::pair(edits.other_sound, ",other-sound")}) {
    if (done) names += name;
  }
  return names.empty() ? "none" : names.substr(1);
}

std::string_view basisName(Basis basis) {
  constexpr std::array<std::string_view, 3> kNames = {"picture", "sound", "both"};
  return kNames.at(static_cast<size_t>(basis));
}

std::string_view matchKindName(MatchKind kind) {
  constexpr std::array<std::string_view, 6> kNames = {"duplicate", "excerpt", "contains",
                                                      "overlap",   "similar", "unrelated"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace micc
