// The containers of sound alone: MP3, ADTS, FLAC, WAV and AIFF.
#include <array>
#include <optional>

#include "libmicc/proof/sound_tags.h"
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

struct Mp3Frame {
  uint64_t bytes;
  uint64_t head_bytes;  // of its header and side information
};

// ISO/IEC 11172-3 and 13818-3, layers II and III. nullopt if no whole frame starts here.
std::optional<Mp3Frame> mp3FrameAt(ByteCursor bytes) {
  constexpr std::array<std::array<unsigned, 16>, 3> kKilobits = {
      {{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
       {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
       {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}}};
  constexpr std::array<unsigned, 4> kRates = {44100, 48000, 32000, 0};
  if (bytes.size() < 4) return std::nullopt;
  const uint64_t head = ByteCursor(bytes).bigEndian(4);
  const unsigned version = head >> 19 & 3;
  const unsigned layer = 4 - (head >> 17 & 3);
  if (head >> 21 != 0x7ff || version == 1 || (layer != 2 && layer != 3)) return std::nullopt;
  const bool mpeg1 = version == 3;
  const unsigned kilobits = kKilobits[mpeg1 ? layer - 2 : 2][head >> 12 & 15];
  const unsigned rate = kRates[head >> 10 & 3] >> (mpeg1 ? 0 : version == 2 ? 1 : 2);
  if (kilobits == 0 || rate == 0) return std::nullopt;
  const uint64_t size = (mpeg1 || layer == 2 ? 144'000 : 72'000) * kilobits / rate + (head >> 9 & 1);
  if (size > bytes.size()) return std::nullopt;
  const bool mono = (head >> 6 & 3) == 3;
  return Mp3Frame{size, mpeg1 ? (mono ? 21U : 36U) : (mono ? 13U : 21U)};
}

// Coders put the length and a table for seeking in a first frame that has no sound.
void skipMp3Index(ByteCursor& frames, Items& items) {
  constexpr uint64_t kXingAndLameBytes = 120 + 36;
  const std::optional<Mp3Frame> first = mp3FrameAt(frames);
  if (!first || first->bytes < first->head_bytes) return;
  ByteCursor body = ByteCursor(frames).take(first->bytes).skip(first->head_bytes);
  if (!body.startsWith("Xing") && !body.startsWith("Info")) return;
  body.takeUpTo(kXingAndLameBytes);
  items.addUnlessBlank(body);
  frames.skip(first->bytes);
}

// RFC 9639, section 8.8.
void readFlacPicture(ByteCursor& block, Items& items) {
  block.skip(block.skip(4).bigEndian(4));
  items.addTag("title", block.take(block.bigEndian(4)).text());
  items.add(kCoverPicture, block.take(block.skip(16).bigEndian(4)));
}

ContainerPart splitAiffChunk(ByteCursor& bytes) {
  std::string id = bytes.take(4).text();
  const uint64_t size = bytes.bigEndian(4);
  const bool cut = size > bytes.size();
  ByteCursor body = bytes.takeUpTo(size);
  bytes.takeUpTo(size % 2);
  if (id == "FORM") id = body.take(4).text();
  return {id, body, cut};
}

}  // namespace

// The demuxer hands on what lies between frames as part of a packet, so the frames are counted here.
void walkMp3(StructureWalk& walk) {
  ByteCursor frames = withoutId3(walk.file, walk.items);
  while (!frames.empty() && frames.peek(1)[0] == '\0') frames.skip(1);
  skipMp3Index(frames, walk.items);
  while (const std::optional<Mp3Frame> frame = mp3FrameAt(frames))
    walk.payload += frames.take(frame->bytes).size();
  walk.items.addUnlessBlank(frames, frames.startsWith("APETAGEX") ? "APE tags" : kExtraData);
}

void walkAdts(StructureWalk& walk) { walk.payload = withoutId3(walk.file, walk.items).size(); }

// PacketSifter sees to what lies between its frames or after them.
void walkFlac(StructureWalk& walk) {
  enum : unsigned {
    kStreamInfo = 0,
    kPadding = 1,
    kSeekTable = 3,
    kComments = 4,
    kCueSheet = 5,
    kPicture = 6
  };
  constexpr unsigned kLast = 0x80;
  ByteCursor file = walk.file;
  readId3v2(file, walk.items);
  if (file.take(4).text() != "fLaC") throw MalformedBytes();
  for (unsigned head = 0; !(head & kLast);) {
    head = file.byte();
    ByteCursor block = file.take(file.bigEndian(3));
    const unsigned type = head & ~kLast;
    if (type == kStreamInfo) block.skip(34);
    if (type == kSeekTable) block.takeAll();
    if (type == kComments) readVorbisComments(block.takeAll(), walk.items);
    if (type == kPicture) readFlacPicture(block, walk.items);
    walk.items.addUnlessBlank(block, type == kCueSheet ? "a cue sheet" : kExtraData);
  }
  walk.payload = file.size();
}

void walkWav(StructureWalk& walk) {
  PartTree tree(walk, splitRiffChunk);
  tree.walk({
      {"*", "JUNK|PAD |FLLR", PartTree::padding(), true},
      {"file", "WAVE", tree.parts()},
      {"WAVE", "fmt ",
       [](ByteCursor& body) {
         body.takeUpTo(16);
         if (body.size() >= 2) body.takeUpTo(body.littleEndian(2));
       }},
      {"WAVE", "fact", PartTree::fields(4)},
      {"WAVE", "data", [&](ByteCursor& body) { walk.payload += body.takeAll().size(); }},
      {"WAVE", "id3 |ID3 ", [&](ByteCursor& body) { readId3v2(body, walk.items); }},
      {"WAVE", "cue |adtl|smpl", tree.content("markers")},
      {"WAVE", "bext|iXML", tree.content("notes from a recorder")},
      {"WAVE", "INFO", tree.parts()},
      {"INFO", "ISFT", tree.tag("encoder")},
      {"INFO", "*", [&](ByteCursor& body) { tree.tag(tree.id())(body); }, true},
  });
}

void walkAiff(StructureWalk& walk) {
  constexpr uint64_t kMostCommonBytes = 22 + 256;  // with the name of its codec
  PartTree tree(walk, splitAiffChunk);
  tree.walk({
      {"file", "AIFF|AIFC", tree.parts()},
      {"AIFF|AIFC", "COMM", PartTree::fields(kMostCommonBytes)},
      {"AIFF|AIFC", "FVER|CHAN", PartTree::fields(12)},
      {"AIFF|AIFC", "FLLR", PartTree::padding(), true},
      {"AIFF|AIFC", "SSND", [&](ByteCursor& body) { walk.payload += body.skip(8).takeAll().size(); }},
      {"AIFF|AIFC", "ID3 ", [&](ByteCursor& body) { readId3v2(body, walk.items); }},
      {"AIFF|AIFC", "MARK", tree.content("markers")},
      {"AIFF|AIFC", "NAME|AUTH|ANNO|(c) ", [&](ByteCursor& body) { tree.tag(tree.id())(body); }, true},
  });
}

}  // namespace micc
