// Telling videos from other files without decoding them. Needs no FFmpeg.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "libmicc/video/media.h"

namespace micc {

// kUnclear is for names that say nothing: those without an extension, and ".dat".
enum class NameKind { kOther, kVideo, kStill, kSound, kUnclear };

// Goes by the extension, in any letter case.
NameKind kindOfName(std::string_view path);

// Whether a walk takes a file for its name alone. ".ogg" is a name of both video and sound.
bool isNamedLike(const Media& media, std::string_view path);

constexpr size_t kSignatureBytes = 512;
// A smaller file whose name says nothing is not worth opening to see what it is.
constexpr int64_t kLeastUnclearBytes = 16 << 10;

// Whether a file's first kSignatureBytes are those of a common video container.
bool hasVideoSignature(std::string_view head);

// Whether they are those of a common format of one of these media.
bool startsLike(const Media& media, std::string_view head);

// Whether it is a still HEIC, AVIF or other HEIF image.
bool isHeif(std::string_view head);

// The least size that an AVI or ASF file with this beginning claims to have.
std::optional<uint64_t> declaredBytes(std::string_view head);

}  // namespace micc
