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
      own.look.geometry != kept.look.geometry || own.look.full_range != kept.look.full_range ||
      own.look.colours != kept.look.colours ||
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

Surplus lookBeyond(const PictureLook& own, const PictureLook& kept) {
  using enum PictureLook::Fields;
  Surplus surplus;
  bool colours = own.full_range != kept.full_range;
  for (size_t i = 0; i < own.colours.size(); ++i)
    colours |= own.colours[i] && own.colours[i] != kept.colours[i];
  if (colours) surplus.emplace_back("its own description of its colours");
  // A picture whose fields are not stated is shown whole.
  if (own.fields != kUnstated && own.fields != (kept.fields == kUnstated ? kProgressive : kept.fields))
    surplus.emplace_back(own.fields == kProgressive ? "a mark that it is not interlaced"
                                                    : "its order of fields");
  return surplus;
}

// Where there is one track to choose, a label may as well be the whole file's.
Surplus labelsLacking(const TrackMarks& own, const TrackMarks& counterpart, const Inventory& kept) {
  return kept.sounds.size() > 1 ? own.labels.beyond(counterpart.labels, 0) : Surplus();
}

}  // namespace

Surplus labelsBeyond(const Inventory& own, const Inventory& kept,
                     std::span<const std::pair<int, int>> counterparts) {
  Surplus surplus;
  for (const auto& [own_number, kept_number] : counterparts) {
    const auto ours = std::ranges::find(own.sounds, own_number, &TrackMarks::number);
    const auto theirs = std::ranges::find(kept.sounds, kept_number, &TrackMarks::number);
    if (ours == own.sounds.end() || theirs == kept.sounds.end()) continue;
    for (const std::string& phrase : labelsLacking(*ours, *theirs, kept)) addPhrase(surplus, phrase);
  }
  return surplus;
}

Accounting account(const Inventory& own, const Inventory& kept, double offset) {
  const std::optional<int64_t> exact = shiftOfSamePictures(own, kept);
  const int64_t shift = exact.value_or(std::llround(offset * 1e6));
  Accounting result{.surplus = {},
                    .look = lookBeyond(own.look, kept.look),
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
    // Of equal tracks, one that has its labels too.
    std::optional<size_t> equal;
    Surplus lacking;
    for (size_t i = 0; i < taken.size() && (!equal || !lacking.empty()); ++i) {
      if (taken[i] ||
          !playsAll(kept.sounds[i], sound, shift, exact ? kRoundingMicroseconds : kOffsetMicroseconds))
        continue;
      equal = i;
      lacking = labelsLacking(sound, kept.sounds[i], kept);
    }
    if (equal) {
      taken[*equal] = true;
      for (const std::string& phrase : lacking) addPhrase(result.surplus, phrase);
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
