// FLV, Ogg and GIF.
#include <algorithm>
#include <utility>

#include "libmicc/proof/structure.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

// Numbers and flags that repeat what the packets show.
constexpr const char* kFlvFacts[] = {
    "*duration",    "width",         "height",     "*datarate",   "*framerate",    "*codecid",
    "audiosample*", "audiochannels", "audiodelay", "stereo",      "*size",         "has[kvamc]*",
    "canSeekToEnd", "last*",         "starttime",  "bytelength",  "filepositions", "times",
    "avcprofile",   "avclevel",      "aacaot",     "moovposition"};
constexpr int kMostScriptDepth = 8;

// A value in Action Message Format 0.
void readScriptValue(ByteCursor& bytes, const std::string& name, Items& items, int depth) {
  enum : unsigned { kNumber, kFlag, kString, kObject, kMap = 8, kEnd, kList };
  const unsigned type = bytes.byte();
  if (depth > kMostScriptDepth) throw MalformedBytes();
  if (type == kNumber || type == kFlag) {
    const ByteCursor value = bytes.take(type == kNumber ? 8 : 1);
    if (!matchesAny(name, kFlvFacts))
      items.addHash("tags that are not text", value.hash(ByteCursor(name).hash()));
  } else if (type == kString) {
    items.addTag(name, bytes.take(bytes.bigEndian(2)).text());
  } else if (type == kList) {
    for (uint64_t count = bytes.bigEndian(4); count > 0; --count)
      readScriptValue(bytes, name, items, depth + 1);
  } else if (type == kObject || type == kMap) {
    for (bytes.skip(type == kMap ? 4 : 0); !bytes.startsWith("\0\0\x09"sv);) {
      const std::string key = bytes.take(bytes.bigEndian(2)).text();
      readScriptValue(bytes, key, items, depth + 1);
    }
    bytes.skip(3);
  } else {
    throw MalformedBytes();
  }
}

ContainerPart splitFlvTag(ByteCursor& bytes) {
  const unsigned type = bytes.byte();
  const uint64_t size = bytes.bigEndian(3);
  if (type == 0) throw MalformedBytes();
  const bool cut = size + 4 > bytes.skip(7).size();
  const ByteCursor body = bytes.takeUpTo(size);
  bytes.takeUpTo(4);
  return {hexId(type), body, cut};
}

// The packets of an Ogg stream that set up its decoder, or index it.
constexpr std::string_view kOggSettings[] = {"\x80theora", "\x82theora", "\1vorbis", "\5vorbis",
                                             "OpusHead",   "\177FLAC",   "OVP80\1",  "Speex   "};
constexpr std::string_view kOggSkeleton[] = {"fishead\0"sv, "fisbone\0"sv};
constexpr size_t kMostSkeletonBytes = 160;
constexpr std::string_view kOggComments[] = {"\x81theora", "\3vorbis", "OpusTags", "OVP80\2 "};
constexpr size_t kMostOggStreams = 64;
// Comments can hold a cover picture. All streams share this.
constexpr size_t kMostOggHeaderBytes = 16 << 20;

void readOggComments(ByteCursor packet, Items& items) {
  items.addTag("encoder", packet.take(packet.littleEndian(4)).text());
  for (uint64_t count = packet.littleEndian(4); count > 0; --count) {
    const std::string line = packet.take(packet.littleEndian(4)).text();
    const size_t equals = line.find('=');
    constexpr const char* kChapter[] = {"CHAPTER[0-9][0-9]*"};  // which the demuxer reports
    if (!matchesAny(line, kChapter)) items.addTag(line.substr(0, equals), line.substr(equals + 1));
  }
  if (packet.startsWith("\1")) packet.skip(1);  // Vorbis ends on a set bit
  items.addUnlessBlank(packet);
}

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
    readOggComments(ByteCursor(packet).skip(comments->size()), walk.items);
  } else if (stream.is_flac && (begins("\x04") || begins("\x84"))) {
    readOggComments(ByteCursor(packet).skip(4), walk.items);
  } else if (std::ranges::any_of(kOggSkeleton, begins)) {
    if (packet.size() > kMostSkeletonBytes) walk.items.add(kExtraData, packet);
  } else if (std::ranges::none_of(kOggSettings, begins)) {
    stream.in_headers = false;
    walk.payload += packet.size();
  }
}

// The pieces of an extension or a picture, each after its length.
ByteCursor takeGifBlocks(ByteCursor& file) {
  ByteCursor begin = file;
  while (const unsigned size = file.byte()) file.skip(size);
  return begin.take(begin.size() - file.size());
}

void skipGifPalette(ByteCursor& file, unsigned flags) { file.skip(flags & 0x80 ? 6 << (flags & 7) : 0); }

}  // namespace

void walkFlv(StructureWalk& walk) {
  constexpr unsigned kAac = 10;
  constexpr unsigned kVp6 = 4;
  constexpr unsigned kVp6Alpha = 5;
  constexpr unsigned kH264 = 7;
  // The demuxer reports a packet of type 0 as the codec's settings.
  const auto readFrame = [&](ByteCursor& body, bool typed, int header) {
    const unsigned type = typed ? body.byte() : 1;
    body.takeUpTo(header);
    if (type == 1) walk.payload += body.size();
    if (type <= 1) body.takeAll();
  };
  ByteCursor header = walk.file.take(ByteCursor(walk.file).skip(5).bigEndian(4) + 4);
  walk.items.addUnlessBlank(header.skip(9));
  PartTree(walk, splitFlvTag)
      .walk({
          {"file", "8", [&](ByteCursor& body) { readFrame(body, body.byte() >> 4 == kAac, 0); }, true},
          {"file", "9",
           [&](ByteCursor& body) {
             const unsigned codec = body.byte() & 15;
             readFrame(body, codec >= kH264, codec >= kH264 ? 3 : codec == kVp6 || codec == kVp6Alpha);
           },
           true},
          {"file", "12",
           [&](ByteCursor& body) {
             constexpr auto kMetadata = "\2\0\x0aonMetaData"sv;
             if (body.startsWith(kMetadata)) readScriptValue(body.skip(kMetadata.size()), "", walk.items, 0);
           },
           true},
      });
}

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

void walkGif(StructureWalk& walk) {
  constexpr unsigned kFrameControl = 0xf9;
  constexpr unsigned kComment = 0xfe;
  ByteCursor file = walk.file;
  skipGifPalette(file, file.skip(10).take(3).byte());
  for (unsigned kind; (kind = file.byte()) != ';';) {
    if (kind == ',') {
      skipGifPalette(file, file.skip(8).byte());
      takeGifBlocks(file.skip(1));
      continue;
    }
    if (kind != '!') throw MalformedBytes();
    const unsigned label = file.byte();
    ByteCursor blocks = takeGifBlocks(file);
    const bool plain = label == kFrameControl ? blocks.size() == 6
                                              : blocks.size() == 17 && blocks.startsWith("\x0bNETSCAPE2.0");
    if (label == kComment) {
      while (const unsigned size = blocks.byte()) walk.items.addTag("comment", blocks.take(size).text());
    } else if (!plain) {
      walk.items.add(kExtraData, blocks);
    }
  }
  walk.items.addUnlessBlank(file, "extra data at its end");
}

}  // namespace micc
