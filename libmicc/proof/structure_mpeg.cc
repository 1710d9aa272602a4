// MPEG transport and program streams: ISO/IEC 13818-1.
#include <algorithm>
#include <bit>
#include <utility>

#include "libmicc/proof/structure.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

constexpr auto kPesStart = "\0\0\1"sv;
constexpr int kTransportPacketBytes = 188;
constexpr unsigned kServiceTablePid = 0x11;
constexpr unsigned kNullPid = 0x1fff;
constexpr std::string_view kBroadcastData = "broadcast data, such as a programme guide";

// Descriptors that only name a codec, its limits or a language, each with its greatest size.
constexpr std::pair<unsigned, unsigned> kPlainDescriptors[] = {
    {0x02, 3},  {0x03, 1}, {0x05, 8},  {0x06, 1},  {0x0a, 8},  {0x0e, 3},  {0x11, 1},
    {0x26, 16}, {0x28, 4}, {0x2a, 16}, {0x38, 16}, {0x52, 1},  {0x56, 20}, {0x59, 16},
    {0x6a, 5},  {0x7a, 8}, {0x7c, 4},  {0x7f, 4},  {0x81, 10}, {0x88, 4},  {0xb0, 8}};

// Takes the header of a PES packet, from after its length.
void readPesHeader(ByteCursor& packet, Items& items) {
  if (unsigned byte = ByteCursor(packet).byte(); byte >> 6 != 2) {  // MPEG-1
    while ((byte = packet.byte()) == 0xff) continue;
    if (byte >> 6 == 1) byte = packet.skip(1).byte();
    packet.skip(byte >> 4 == 2 ? 4 : byte >> 4 == 3 ? 9 : 0);
    return;
  }
  const unsigned flags = packet.skip(1).byte();
  ByteCursor header = packet.take(packet.byte());
  constexpr int kFieldBytes[] = {5, 5, 6, 3, 1, 1, 2};
  for (int field = 0; field < 7; ++field) header.skip(flags << field & 0x80 ? kFieldBytes[field] : 0);
  // An extension that gives a buffer's size or a stream's number is no longer than this.
  if (flags & 1) header.takeUpTo(3);
  items.addUnlessBlank(header);
}

class TransportWalker {
 public:
  explicit TransportWalker(StructureWalk& walk) : walk_(walk) {}

  void run() {
    // Camcorders and discs put a time before each packet, and some tuners a checksum after it.
    constexpr std::pair<int, int> kFramings[] = {{0, 0}, {4, 0}, {0, 16}};
    const auto [before, after] = *std::ranges::max_element(kFramings, {}, [&](std::pair<int, int> framing) {
      const std::string_view head = walk_.file.peek(32 * kTransportPacketBytes);
      int syncs = 0;
      for (size_t at = framing.first; at < head.size();
           at += framing.first + kTransportPacketBytes + framing.second)
        syncs += head[at] == 'G';
      return syncs;
    });
    ByteCursor file = walk_.file;
    for (const size_t size = before + kTransportPacketBytes + after; file.size() >= size; file.skip(size)) {
      ByteCursor packet = file.peek(size).substr(before, kTransportPacketBytes);
      if (packet.byte() != 'G') break;
      readPacket(packet);
    }
    walk_.items.addUnlessBlank(file, file.startsWith("G") ? kDamagedPart : kExtraData);
    for (const auto& [pid, stream] : streams_) {
      if (stream.stray != 0) walk_.items.addHash(pid < 0x20 ? kBroadcastData : kExtraData, stream.stray);
      walk_.items.addUnlessBlank(stream.section);
    }
  }

 private:
  struct Stream {
    bool is_table = false;
    bool is_listed = false;
    bool is_opus = false;  // whose packets lose a header in the demuxer
    bool in_pes = false;
    std::string section;  // as far as it has come
    uint64_t stray = 0;   // a hash of all its bytes that are neither tables nor the demuxer's
  };

  void readPacket(ByteCursor packet) {
    const unsigned head = packet.bigEndian(3);
    const unsigned pid = head >> 8 & kNullPid;
    const bool starts = head & 0x400000;
    if (head & 0x20) readAdaptation(packet.take(packet.byte()));
    if (!(head & 0x10)) return walk_.items.addUnlessBlank(packet);
    Stream& stream = streams_[pid];
    if (pid == 0 || pid == kServiceTablePid || stream.is_table)
      return readSections(packet, starts, stream.section);
    if (starts) stream.in_pes = stream.is_listed && packet.startsWith(kPesStart);
    if (!stream.in_pes) {
      if (pid != kNullPid || !packet.isBlank()) stream.stray = packet.hash(stream.stray);
      return;
    }
    // These two kinds have no further header.
    if (starts && (packet.skip(3).take(3).byte() | 1) != 0xbf) readPesHeader(packet, walk_.items);
    if (!stream.is_opus) walk_.payload += packet.size();
  }

  void readAdaptation(ByteCursor field) {
    const unsigned flags = field.empty() ? 0 : field.byte();
    walk_.items.addUnlessBlank(field.skip(6 * std::popcount(flags & 0x18) + (flags >> 2 & 1)));
  }

  void readSections(ByteCursor packet, bool starts, std::string& section) {
    if (starts) {
      readSections(packet.take(packet.byte()), false, section);
      walk_.items.addUnlessBlank(std::exchange(section, ""));
    }
    section += packet.text();
    while (section.size() >= 3 && section[0] != '\xff') {
      const size_t size = 3 + (ByteCursor(section).bigEndian(3) & 0xfff);
      if (section.size() < size) return;
      const ByteCursor whole = ByteCursor(section).take(size);
      try {
        readSection(whole);
      } catch (const MalformedBytes&) {
        walk_.items.add(kExtraData, whole);
      }
      section.erase(0, size);
    }
    if (section.starts_with('\xff')) walk_.items.addUnlessBlank(std::exchange(section, ""));
  }

  void readSection(ByteCursor section) {
    enum : unsigned { kProgrammes = 0, kTracks = 2, kServices = 0x42 };
    const unsigned table = section.byte();
    if (table != kProgrammes && table != kTracks && table != kServices)
      return walk_.items.add(kBroadcastData, section);
    section.skip(7);
    ByteCursor body = section.take(section.size() - 4);  // without its checksum
    if (table == kTracks) readDescriptors(body.skip(2), nullptr);
    if (table == kServices) body.skip(3);
    while (!body.empty()) {
      if (table == kProgrammes) {
        const uint64_t entry = body.bigEndian(4);
        streams_[entry & kNullPid].is_table = entry >> 16 != 0;
      } else if (table == kTracks) {
        Stream& stream = streams_[body.bigEndian(3) & kNullPid];
        stream.is_listed = true;
        readDescriptors(body, &stream);
      } else {
        readDescriptors(body.skip(3), nullptr);
      }
    }
  }

  void readDescriptors(ByteCursor& body, Stream* stream) {
    constexpr unsigned kService = 0x48;
    for (ByteCursor list = body.take(body.bigEndian(2) & 0xfff); !list.empty();) {
      const unsigned tag = list.byte();
      ByteCursor value = list.take(list.byte());
      if (stream && value.startsWith("Opus")) stream->is_opus = true;
      if (tag == kService) {
        value.skip(1);
        for (const char* name : {"service_provider", "service_name"})
          walk_.items.addTag(name, value.take(value.byte()).text());
        walk_.items.addUnlessBlank(value);
      } else if (std::ranges::none_of(kPlainDescriptors, [&](auto plain) {
                   return plain.first == tag && value.size() <= plain.second;
                 })) {
        walk_.items.addHash("broadcast notes on its tracks", value.hash(tag));
      }
    }
  }

  StructureWalk& walk_;
  std::map<unsigned, Stream> streams_;
};

// Discs put a header before each piece of sound or subtitles.
void skipSubstreamHeader(ByteCursor& packet) {
  const unsigned substream = packet.byte();
  packet.takeUpTo(substream < 0x80 ? 0 : substream >> 4 == 0xa ? 9 : substream >> 4 == 0xb ? 4 : 3);
}

}  // namespace

void walkTransportStream(StructureWalk& walk) { TransportWalker(walk).run(); }

void walkProgramStream(StructureWalk& walk) {
  enum : unsigned {
    kEnd = 0xb9,
    kPack,
    kSystem,
    kMap,
    kPrivate,
    kPadding,
    kNavigation,
    kAfterPictures = 0xf0
  };
  ByteCursor file = walk.file;
  while (true) {
    // Video CDs fill their sectors with zeros.
    while (file.startsWith("\0\0\0"sv)) file.skip(1);
    if (!file.startsWith(kPesStart) || ByteCursor(file).skip(3).byte() < kEnd) break;
    const unsigned code = file.skip(3).byte();
    if (code == kEnd) continue;
    if (code == kPack) {
      const bool mpeg2 = file.take(8).byte() >> 6 == 1;
      if (mpeg2) walk.items.addUnlessBlank(file.take(file.bigEndian(2) & 7));
      continue;
    }
    ByteCursor packet = file.take(file.bigEndian(2));
    if (code == kSystem) {
      // A list of streams, whose numbers have their first bit set.
      for (packet.skip(6); packet.size() >= 3 && ByteCursor(packet).byte() >= 0xb8;) packet.skip(3);
    } else if (code == kPadding) {
      if (packet.startsWith("\x0f")) packet.skip(1);
    } else if (code == kNavigation) {
      // A DVD's two indexes.
      if (packet.size() == 980 || packet.size() == 1018) packet.takeAll();
    } else if (code != kMap && code < kAfterPictures) {
      readPesHeader(packet, walk.items);
      if (code == kPrivate) skipSubstreamHeader(packet);
      walk.payload += packet.takeAll().size();
    }
    walk.items.addUnlessBlank(packet);
  }
  walk.items.addUnlessBlank(file);
}

}  // namespace micc
