// ASF, which is also WMV.
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

// The first four bytes of its GUID tell an object from every other.
ContainerPart splitObject(ByteCursor& bytes) {
  const uint64_t id = bytes.take(16).littleEndian(4);
  const uint64_t size = bytes.littleEndian(8);
  if (size < 24) throw MalformedBytes();
  const bool cut = size - 24 > bytes.size();
  return {hexId(id), bytes.takeUpTo(size - 24), cut};
}

// Two bits give the width of a field.
uint64_t asfField(ByteCursor& bytes, unsigned width) {
  return bytes.littleEndian((width & 3) == 3 ? 4 : width & 3);
}

// Section 5.2 of the specification.
void readAsfPacket(ByteCursor packet, StructureWalk& walk) {
  const uint64_t whole = packet.size();
  unsigned flags = packet.byte();
  if (flags & 0x80) flags = packet.skip(flags & 15).byte();
  const unsigned widths = packet.byte();
  const uint64_t length = asfField(packet, flags >> 5);
  asfField(packet, flags >> 1);
  const uint64_t padding = asfField(packet, flags >> 3) + (length ? whole - length : 0);
  packet.skip(6);
  const bool several = flags & 1;
  const unsigned payloads = several ? packet.byte() : 1;
  for (unsigned left = payloads & 63; left > 0; --left) {
    asfField(packet.skip(1), widths >> 4);
    asfField(packet, widths >> 2);
    const bool compressed = packet.take(asfField(packet, widths)).size() == 1;
    ByteCursor payload = packet.take(several ? asfField(packet, payloads >> 6) : packet.size() - padding);
    while (!payload.empty())
      walk.payload += payload.take(compressed ? payload.byte() : payload.size()).size();
  }
  walk.items.addUnlessBlank(packet);
}

// The demuxer reports all values but the binary ones.
void readAsfValue(ByteCursor value, uint64_t type, Items& items) {
  if (type == 1 || type == 6) items.addUnlessBlank(value, kBinaryTags);
}

}  // namespace

void walkAsf(StructureWalk& walk) {
  PartTree tree(walk, splitObject);
  uint64_t packet_bytes = 0;
  const auto list = [](uint64_t before, int count_bytes, const PartReader& entry) -> PartReader {
    return [=](ByteCursor& body) {
      for (uint64_t count = body.skip(before).littleEndian(count_bytes); count > 0; --count) entry(body);
    };
  };
  tree.walk({
      {"*", "1806d474", PartTree::padding(), true},
      {"file", "75b22630", tree.parts(6)},       // Header
      {"75b22630", "5fbf03b5", tree.parts(22)},  // Header Extension
      // File Properties
      {"75b22630", "8cabdca1",
       [&](ByteCursor& body) { packet_bytes = body.skip(68).take(12).littleEndian(4); }},
      // Stream Properties
      {"75b22630", "b7dc0791",
       [](ByteCursor& body) {
         const uint64_t format = body.skip(40).littleEndian(4);
         body.skip(6 + format + body.littleEndian(4));
       },
       true},
      // Codec List
      {"75b22630", "86d15240",
       list(16, 4,
            [](ByteCursor& body) {
              body.skip(2);
              for (const int unit : {2, 2, 1}) body.skip(unit * body.littleEndian(2));
            })},
      // Content Description
      {"75b22630", "75b22633",
       [](ByteCursor& body) {
         for (ByteCursor sizes = body.take(10); !sizes.empty();) body.skip(sizes.littleEndian(2));
       }},
      // Extended Content Description
      {"75b22630", "d2d0a440",
       list(0, 2,
            [&](ByteCursor& body) {
              const uint64_t type = body.skip(body.littleEndian(2)).littleEndian(2);
              readAsfValue(body.take(body.littleEndian(2)), type, walk.items);
            })},
      // Metadata, and Metadata Library
      {"5fbf03b5", "c5f8cbea|44231c94",
       list(0, 2,
            [&](ByteCursor& body) {
              const uint64_t name = body.skip(4).littleEndian(2);
              const uint64_t type = body.littleEndian(2);
              const uint64_t size = body.littleEndian(4);
              readAsfValue(body.skip(name).take(size), type, walk.items);
            })},
      // Markers, which the demuxer reports as chapters
      {"75b22630", "f487cd01",
       [](ByteCursor& body) {
         uint64_t count = body.skip(16).littleEndian(4);
         for (body.skip(body.skip(2).littleEndian(2)); count > 0; --count)
           body.skip(2 * body.skip(26).littleEndian(4));
       }},
      // Bit rates, languages, compatibility, index parameters, and Extended Stream Properties
      {"75b22630|5fbf03b5", "7bf875ce|7c4346a9|26f18b5d|d6e229df|14e6a5cb", PartTree::fields(160), true},
      // Simple Index
      {"file", "33000890", list(28, 4, [](ByteCursor& body) { body.skip(6); }), true},
      // Index
      {"file", "d6e229d3",
       [](ByteCursor& body) {
         const uint64_t kinds = body.skip(4).littleEndian(2);
         uint64_t blocks = body.littleEndian(4);
         for (body.skip(4 * kinds); blocks > 0; --blocks) body.skip(kinds * (8 + 4 * body.littleEndian(4)));
       }},
      // Data
      {"file", "75b22636",
       [&](ByteCursor& body) {
         for (body.skip(26); !body.empty();) readAsfPacket(body.take(packet_bytes), walk);
       }},
  });
}

}  // namespace micc
