// AVI, with its OpenDML extensions.
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

void readAviIndex(ByteCursor& body) {
  const uint64_t entry = 4 * body.littleEndian(2);
  const uint64_t entries = body.skip(2).littleEndian(4);
  body.skip(16 + entry * entries);
}

}  // namespace

ContainerPart splitRiffChunk(ByteCursor& bytes) {
  std::string id = bytes.take(4).text();
  const uint64_t size = bytes.littleEndian(4);
  const bool cut = size > bytes.size();
  ByteCursor body = bytes.takeUpTo(size);
  bytes.takeUpTo(size % 2);
  if (id == "RIFF" || id == "LIST") id = body.take(4).text();
  const auto isDigit = [](char each) { return each >= '0' && each <= '9'; };
  for (const int at : {0, 2}) {
    if (isDigit(id[at]) && isDigit(id[at + 1])) id[at] = id[at + 1] = '#';
  }
  if (id == std::string(4, '\0')) throw MalformedBytes();
  return {id, body, cut};
}

void walkAvi(StructureWalk& walk) {
  PartTree tree(walk, splitRiffChunk);
  const PartReader parts = tree.parts();
  uint64_t chunks = 0;
  bool is_sound = false;
  tree.walk({
      {"*", "JUNK|JUNQ", PartTree::padding(), true},
      {"file", "AVI ", parts},
      {"file", "AVIX", parts, true},
      {"AVI |AVIX|hdrl", "hdrl|movi|odml|INFO", parts},
      {"hdrl", "avih", PartTree::fields(56)},
      {"hdrl", "strl", parts, true},
      {"hdrl|AVI ", "IDIT|ISMP", tree.tag("date")},
      {"odml", "dmlh", PartTree::fields(4)},
      {"strl", "strh", [&](ByteCursor& body) { is_sound = body.takeUpTo(56).startsWith("auds"); }},
      // The demuxer reports what follows a picture's format as the codec's settings.
      {"strl", "strf",
       [&](ByteCursor& body) {
         if (!is_sound || body.size() < 18) return void(body.takeAll());
         body.takeUpTo(body.skip(16).littleEndian(2));
       }},
      {"strl", "strn", tree.tag("title")},
      {"strl", "vprp", PartTree::fields(100)},
      {"strl|movi|rec ", "indx|ix##|##ix", readAviIndex, true},
      {"movi", "rec ", [&](ByteCursor& body) { ++chunks, parts(body); }, true},
      {"movi|rec ", "##dc|##db|##wb|##sb",
       [&](ByteCursor& body) { ++chunks, walk.payload += body.takeAll().size(); }, true},
      {"AVI ", "idx1", [&](ByteCursor& body) { body.takeUpTo(16 * chunks); }},
      {"INFO", "ISFT", tree.tag("encoder")},
      {"INFO", "ISMP", tree.tag("timecode")},
      {"INFO", "*", [&](ByteCursor& body) { tree.tag(tree.id())(body); }, true},
  });
}

}  // namespace micc
