// Matroska and WebM: RFC 8794 and RFC 9559.
#include <algorithm>
#include <bit>

#include "libmicc/proof/structure.h"

namespace micc {
namespace {

constexpr uint64_t kSegmentId = 0x18538067;
constexpr uint64_t kClusterId = 0x1f43b675;
// Of a codec, a language, a muxer or a type of file.
constexpr int kMostNameBytes = 100;
// The demuxer reads no more.
constexpr size_t kMostMatroskaTracks = 1000;
// Picture, sound, subtitles and metadata.
constexpr uint64_t kDemuxedTypes[] = {1, 2, 0x11, 0x21};

struct MatroskaTrack {
  uint64_t number = 0;
  uint64_t type = 0;
  std::string codec;
  bool compressed = false;
};

// The first bits of a number tell its width.
int ebmlWidth(ByteCursor bytes) {
  const int width = std::countl_zero(static_cast<uint8_t>(bytes.byte())) + 1;
  if (width > 8) throw MalformedBytes();
  return width;
}

uint64_t ebmlMask(int width) { return (uint64_t{1} << 7 * width) - 1; }

uint64_t ebmlNumber(ByteCursor& bytes) {
  const int width = ebmlWidth(bytes);
  return bytes.bigEndian(width) & ebmlMask(width);
}

// A cluster of unknown size ends at the next element of the segment's own level, whose ids have four bytes.
uint64_t openClusterSize(ByteCursor bytes) {
  const uint64_t begin = bytes.position();
  uint64_t size = 0;
  try {
    for (; ebmlWidth(bytes) < 4; size = bytes.position() - begin)
      bytes.skip(ebmlNumber(bytes.skip(ebmlWidth(bytes))));
  } catch (const MalformedBytes&) {
    return size;
  }
  return size;
}

ContainerPart splitElement(ByteCursor& bytes) {
  const uint64_t id = bytes.bigEndian(ebmlWidth(bytes));
  const uint64_t unknown = ebmlMask(ebmlWidth(bytes));
  uint64_t size = ebmlNumber(bytes);
  if (size == unknown && id == kSegmentId)
    size = bytes.size();
  else if (size == unknown && id == kClusterId)
    size = openClusterSize(bytes);
  const bool cut = size > bytes.size();
  return {hexId(id), bytes.takeUpTo(size), cut};
}

uint64_t ebmlValue(ByteCursor& body) {
  return body.bigEndian(body.size() < 8 ? static_cast<int>(body.size()) : 8);
}

// Leaves the frames.
void skipBlockHeader(ByteCursor& block) {
  constexpr unsigned kXiphLacing = 1;
  constexpr unsigned kEbmlLacing = 3;
  const unsigned lacing = block.skip(2).byte() >> 1 & 3;
  for (unsigned sizes = lacing ? block.byte() : 0; sizes > 0; --sizes) {
    if (lacing == kEbmlLacing) ebmlNumber(block);
    while (lacing == kXiphLacing && block.byte() == 0xff) continue;
  }
}

}  // namespace

void walkMatroska(StructureWalk& walk) {
  PartTree tree(walk, splitElement);
  const PartReader parts = tree.parts();
  const PartReader number = PartTree::fields(8);
  const PartReader name = PartTree::fields(kMostNameBytes);
  const PartReader reported = PartTree::fields(UINT64_MAX);
  // Of each track that the demuxer reads, whether its packets are as long as its blocks. WebVTT's lose their
  // line ends, and compressed ones change.
  std::map<uint64_t, bool> counted;
  MatroskaTrack track;
  const PartReader entry = [&](ByteCursor& body) {
    track = {};
    parts(body);
    if (std::ranges::count(kDemuxedTypes, track.type) && !track.codec.empty() &&
        counted.size() < kMostMatroskaTracks)
      counted[track.number] = !track.compressed && !track.codec.starts_with("D_WEBVTT");
  };
  const PartReader block = [&](ByteCursor& body) {
    const auto known = counted.find(ebmlNumber(body));
    if (known == counted.end()) throw MalformedBytes();
    skipBlockHeader(body);
    if (known->second) walk.payload += body.size();
    body.takeAll();
  };
  const PartReader crop = [&](ByteCursor& body) {
    if (const uint64_t pixels = ebmlValue(body)) walk.addFraming(tree.id() + hexId(pixels));
  };
  // Zero is what an absent one means.
  const auto setting = [&](std::string_view phrase) -> PartReader {
    return [&, phrase](ByteCursor& body) {
      if (!body.isBlank()) walk.items.add(phrase, tree.id() + body.takeAll().text());
    };
  };
  std::string tag_name;
  uint64_t chapter_start = 0;
  tree.walk({
      {"*", "ec", PartTree::padding(), true},  // Void
      {"*", "bf", PartTree::fields(4)},        // CRC-32
      {"file", "1a45dfa3|18538067", parts},    // EBML, Segment
      {"1a45dfa3", "4286|42f7|42f2|42f3|4282|4287|4285", PartTree::fields(16)},
      {"18538067", "1549a966|1654ae6b|1c53bb6b|1043a770|1941a469",
       parts},                                                  // Info, Tracks, Cues, Chapters, Attachments
      {"18538067", "114d9b74|1f43b675|1254c367", parts, true},  // SeekHead, Cluster, Tags
      // Indexes
      {"114d9b74|1c53bb6b|bb", "4dbb|bb|b7", parts, true},
      {"4dbb|bb|b7", "53ab|53ac|b3|f7|f1|f0|b2|5378", number},
      // Info
      {"1549a966", "2ad7b1|4489|4461", number},
      {"1549a966", "73a4", PartTree::fields(16)},
      {"1549a966", "4d80|5741", tree.tag("encoder")},
      {"1549a966", "7ba9|7384", tree.tag("title")},
      {"1549a966", "3cb923|3c83ab|3eb923|3e83bb", tree.content("a link to another file")},
      // Cluster
      {"1f43b675", "e7|a7|ab", number},
      {"1f43b675", "a3", block, true},
      {"1f43b675", "a0", parts, true},
      {"a0", "a1", block},
      {"a0", "9b|fa|fb|75a2", number, true},
      {"a0|75a1", "75a1|a6", parts},  // BlockAdditions, of which the demuxer delivers one
      {"a6", "ee", number},
      {"a6", "a5", reported},
      // TrackEntry
      {"1654ae6b", "ae", entry, true},
      {"ae", "d7", [&](ByteCursor& body) { track.number = ebmlValue(body); }},
      {"ae", "83", [&](ByteCursor& body) { track.type = ebmlValue(body); }},
      {"ae", "6d80", [&](ByteCursor& body) { track.compressed = true, parts(body); }},
      {"ae", "86", [&](ByteCursor& body) { track.codec = body.takeUpTo(kMostNameBytes).text(); }},
      {"ae", "73c5|b9|88|55aa|55ab|55ac|55ad|55ae|55af|9c|6de7|6df8|23e383|234e7a|23314f|55ee|aa|56aa|56bb",
       number},
      {"ae", "258688|22b59c|22b59d", name},
      {"ae", "536e", tree.tag("title")},
      {"ae", "63a2", reported},  // CodecPrivate
      {"ae|6d80|6240", "e0|e1|6240|5034|41e4", parts},
      {"6240|5034", "5031|5032|5033|4254|4255", PartTree::fields(16)},  // compression
      {"41e4", "41f0|41a4|41e7|41ed", PartTree::fields(32)},            // Dolby Vision's settings
      {"e1", "b5|78b5|9f|6264", number},
      // Video, with Colour and Projection
      {"e0", "9a|9d|53b8|53c0|b0|ba|54b0|54ba|54b2|54b3|2eb524|2383e3", number},
      {"e0", "54aa|54bb|54cc|54dd", crop},
      {"e0|55b0", "55b0|55d0|7670", parts},
      {"55b0", "55b1|55b2|55b3|55b4|55b5|55b6|55b7|55b8|55b9|55ba|55bb|55bc|55bd", number},
      {"55d0", "55d1|55d2|55d3|55d4|55d5|55d6|55d7|55d8|55d9|55da", number},
      {"7670", "7671|7672|7673|7674", setting(kProjectionSettings)},
      {"7670", "7675",
       [&](ByteCursor& body) {
         if (!body.isBlank()) walk.addFraming(body.takeAll());
       }},  // a turn
            // Chapters
      {"1043a770|45b9|b6", "45b9|b6|80", parts, true},
      {"45b9|b6", "45bc|45db|73c4|92|4598|5654", number},
      {"45b9|b6", "45bd|45dd|98", setting("hidden or reordered chapters")},
      {"b6", "91", [&](ByteCursor& body) { chapter_start = ebmlValue(body); }},
      {"80", "85",
       [&](ByteCursor& body) {
         walk.items.addChapter(body.takeAll().text(),
                               1e-9 * static_cast<double>(chapter_start) - walk.origin);
       }},
      {"80", "437c|437d|437e", PartTree::fields(16), true},
      // Attachments
      {"1941a469", "61a7", parts, true},
      {"61a7", "466e", tree.tag("filename")},
      {"61a7", "467e", tree.tag("description")},
      {"61a7", "4660|46ae", name},
      {"61a7", "465c", tree.content("an attached file")},
      // Tags
      {"1254c367|7373|67c8", "7373|63c0|67c8", parts, true},
      {"63c0", "68ca|63ca|63c5|63c9|63c4|63c6", PartTree::fields(16), true},
      {"67c8", "45a3", [&](ByteCursor& body) { tag_name = body.takeUpTo(kMostNameBytes).text(); }},
      {"67c8", "447a|447b|4484|44b4", PartTree::fields(16)},
      {"67c8", "4487|4485", [&](ByteCursor& body) { tree.tag(tag_name)(body); }},
  });
}

}  // namespace micc
