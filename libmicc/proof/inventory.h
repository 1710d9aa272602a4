// Accounting for every byte of a file, without decoding its pictures or its sound. A byte is the coded signal
// of the one picture track or of a sound track, or structure that is known to carry nothing, or part of an
// item that the kept file must have too.
#pragma once

#include "libmicc/proof/items.h"
#include "libmicc/proof/surplus.h"
#include "libmicc/video/content_reader.h"

namespace micc {

// The signal in one packet.
struct PacketMark {
  // Padding primes a sound's decoder or fills its end. It is not played, and carries nothing.
  enum class Use : uint8_t { kPlayed, kPadding, kHidden };
  uint64_t hash;
  int64_t microseconds : 56;
  Use use : 8;
};

struct TrackMarks {
  std::vector<PacketMark> packets;  // in the order of decoding
  bool complete = true;             // false if there was no room for them all
  bool extended = false;            // sound that may hold more than FFmpeg decodes
  int number = 0;                   // the container's
  Items labels;                     // of sound: its language, title and role
};

// Takes 16 bytes for each packet, up to 32 MB, and at most 5 MB for the items.
struct Inventory {
  Items items;
  TrackMarks picture;
  std::vector<TrackMarks> sounds;
  PictureLook look;
  uint64_t framing = 0;  // see StructureWalk
  uint64_t packet_bytes = 0;
  bool lossy_sound = false;
};

// Demuxes the file, and walks its structure. Throws FileError.
Inventory takeInventory(const ProofInput& file);

struct Accounting {
  // All that `own` has and `kept` lacks, apart from the signal in its one picture track and its sound tracks.
  Surplus surplus;
  // How `own` says that its frames are to be shown, where `kept` says otherwise or nothing. It counts only
  // between equal frames, since a coder states such things as it pleases.
  Surplus look = {};
  // The two show the same frames: equal coded data with the same settings, order, timing (to the containers'
  // rounding), orientation, shape, cropping and colour description, whatever the containers. Then `offset` is
  // exact, and no picture needs decoding.
  bool same_pictures = false;
  // Each sound track of own is played in full by its own track in kept, from equal coded data, and in the
  // same sync with the pictures as far as `offset` tells. True without sound.
  bool same_sound = false;
  double offset = 0;  // from own's time to kept's
};

// Pure. `offset` is from own's time to kept's, within about 0.1 s unless the pictures are the same.
Accounting account(const Inventory& own, const Inventory& kept, double offset);

// The labels of own's sound tracks that their counterparts lack, each pair being the numbers of two tracks.
// account() has them already for tracks with equal packets.
Surplus labelsBeyond(const Inventory& own, const Inventory& kept,
                     std::span<const std::pair<int, int>> counterparts);

}  // namespace micc
