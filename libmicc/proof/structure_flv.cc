// Flash video.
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
    if (!matchesAny(name, kFlvFacts)) items.addHash(kBinaryTags, value.hash(ByteCursor(name).hash()));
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

}  // namespace micc
