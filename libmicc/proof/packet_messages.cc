// The part of PacketSifter that knows the messages which coders put beside a picture.
#include <algorithm>

#include "libmicc/proof/packet_sifter.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

// SEI messages about buffers, timing, entry points and checksums (annex D of H.264 and of H.265).
constexpr uint64_t kPlainMessages[] = {0, 1, 6, 7, 129, 130, 132};
// The longest is three MD5 sums.
constexpr uint64_t kMostPlainMessageBytes = 49;
constexpr size_t kUuidBytes = 16;

// What coders write about themselves.
constexpr const char* kCoderNotes[] = {"x264 - core *",
                                       "x265 (build *",
                                       "Zencoder Video Encoding System",
                                       "Lavc[0-9]*",
                                       "Lavc",
                                       "XviD[0-9][0-9][0-9][0-9]*",
                                       "DivX[0-9][0-9][0-9]*",
                                       "CS=ITU601",
                                       "ffmpeg",
                                       "CREATOR: gd-jpeg v1.0 (using IJG JPEG v*), *quality*"};
constexpr size_t kMostCoderNoteBytes = 4096;
// Apple's coder writes a few bytes of its state after this.
constexpr auto kAppleCoder = "\x47\x56\x4a\xdc\x5c\x4c\x43\x3f\x94\xef\xc5\x11\x3c\xd1\x43\xa8"sv;
constexpr size_t kMostAppleBytes = 40;
// AVCHD
constexpr auto kCamcorder = "\x17\xee\x8c\x60"sv;

// Without the 3 that follows each two zeros.
std::string unescapedUnit(std::string_view unit) {
  std::string plain;
  for (size_t at; (at = unit.find("\0\0\3"sv)) != std::string_view::npos; unit.remove_prefix(at + 3))
    plain += unit.substr(0, at + 2);
  return plain.append(unit);
}

uint64_t messageNumber(ByteCursor& bytes) {
  uint64_t sum = 0;
  for (unsigned byte = 0xff; byte == 0xff; sum += byte) byte = bytes.byte();
  return sum;
}

}  // namespace

bool isCoderNote(ByteCursor note) {
  if (note.size() > kMostCoderNoteBytes) return false;
  std::string text = note.text();
  text.erase(text.find_last_not_of("\0\n"sv) + 1);
  return std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; }) &&
         matchesAny(text, kCoderNotes);
}

void PacketSifter::siftMessages(std::string_view unit) {
  const std::string plain = unescapedUnit(unit);
  for (ByteCursor messages(plain); messages.size() > 1;) {
    const uint64_t type = messageNumber(messages);
    siftMessage(type, messages.take(messageNumber(messages)));
  }
}

void PacketSifter::siftMessage(uint64_t type, ByteCursor message) {
  if (std::ranges::count(kPlainMessages, type) && message.size() <= kMostPlainMessageBytes) return;
  switch (type) {
    case 3:
      return items_.addUnlessBlank(message, kFrameData);
    case 4:
      return siftRegistered(message);
    case 5:
      if (message.startsWith(kAppleCoder) && message.size() <= kMostAppleBytes) return;
      if (message.startsWith(kCamcorder)) return addExtra(message, "a camcorder's date and settings");
      if (!isCoderNote(ByteCursor(message).skip(kUuidBytes))) addExtra(message);
      return;
      // Another transfer curve, which the decoder reports.
    case 147:
      addCoded(message.takeUpTo(1));
      return items_.addUnlessBlank(message, kFrameData);
    // Film grain and orientation.
    case 19:
    case 47:
      addCoded(message);
      return items_.addHash("settings for how its picture is shown", message.hash(type));
    // These are repeated at each entry, so their times do not count.
    case 45:
      return items_.addHash(kStereoSettings, message.hash(type));
    case 137:
    case 144:
    case 148:
      return items_.addUnlessBlank(message, kHdrData);
    default:
      items_.addHash(kFrameData, message.hash(type), time_);
  }
}

// ITU-T T.35: a country and a maker come first.
void PacketSifter::siftRegistered(ByteCursor message) {
  if (message.startsWith("\xb5\0\x31"sv)) return siftUserData(message.skip(3));
  addExtra(message, message.startsWith("\xb5\0\x3c"sv)   ? kHdrData
                    : message.startsWith("\xb5\0\x3b"sv) ? kDolbyVision
                                                         : kFrameData);
}

// Captions are as in ATSC A/53: pieces of three bytes, most of which are filler.
void PacketSifter::siftUserData(ByteCursor data) {
  if (data.startsWith("DTG1") && data.size() <= 6)
    return items_.add("settings for how its picture is shown", data);
  if (!data.startsWith("GA94\3")) {
    if (!isCoderNote(data)) addExtra(data);
    return;
  }
  std::string captions;
  for (ByteCursor pieces = data.take(3 * (data.skip(5).take(2).byte() & 31)); !pieces.empty();) {
    const std::string piece = pieces.take(3).text();
    if (piece[0] & 4 && (piece[1] | piece[2]) & 0x7f) captions += piece;
  }
  if (!captions.empty()) addExtra(captions, "closed captions");
  if (data.size() > 1 && !data.isBlank()) addExtra(data);
}

// ITU-T T.81 annex B.
}  // namespace micc
