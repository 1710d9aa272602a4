// The tags that several kinds of sound file share. Each function may throw MalformedBytes.
#pragma once

#include "libmicc/proof/items.h"

namespace micc {

// As in Ogg and FLAC.
void readVorbisComments(ByteCursor packet, Items& items);

// Consumes the ID3v2 tags that `bytes` start with.
void readId3v2(ByteCursor& bytes, Items& items);

// Reads the ID3 tags at both ends of a file, and returns what lies between them.
ByteCursor withoutId3(ByteCursor file, Items& items);

}  // namespace micc
