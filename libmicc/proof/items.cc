#include "libmicc/proof/items.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace micc {
namespace {

// Together about 4 MB. A film with subtitles in thirty languages fits.
constexpr size_t kMostTimedItems = 1 << 16;
constexpr size_t kMostUntimedItems = 1 << 12;
constexpr size_t kMostPhrases = 64;
// The offset between two files is right to 0.1 s, and recoding moves a cue by up to a frame.
constexpr double kItemSlackSeconds = 0.25;

}  // namespace

size_t Items::numberOf(std::string_view phrase) {
  const size_t number = std::ranges::find(phrases_, phrase) - phrases_.begin();
  if (number < phrases_.size()) return number;
  if (number >= kMostPhrases && phrase != kExtraData) return numberOf(kExtraData);
  phrases_.emplace_back(phrase);
  return number;
}

void Items::addHash(std::string_view phrase, uint64_t hash, double time) {
  const bool timed = std::isfinite(time);
  if (!timed && untimed_.contains(hash)) return;
  const size_t number = numberOf(phrase);
  if (timed ? timed_.size() == kMostTimedItems : untimed_.size() == kMostUntimedItems) {
    overflow_[number] = extendHash(overflow_[number], hash);
  } else if (timed) {
    timed_.try_emplace({hash, time}, number);
  } else {
    untimed_.emplace(hash, number);
  }
}

Surplus Items::beyond(const Items& kept, double offset) const {
  std::set<size_t> lacked;
  for (const auto& [hash, number] : untimed_) {
    if (!kept.untimed_.contains(hash)) lacked.insert(number);
  }
  for (const auto& [item, number] : timed_) {
    const auto [hash, time] = item;
    // An excerpt may begin within a chapter or a cue.
    const double earliest = time < kItemSlackSeconds ? kUntimed : time + offset - kItemSlackSeconds;
    const auto found = kept.timed_.lower_bound({hash, earliest});
    if (found == kept.timed_.end() || found->first > std::pair(hash, time + offset + kItemSlackSeconds))
      lacked.insert(number);
  }
  for (const auto& own : overflow_) {
    if (std::ranges::none_of(kept.overflow_, [&](const auto& other) { return other.second == own.second; }))
      lacked.insert(own.first);
  }
  Surplus surplus;
  for (const size_t number : lacked) surplus.push_back(phrases_[number]);
  compareTags(kept, surplus);
  return surplus;
}

bool matchesAny(const std::string& text, std::span<const char* const> patterns) {
  return text.find('\0') == std::string::npos && std::ranges::any_of(patterns, [&](const char* pattern) {
           return fnmatch(pattern, text.c_str(), FNM_CASEFOLD) == 0;
         });
}

}  // namespace micc
