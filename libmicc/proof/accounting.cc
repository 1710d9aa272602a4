#include <algorithm>
#include <optional>
#include <set>

#include "libmicc/proof/inventory.h"

namespace micc {
namespace {

using Marks = std::span<const PacketMark>;

// Matroska, FLV and MP4's edit lists round to a millisecond, each in its own direction.
constexpr int64_t kRoundingMicroseconds = 3000;
// How far an offset that was found from the pictures may be out.
constexpr int64_t kOffsetMicroseconds = 120'000;
// Containers round the shape of a pixel.
constexpr double kAspectRounding = 0.001;
// Two codings of silence share up to a handful of different packets.
constexpr size_t kLeastSharedPackets = 8;

bool isPlayed(const PacketMark& packet) { return packet.use == PacketMark::Use::kPlayed; }

// Whether `kept` begins with the played packets of `own`, each `shift` later.
bool beginsWith(Marks kept, Marks own, int64_t shift) {
  auto other = kept.begin();
  for (const PacketMark& packet : own) {
    if (!isPlayed(packet)) continue;
    other = std::find_if(other, kept.end(),
                         [](const PacketMark& each) { return each.use != PacketMark::Use::kHidden; });
    if (other == kept.end() || other->hash != packet.hash) return false;
    if (isPlayed(*other) &&
        std::abs(other->microseconds - packet.microseconds - shift) > kRoundingMicroseconds)
      return false;
    ++other;
  }
  return true;
}

// The shift between two files that show the same frames.
std::optional<int64_t> shiftOfSamePictures(const Inventory& own, const Inventory& kept) {
  const Marks ours = own.picture.packets;
  const Marks theirs = kept.picture.packets;
  const auto frames = std::ranges::count_if(ours, isPlayed);
  if (!own.picture.complete || !kept.picture.complete || frames == 0 ||
      frames != std::ranges::count_if(theirs, isPlayed) || own.framing != kept.framing ||
      own.look.values != kept.look.values ||
      std::abs(own.look.pixel_aspect / kept.look.pixel_aspect - 1) > kAspectRounding)
    return std::nullopt;
  const int64_t shift = std::ranges::find_if(theirs, isPlayed)->microseconds -
                        std::ranges::find_if(ours, isPlayed)->microseconds;
  return beginsWith(theirs, ours, shift) ? std::optional(shift) : std::nullopt;
}

bool playsAll(const TrackMarks& kept, const TrackMarks& own, int64_t shift, int64_t slack) {
  // Silence is one packet over and over, and a few dozen of them can lie within the slack.
  int tries = 256;
  const auto first = std::ranges::find_if(own.packets, isPlayed);
  if (first == own.packets.end()) return own.complete;
  for (auto start = kept.packets.begin(); start != kept.packets.end() && own.complete && tries > 0; ++start) {
    const int64_t found = start->microseconds - first->microseconds;
    if (start->hash != first->hash || std::abs(found - shift) > slack) continue;
    if (beginsWith({start, kept.packets.end()}, own.packets, found)) return true;
    --tries;
  }
  return false;
}

// Whether all that `own` hides is somewhere in these tracks.
bool hasHidden(std::span<const TrackMarks> kept, const TrackMarks& own) {
  std::set<uint64_t> wanted;
  for (const PacketMark& packet : own.packets) {
    if (packet.use == PacketMark::Use::kHidden) wanted.insert(packet.hash);
  }
  for (const TrackMarks& track : kept) {
    for (auto packet = track.packets.begin(); packet != track.packets.end() && !wanted.empty(); ++packet)
      wanted.erase(packet->hash);
  }
  return wanted.empty();
}

std::vector<uint64_t> sortedHashes(Marks packets) {
  std::vector<uint64_t> hashes;
  hashes.reserve(packets.size());
  for (const PacketMark& packet : packets) hashes.push_back(packet.hash);
  std::ranges::sort(hashes);
  return hashes;
}

// Whether `own` has most of the packets of `kept`, and others in place of the rest. Most decoders pass over
// bytes at the end of a packet, so equal pictures or sound would not show that those hold nothing more.
bool isAlteredCoding(Marks own, Marks kept) {
  const std::vector<uint64_t> theirs = sortedHashes(kept);
  const auto isShared = [&](uint64_t hash) { return std::ranges::binary_search(theirs, hash); };
  // A coder that is stopped early ends in another way.
  while (!own.empty() && own.size() < kept.size() && !isShared(own.back().hash))
    own = own.first(own.size() - 1);
  std::vector<uint64_t> ours = sortedHashes(own);
  if (std::ranges::includes(ours, theirs)) return false;
  // Silence and stillness are coded alike by anyone, so each packet counts once.
  ours.erase(std::unique(ours.begin(), ours.end()), ours.end());
  const size_t shared = std::ranges::count_if(ours, isShared);
  return shared >= kLeastSharedPackets && 2 * shared >= ours.size() && shared < ours.size();
}

}  // namespace

Accounting account(const Inventory& own, const Inventory& kept, double offset) {
  const std::optional<int64_t> exact = shiftOfSamePictures(own, kept);
  const int64_t shift = exact.value_or(std::llround(offset * 1e6));
  Accounting result{.surplus = {},
                    .same_pictures = exact.has_value(),
                    .same_sound = true,
                    .offset = exact ? static_cast<double>(shift) / 1e6 : offset};
  result.surplus = own.items.beyond(kept.items, result.offset);
  if (!hasHidden({&kept.picture, 1}, own.picture)) addPhrase(result.surplus, kHiddenFrames);
  if (!exact && isAlteredCoding(own.picture.packets, kept.picture.packets))
    addPhrase(result.surplus, "a few frames that were altered");
  if (own.look.hides_edges && !exact)
    addPhrase(result.surplus, "more picture beyond the edges that a player shows");
  std::vector<bool> taken(kept.sounds.size());
  for (const TrackMarks& sound : own.sounds) {
    if (!hasHidden(kept.sounds, sound)) addPhrase(result.surplus, kHiddenSound);
    size_t equal = 0;
    while (equal < taken.size() &&
           (taken[equal] ||
            !playsAll(kept.sounds[equal], sound, shift, exact ? kRoundingMicroseconds : kOffsetMicroseconds)))
      ++equal;
    if (equal < taken.size()) {
      taken[equal] = true;
      continue;
    }
    result.same_sound = false;
    if (std::ranges::any_of(kept.sounds, [&](const TrackMarks& other) {
          return isAlteredCoding(sound.packets, other.packets);
        }))
      addPhrase(result.surplus, "a few moments of sound that were altered");
    if (sound.extended) addPhrase(result.surplus, "surround sound that may include Atmos or DTS:X");
  }
  return result;
}

}  // namespace micc
