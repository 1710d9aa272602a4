// Ogg: RFC 3533.
#include <algorithm>
#include <utility>

#include "libmicc/proof/sound_tags.h"
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

// The packets of an Ogg stream that set up its decoder, or index it.
constexpr std::string_view kOggSettings[] = {"\x80theora", "\x82theora", "\1vorbis", "\5vorbis",
                                             "OpusHead",   "\177FLAC",   "OVP80\1",  "Speex   "};
constexpr std::string_view kOggSkeleton[] = {"fishead\0"sv, "fisbone\0"sv};
constexpr size_t kMostSkeletonBytes = 160;
constexpr std::string_view kOggComments[] = {"\x81theora", "\3vorbis", "OpusTags", "OVP80\2 "};
constexpr size_t kMostOggStreams = 64;
// Comments can hold a cover picture. All streams share this.
constexpr size_t kMostOggHeaderBytes = 16 << 20;

struct OggStream {
  bool in_headers = true;
  bool is_flac = false;
  std::string packet;  // while in the headers
};

void endOggHeader(OggStream& stream, StructureWalk& walk) {
  const std::string packet = std::exchange(stream.packet, "");
  const auto begins = [&](std::string_view signature) { return packet.starts_with(signature); };
  stream.is_flac |= begins("\177FLAC");
  if (const auto* comments = std::ranges::find_if(kOggComments, begins); comments != std::end(kOggComments)) {
    readVorbisComments(ByteCursor(packet).skip(comments->size()), walk.items);
  } else if (stream.is_flac && (begins("\x04") || begins("\x84"))) {
    readVorbisComments(ByteCursor(packet).skip(4), walk.items);
  } else if (std::ranges::any_of(kOggSkeleton, begins)) {
    if (packet.size() > kMostSkeletonBytes) walk.items.add(kExtraData, packet);
  } else if (std::ranges::none_of(kOggSettings, begins)) {
    stream.in_headers = false;
    walk.payload += packet.size();
  }
}

}  // namespace

void walkOgg(StructureWalk& walk) {
  std::map<uint64_t, OggStream> streams;
  uint64_t header_bytes = 0;
  ByteCursor file = walk.file;
  while (file.startsWith("OggS")) {
    OggStream& stream = streams[file.skip(14).littleEndian(4)];
    const std::string sizes = file.take(file.skip(8).byte()).text();
    for (const uint8_t size : sizes) {
      const ByteCursor piece = file.take(size);
      (stream.in_headers ? header_bytes : walk.payload) += size;
      if (stream.in_headers) stream.packet += piece.text();
      if (stream.in_headers && size < 255) endOggHeader(stream, walk);
    }
    if (streams.size() > kMostOggStreams || header_bytes > kMostOggHeaderBytes) throw MalformedBytes();
  }
  for (const auto& [serial, stream] : streams) walk.items.addUnlessBlank(stream.packet);
  walk.items.addUnlessBlank(file, "extra data at its end");
}

}  // namespace micc
