#include "libmicc/proof/surplus.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace micc {

void addPhrase(Surplus& surplus, std::string_view phrase) {
  if (std::ranges::find(surplus, phrase) == surplus.end()) surplus.emplace_back(phrase);
}

void addPhrases(Surplus& surplus, const Surplus& more) {
  for (const std::string& phrase : more) addPhrase(surplus, phrase);
}

std::string clockTime(double seconds) {
  const auto whole = static_cast<int64_t>(std::max(seconds, 0.0));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace micc
