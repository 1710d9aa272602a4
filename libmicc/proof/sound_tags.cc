#include "libmicc/proof/sound_tags.h"

#include <unistr.h>

#include <string>
#include <vector>

namespace micc {
namespace {

// A longer text is known by its hash.
constexpr uint64_t kMostId3TextBytes = 1 << 20;
constexpr uint64_t kId3v1Bytes = 128;

enum Id3Encoding : unsigned { kLatin1, kMarkedUtf16, kBigUtf16, kUtf8 };

// Seven bits in each of four bytes.
uint64_t syncSafe(ByteCursor& bytes) {
  uint64_t value = 0;
  for (int count = 0; count < 4; ++count) value = value << 7 | (bytes.byte() & 0x7f);
  return value;
}

// Up to a terminator or the end, as UTF-8.
std::string takeId3Text(ByteCursor& bytes, unsigned encoding) {
  if (encoding > kUtf8) throw MalformedBytes();
  const int width = encoding == kMarkedUtf16 || encoding == kBigUtf16 ? 2 : 1;
  const bool little = encoding == kMarkedUtf16 && bytes.startsWith("\xff\xfe");
  if (little || (encoding == kMarkedUtf16 && bytes.startsWith("\xfe\xff"))) bytes.skip(2);
  std::vector<uint16_t> units;
  while (!bytes.empty()) {
    const auto unit = static_cast<uint16_t>(little ? bytes.littleEndian(width) : bytes.bigEndian(width));
    if (unit == 0) break;
    if (units.size() == kMostId3TextBytes) throw MalformedBytes();
    units.push_back(unit);
  }
  if (encoding == kUtf8 || units.empty()) return {units.begin(), units.end()};
  std::vector<uint8_t> text(3 * units.size());
  size_t length = text.size();
  if (!u16_to_u8(units.data(), units.size(), text.data(), &length)) throw MalformedBytes();
  return {text.data(), text.data() + length};
}

// False if it is of a kind that is not text or a picture. The ids of version 2.2 have three letters.
bool readId3Frame(const std::string& id, ByteCursor body, Items& items) {
  constexpr const char* kCoder[] = {"TSSE", "TSS"};
  constexpr const char* kWithLanguage[] = {"COMM", "COM", "USLT", "ULT"};
  constexpr const char* kNamed[] = {"TXXX", "TXX"};
  if (id == "APIC" || id == "PIC") {
    const unsigned encoding = body.byte();
    id == "PIC" ? void(body.skip(3)) : void(takeId3Text(body, kLatin1));
    items.addTag("title", takeId3Text(body.skip(1), encoding));
    items.add(kCoverPicture, body);
    return true;
  }
  const bool with_language = matchesAny(id, kWithLanguage);
  if (id[0] != 'T' && !with_language) return false;
  const unsigned encoding = body.byte();
  std::string name = matchesAny(id, kCoder) ? "encoder" : id;
  if (with_language || matchesAny(id, kNamed)) name = takeId3Text(body.skip(with_language ? 3 : 0), encoding);
  // The demuxer reports only the first of several values.
  while (!body.empty()) items.addTag(name.empty() ? id : name, takeId3Text(body, encoding));
  return true;
}

void readId3Frames(ByteCursor frames, unsigned version, Items& items) {
  while (!frames.empty() && frames.peek(1)[0] != '\0') {
    const std::string id = frames.take(version == 2 ? 3 : 4).text();
    const uint64_t size = version == 4 ? syncSafe(frames) : frames.bigEndian(version == 2 ? 3 : 4);
    const bool plain = version == 2 || frames.skip(1).byte() == 0;  // not compressed, for example
    const ByteCursor body = frames.take(size);
    if (!plain || !readId3Frame(id, body, items))
      items.addHash(kBinaryTags, body.hash(ByteCursor(id).hash()));
  }
  items.addUnlessBlank(frames);
}

void readId3v1(ByteCursor tag, Items& items) {
  constexpr unsigned kNoGenre = 255;
  tag.skip(3);
  for (const char* name : {"title", "artist", "album"}) items.addTag(name, tag.take(30).text());
  items.addTag("date", tag.take(4).text());
  const bool numbered = tag.peek(29).back() == '\0';
  items.addTag("comment", tag.take(numbered ? 29 : 30).text());
  if (const unsigned track = numbered ? tag.byte() : 0; track != 0)
    items.addTag("track", std::to_string(track));
  if (const unsigned genre = tag.byte(); genre != kNoGenre)
    items.addTag("genre number", std::to_string(genre));
}

}  // namespace

void readVorbisComments(ByteCursor packet, Items& items) {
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

void readId3v2(ByteCursor& bytes, Items& items) {
  constexpr unsigned kFooter = 0x10;
  while (bytes.startsWith("ID3")) {
    const unsigned version = bytes.skip(3).byte();
    const unsigned flags = bytes.skip(1).byte();
    const ByteCursor frames = bytes.take(syncSafe(bytes));
    if (flags & kFooter) bytes.skip(10);
    try {
      if (version < 2 || version > 4 || (flags & ~kFooter) != 0) throw MalformedBytes();
      readId3Frames(frames, version, items);
    } catch (const MalformedBytes&) {
      items.add(kBinaryTags, frames);
    }
  }
}

ByteCursor withoutId3(ByteCursor file, Items& items) {
  readId3v2(file, items);
  if (file.size() < kId3v1Bytes) return file;
  ByteCursor tag = file;
  const ByteCursor between = tag.take(file.size() - kId3v1Bytes);
  if (!tag.startsWith("TAG")) return file;
  readId3v1(tag, items);
  return between;
}

}  // namespace micc
