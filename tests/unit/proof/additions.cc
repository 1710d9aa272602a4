#include "tests/unit/proof/additions.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <vector>

namespace micc {
namespace {

using namespace std::string_literals;

std::string bigBytes(uint64_t value, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(value >> 8 * width);
  return bytes;
}

std::string littleBytes(uint64_t value, int width) {
  std::string bytes = bigBytes(value, width);
  return {bytes.rbegin(), bytes.rend()};
}

std::string boxOf(const std::string& id, const std::string& body) {
  return bigBytes(8 + body.size(), 4) + id + body;
}
std::string elementOf(const std::string& id, const std::string& body) {
  return id + '\1' + bigBytes(body.size(), 7) + body;
}
std::string chunkOf(const std::string& id, const std::string& body) {
  return id + littleBytes(body.size(), 4) + body;
}

// A box, element or chunk. Its size is written from `size_at` to `body`.
struct FilePart {
  std::string id;
  size_t begin, size_at, body, end;
  int parent;
  bool has_parts;
};

// A parser of its own, so that it shares no mistake with the one under test.
class FileEditor {
 public:
  FileEditor(std::string_view bytes, std::mt19937& random) : file(bytes), random_(random) {
    // Without zeros, these hold no start code.
    for (size_t size = 8 + 2 * below(20); secret_.size() < size;)
      secret_ += static_cast<char>(0x21 + below(0xd0));
    for (int i = 0; i < 12; ++i) word_ += static_cast<char>('a' + below(26));
    mp4_ = file.compare(4, 4, "ftyp") == 0;
    matroska_ = file.starts_with("\x1a\x45\xdf\xa3");
    avi_ = file.starts_with("RIFF");
    parse();
  }

  std::string addAny() {
    kinds_["a trailer"] = [&] { file += secret_; };
    if (mp4_) offerMp4();
    if (matroska_) offerMatroska();
    if (avi_) offerAvi();
    if (file.starts_with("FLV")) offerFlv();
    if (file.starts_with("G@")) offerTransportStream();
    if (file.starts_with("\0\0\1\xba"s))
      kinds_["padding"] = [&] {
        file.insert(2048 * below(file.size() / 2048) + 2048,
                    "\0\0\1\xbe"s + bigBytes(secret_.size(), 2) + secret_);
      };
    if (file.starts_with("\x30\x26\xb2\x75"))
      kinds_["an object"] = [&] { file += word_ + "GUID" + littleBytes(24 + secret_.size(), 8) + secret_; };
    if (file.starts_with("GIF"))
      kinds_["a comment"] = [&] { file.insert(file.size() - 1, "!\xfe\x0c" + word_ + '\0'); };
    const auto chosen = std::next(kinds_.begin(), below(kinds_.size()));
    chosen->second();
    return chosen->first + where_;
  }

  uint64_t number(size_t at, int width) const {
    uint64_t value = 0;
    for (const uint8_t byte : file.substr(at, width)) value = value << 8 | byte;
    return value;
  }

  void write(size_t at, int width, uint64_t value) { file.replace(at, width, bigBytes(value, width)); }

  int first(const std::string& id) const {
    return std::ranges::find(parts, id, &FilePart::id) - parts.begin();
  }

  std::string file;
  std::vector<FilePart> parts;

 private:
  size_t below(size_t limit) { return random_() % limit; }

  void parse() {
    parts.clear();
    if (mp4_ || matroska_ || avi_) parse(0, file.size(), -1);
  }

  void parse(size_t at, size_t end, int parent) {
    static const std::map<std::string, size_t> kFields = {{"moov", 0},
                                                          {"trak", 0},
                                                          {"mdia", 0},
                                                          {"minf", 0},
                                                          {"stbl", 0},
                                                          {"dinf", 0},
                                                          {"edts", 0},
                                                          {"udta", 0},
                                                          {"meta", 4},
                                                          {"ilst", 0},
                                                          {"stsd", 8},
                                                          {"avc1", 78},
                                                          {"mp4a", 28},
                                                          {"RIFF", 4},
                                                          {"LIST", 4},
                                                          {"\x18\x53\x80\x67", 0},
                                                          {"\x15\x49\xa9\x66", 0},
                                                          {"\x16\x54\xae\x6b", 0},
                                                          {"\xae", 0},
                                                          {"\xe0", 0},
                                                          {"\xe1", 0},
                                                          {"\x1f\x43\xb6\x75", 0},
                                                          {"\x12\x54\xc3\x67", 0},
                                                          {"\x73\x73", 0},
                                                          {"\x67\xc8", 0}};
    const auto widthAt = [&](size_t place) {
      return std::countl_zero(static_cast<uint8_t>(file[place])) + 1;
    };
    while (at < end) {
      FilePart part{file.substr(at + 4, 4), at, at, at + 8, at + number(at, 4), parent, false};
      if (avi_) {
        const size_t size = __builtin_bswap32(number(at + 4, 4));
        part = {file.substr(at, 4), at, at + 4, at + 8, at + 8 + size + size % 2, parent, false};
      } else if (matroska_) {
        const size_t size_at = at + widthAt(at);
        const int width = widthAt(size_at);
        const size_t size = number(size_at, width) - (uint64_t{1} << 7 * width);
        part = {file.substr(at, size_at - at), at,     size_at, size_at + width,
                size_at + width + size,        parent, false};
      }
      // QuickTime's description of sound has further fields.
      part.has_parts = kFields.contains(part.id) && !(part.id == "mp4a" && number(part.body + 8, 2) > 0);
      parts.push_back(part);
      if (part.has_parts)
        parse(part.body + kFields.at(part.id), part.end, static_cast<int>(parts.size()) - 1);
      at = part.end;
    }
  }

  int any(const std::function<bool(const FilePart&)>& suits) {
    std::vector<int> found;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (suits(parts[i])) found.push_back(static_cast<int>(i));
    }
    const int chosen = found.at(below(found.size()));
    where_ = " at byte " + std::to_string(parts[chosen].begin);
    return chosen;
  }

  int anyOf(const std::vector<std::string>& ids) {
    return any([&](const FilePart& part) { return std::ranges::count(ids, part.id) > 0; });
  }

  int anyParent() {
    return any([](const FilePart& part) { return part.has_parts; });
  }

  // Within part `inside`, and so within its parents. With `joins`, an MP4 sample that starts there grows.
  void insert(int inside, size_t at, const std::string& bytes, bool joins = false) {
    for (const FilePart& part : parts) {
      for (size_t entry = part.body + 8; part.id == "stco" && entry < part.end; entry += 4) {
        if (number(entry, 4) >= at + joins) write(entry, 4, number(entry, 4) + bytes.size());
      }
    }
    file.insert(at, bytes);
    for (size_t growth = bytes.size(); inside >= 0; inside = parts[inside].parent) {
      const FilePart& part = parts[inside];
      const size_t size = part.end - part.body + growth;
      if (mp4_) write(part.size_at, 4, size + 8);
      if (avi_) file.replace(part.size_at, 4, littleBytes(size, 4));
      if (!matroska_) continue;
      file.replace(part.size_at, part.body - part.size_at, '\1' + bigBytes(size, 7));
      growth += 8 - (part.body - part.size_at);
    }
    parse();
  }

  void append(int inside, const std::string& bytes) { insert(inside, parts[inside].end, bytes); }

  // Of H.264: a message with user data, one of a reserved type, or a unit of an unspecified type.
  std::string anyUnit() {
    const std::string message = "0123456789abcdef" + secret_;
    const std::string head = std::vector{"\6\5"s, "\6\4"s, "\6\xf0"s, "\x18\1"s}[below(4)];
    return head + static_cast<char>(message.size()) + message + '\x80';
  }

  std::string anyUnitAfterLength() {
    const std::string unit = anyUnit();
    return bigBytes(unit.size(), 4) + unit;
  }

  void offerMp4() {
    kinds_["a box"] = [&] { append(anyParent(), boxOf("X" + word_.substr(0, 3), secret_)); };
    kinds_["a last box"] = [&] { file += boxOf(below(2) ? "uuid" : "mdat", secret_ + secret_); };
    kinds_["free space"] = [&] { append(anyParent(), boxOf(below(2) ? "free" : "skip", secret_)); };
    kinds_["bytes in a box"] = [&] {
      append(anyOf({"mvhd", "tkhd", "mdhd", "stts", "stss", "stsc", "stsz", "avcC", "esds", "vmhd", "smhd",
                    "pasp", "dref", "mdat", "trak", "moov", "stbl"}),
             secret_);
    };
    kinds_["a tag"] = [&] {
      append(first("moov"), boxOf("udta", boxOf("\251" + word_.substr(0, 3), "\0\x0c\0\0"s + word_)));
    };
    kinds_["bytes between samples"] = [&] { insert(first("mdat"), anyChunk(), secret_); };
    kinds_["a track"] = [&] { addMp4Track(); };
    for (const bool trails : {false, true}) {
      if (!trails && first("avcC") == std::ssize(parts)) continue;
      kinds_[trails ? "bytes after a frame" : "a unit"] = [&, trails] {
        const size_t size_at = parts[first("stsz")].body + 12;
        const size_t size = number(size_at, 4);
        const std::string added = trails ? secret_ : anyUnitAfterLength();
        write(size_at, 4, size + added.size());
        insert(first("mdat"), number(parts[first("stco")].body + 8, 4) + (trails ? size : 0), added, !trails);
      };
    }
  }

  size_t anyChunk() {
    const size_t table = parts[anyOf({"stco"})].body;
    return number(table + 8 + 4 * below(number(table + 4, 4)), 4);
  }

  void addMp4Track() {
    const auto words = [](const std::vector<uint64_t>& values) {
      std::string bytes;
      for (const uint64_t value : values) bytes += bigBytes(value, 4);
      return bytes;
    };
    const auto track = [&](size_t offset) {
      const std::string tables =
          boxOf("stsd", words({0, 1}) + boxOf("gpmd", words({0, 1, 0}))) +
          boxOf("stts", words({0, 1, 1, 100})) + boxOf("stsc", words({0, 1, 1, 1, 1})) +
          boxOf("stsz", words({0, secret_.size(), 1})) + boxOf("stco", words({0, 1, offset}));
      return boxOf("trak", boxOf("tkhd", words({0, 0, 0, 99}) + std::string(68, '\0')) +
                               boxOf("mdia", boxOf("mdhd", words({0, 0, 0, 1000, 100, 0x55c40000})) +
                                                 boxOf("hdlr", words({0, 0}) + "meta" + words({0, 0, 0, 0})) +
                                                 boxOf("minf", boxOf("stbl", tables))));
    };
    append(first("moov"), track(file.size() + track(0).size() + 8));
    file += boxOf("mdat", secret_);
  }

  void offerMatroska() {
    // The indexes would point to the wrong places.
    for (const FilePart& part : parts) {
      if (part.id != "\x11\x4d\x9b\x74" && part.id != "\x1c\x53\xbb\x6b") continue;
      file.replace(part.begin, part.end - part.begin,
                   elementOf("\xec", std::string(part.end - part.begin - 9, '\0')));
    }
    parse();
    kinds_["an element"] = [&] { append(anyParent(), elementOf("\x3f" + word_.substr(0, 2), secret_)); };
    kinds_["a void"] = [&] { append(anyParent(), elementOf("\xec", secret_)); };
    kinds_["a tag"] = [&] {
      append(first("\x12\x54\xc3\x67"),
             elementOf("\x73\x73",
                       elementOf("\x67\xc8", elementOf("\x45\xa3", "NOTE") +
                                                 elementOf(below(2) ? "\x44\x87" : "\x44\x85", word_))));
    };
    kinds_["an attachment"] = [&] {
      append(first("\x18\x53\x80\x67"),
             elementOf("\x19\x41\xa4\x69", elementOf("\x61\xa7", elementOf("\x46\x5c", secret_))));
    };
    kinds_["a track"] = [&] {
      const bool text = below(2);
      append(anyOf({"\x1f\x43\xb6\x75"}), elementOf("\xa3", "\x89\0\0\x80"s + (text ? word_ : secret_)));
      append(first("\x16\x54\xae\x6b"),
             elementOf("\xae", elementOf("\xd7", "\x09") + elementOf("\x83", text ? "\x11" : "\x12") +
                                   elementOf("\x86", text ? "S_TEXT/UTF8" : "B_DATA")));
    };
    kinds_["bytes after a frame"] = [&] { append(anyOf({"\xa3"}), secret_); };
    if (file.find("V_MPEG4/ISO/AVC") == std::string::npos) return;
    kinds_["a unit"] = [&] {
      const int block =
          any([&](const FilePart& part) { return part.id == "\xa3" && file[part.body] == '\x81'; });
      insert(block, parts[block].body + 4, anyUnitAfterLength());
    };
  }

  void offerAvi() {
    kinds_["a chunk"] = [&] {
      append(anyParent(), chunkOf(below(2) ? "JUNK" : "X" + word_.substr(0, 3), secret_));
    };
    kinds_["bytes in a chunk"] = [&] { append(anyOf({"avih", "strh", "idx1", "JUNK"}), secret_ + secret_); };
    kinds_["a tag"] = [&] { append(0, chunkOf("LIST", "INFO" + chunkOf("ICMT", word_))); };
  }

  void offerFlv() {
    std::vector<size_t> tags, frames;
    for (size_t at = 13; at < file.size(); at += 15 + number(at + 1, 3)) {
      tags.push_back(at);
      if (file[at] == 9 && (number(at + 11, 2) & 0xfff) == 0x701) frames.push_back(at);
    }
    const auto replace = [&](size_t at, size_t size, char type, const std::string& body) {
      file.replace(
          at, size,
          type + bigBytes(body.size(), 3) + file.substr(at + 4, 7) + body + bigBytes(11 + body.size(), 4));
    };
    kinds_["a tag of an unknown type"] = [=, this] { replace(tags[below(tags.size())], 0, 11, secret_); };
    kinds_["a cue point"] = [=, this] {
      replace(tags[below(tags.size())], 0, 18, "\2\0\x0aonCuePoint\2\0\x0c"s + word_);
    };
    if (frames.empty()) return;
    kinds_["a unit"] = [=, this] {
      const size_t at = frames[below(frames.size())];
      const size_t size = number(at + 1, 3);
      replace(at, 15 + size, 9, file.substr(at + 11, size).insert(5, anyUnitAfterLength()));
    };
  }

  size_t anyPacket(const std::function<bool(size_t)>& suits) {
    std::vector<size_t> found;
    for (size_t at = 0; at < file.size(); at += 188) {
      if (suits(at)) found.push_back(at);
    }
    return found.at(below(found.size()));
  }

  void offerTransportStream() {
    const auto pidAt = [this](size_t at) { return number(at + 1, 2) & 0x1fff; };
    // With room for the largest addition.
    const auto isStuffed = [this](size_t at) { return file[at + 3] & 0x20 && number(at + 4, 1) > 90; };
    kinds_["a packet"] = [&] {
      const std::string packet =
          'G' + bigBytes(below(2) ? 0x1fff : 0x200 + below(0x800), 2) + '\x10' + secret_;
      file.insert(188 * (3 + below(file.size() / 188 - 3)),
                  packet + std::string(188 - packet.size(), '\xff'));
    };
    kinds_["bytes in stuffing"] = [=, this] {
      file.replace(anyPacket(isStuffed) + 20, secret_.size(), secret_);
    };
    kinds_["a descriptor"] = [=, this] {
      const size_t at = anyPacket([&](size_t each) { return pidAt(each) == 0x1000; }) + 5;
      std::string table = file.substr(at, (number(at + 1, 2) & 0xfff) - 1);
      const std::string descriptor = "\xe7" + bigBytes(secret_.size(), 1) + secret_;
      table.insert(12, descriptor);
      for (const int length_at : {2, 11})
        table[length_at] = static_cast<char>(table[length_at] + descriptor.size());
      uint32_t checksum = ~0U;
      for (size_t bit = 0; bit < 8 * table.size(); ++bit)
        checksum = checksum << 1 ^ ((checksum >> 31 ^ table[bit / 8] >> (7 - bit % 8)) & 1 ? 0x04c11db7 : 0);
      file.replace(at, table.size() + 4, table + bigBytes(checksum, 4));
    };
    if (file.find("\x1b\xe1\x00"s) == std::string::npos) return;
    kinds_["a unit"] = [=, this] {
      // In place of stuffing, at the end of a frame.
      const size_t at = anyPacket([&](size_t each) { return pidAt(each) == 0x100 && isStuffed(each); });
      const std::string unit = "\0\0\1"s + anyUnit();
      write(at + 4, 1, number(at + 4, 1) - unit.size());
      file.insert(at + 188, unit).erase(at + 14, unit.size());
    };
  }

  std::mt19937& random_;
  std::string secret_, word_, where_;
  bool mp4_, matroska_, avi_;
  std::map<std::string, std::function<void()>> kinds_;
};

}  // namespace

Addition addSomething(std::string_view file, std::mt19937& random) {
  FileEditor editor(file, random);
  std::string what = editor.addAny();
  return {std::move(editor.file), std::move(what)};
}

std::string withShorterEdit(std::string_view file, double share) {
  std::mt19937 unused;
  FileEditor editor(file, unused);
  const size_t at = editor.parts.at(editor.first("elst")).body + 8;
  editor.write(at, 4, static_cast<uint64_t>(share * static_cast<double>(editor.number(at, 4))));
  return editor.file;
}

}  // namespace micc
