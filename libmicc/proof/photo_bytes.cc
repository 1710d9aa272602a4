// JPEG (ITU-T T.81), PNG and WebP.
#include "libmicc/proof/photo_bytes.h"

#include <algorithm>
#include <vector>

#include "libmicc/proof/packet_sifter.h"
#include "libmicc/video/file_kind.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

constexpr auto kJpegStart = "\xff\xd8\xff"sv;

// Phones put the video of a motion photo, or a gain map, after the picture.
void addPhotoTrailer(ByteCursor trailer, Items& items) {
  const std::string_view bytes = trailer.peek(trailer.size());
  items.addUnlessBlank(trailer, bytes.find("ftyp") != std::string_view::npos ? "the video of a motion photo"
                                : bytes.starts_with(kJpegStart)              ? kFurtherPictures
                                                                             : "extra data at its end");
}

// Apple's programs write these even if they hold nothing but a checksum.
void addPhotoshopItems(ByteCursor resources, Items& items) {
  constexpr unsigned kChecksum = 0x425;
  constexpr uint64_t kChecksumBytes = 16;
  while (resources.startsWith("8BIM")) {
    ByteCursor rest = resources;
    const unsigned id = rest.skip(4).bigEndian(2);
    const bool named = rest.bigEndian(2) != 0;
    const uint64_t size = rest.bigEndian(4);
    if (named || size > rest.size() || (size > 0 && (id != kChecksum || size != kChecksumBytes))) break;
    resources = rest.skip(size);
  }
  items.addUnlessBlank(resources, "IPTC tags");
}

// The steps are stored along the diagonals, in alternating directions.
JpegSteps readSteps(ByteCursor& table, int step_bytes) {
  JpegSteps steps{};
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int along = std::max(0, diagonal - 7); along <= std::min(diagonal, 7); ++along) {
      const int row = diagonal % 2 == 1 ? along : diagonal - along;
      steps[8 * row + diagonal - row] = std::max<float>(1, static_cast<float>(table.bigEndian(step_bytes)));
    }
  }
  return steps;
}

class JpegSifter {
 public:
  explicit JpegSifter(Items& items) : items_(items) {}

  PhotoSignal sift(std::string_view all) {
    ByteCursor file(all);
    for (file.skip(2); !file.empty();) {
      if (file.byte() != 0xff) throw MalformedBytes();
      if (file.startsWith("\xff")) continue;
      const unsigned marker = file.byte();
      if (marker == kEnd) break;
      const ByteCursor segment = file.take(file.bigEndian(2) - 2);
      marker >= kFirstApplication ? readNote(segment) : readCoding(marker, segment);
      if (marker != kScan) continue;
      // In a scan, 0xFF is followed by a zero or by the number of a restart.
      size_t end = all.find('\xff', file.position());
      while (end < all.size() - 1 && (all[end + 1] == 0 || (all[end + 1] & 0xf8) == 0xd0))
        end = all.find('\xff', end + 2);
      signal_.add(file.takeUpTo(end - file.position()));
    }
    if (!profile_.empty()) addProfileItem(profile_, items_);
    addPhotoTrailer(file, items_);
    for (size_t plane = 0; plane < std::min(plane_tables_.size(), signal_.steps.size()); ++plane)
      signal_.steps[plane] = tables_[plane_tables_[plane] & 15];
    return signal_;
  }

 private:
  enum : unsigned {
    kBaseline = 0xc0,
    kLosslessFrame = 0xc3,
    kEnd = 0xd9,
    kScan = 0xda,
    kStepTables = 0xdb,
    kFirstApplication = 0xe0
  };

  void readCoding(unsigned marker, ByteCursor segment) {
    signal_.add(segment);
    signal_.lossless |= marker == kLosslessFrame;
    if (marker >= kBaseline && marker < kLosslessFrame) {
      for (segment.skip(6); !segment.empty();) plane_tables_.push_back(segment.skip(2).byte());
    }
    while (marker == kStepTables && !segment.empty()) {
      const unsigned head = segment.byte();
      tables_[head & 15] = readSteps(segment, head >> 4 == 0 ? 1 : 2);
    }
  }

  void readNote(ByteCursor segment) {
    constexpr size_t kMostFormatNoteBytes = 14;
    constexpr auto kProfile = "ICC_PROFILE\0"sv;
    constexpr auto kXmp = "http://ns.adobe.com/xap/1.0/\0"sv;
    constexpr auto kPhotoshop = "Photoshop 3.0\0"sv;
    const bool brief = segment.size() <= kMostFormatNoteBytes;
    if ((brief && (segment.startsWith("JFIF") || segment.startsWith("AVI1"))) || isCoderNote(segment)) return;
    // It says whether the channels are RGB or YCbCr.
    if (brief && segment.startsWith("Adobe")) return signal_.add(segment);
    if (segment.startsWith("Exif\0"sv)) return addExifItems(segment.text(), items_);
    if (segment.startsWith(kXmp)) return items_.add(kXmpTags, segment.skip(kXmp.size()));
    if (segment.startsWith(kPhotoshop)) return addPhotoshopItems(segment.skip(kPhotoshop.size()), items_);
    if (segment.startsWith(kProfile)) {
      profile_ += segment.skip(kProfile.size() + 2).text();
    } else {
      items_.addUnlessBlank(segment, segment.startsWith("MPF\0"sv) ? kFurtherPictures : kExtraData);
    }
  }

  Items& items_;
  PhotoSignal signal_;
  std::string profile_;  // which may come in pieces
  std::array<std::optional<JpegSteps>, 16> tables_;
  std::vector<unsigned> plane_tables_;
};

PhotoSignal siftWebp(ByteCursor file, Items& items) {
  constexpr uint64_t kHeaderChunkBytes = 10;
  PhotoSignal signal;
  ByteCursor chunks = file.take(file.skip(4).littleEndian(4)).skip(4);
  for (bool coded = false; !chunks.empty();) {
    const std::string id = chunks.take(4).text();
    const ByteCursor chunk = chunks.take(chunks.littleEndian(4));
    chunks.takeUpTo(chunk.size() % 2);
    if (!coded && (id == "ALPH" || id == "VP8 " || id == "VP8L")) {
      signal.add(chunk);
      signal.lossless = id == "VP8L";
      coded = id != "ALPH";
    } else if (id == "EXIF") {
      addExifItems(chunk.text(), items);
    } else if (id == "ICCP") {
      addProfileItem(chunk.text(), items);
    } else if (id != "VP8X" || chunk.size() != kHeaderChunkBytes) {
      items.add(id == "XMP " ? kXmpTags : kExtraData, chunk);
    }
  }
  addPhotoTrailer(file, items);
  return signal;
}

}  // namespace

PhotoSignal siftJpeg(std::string_view file, Items& items) { return JpegSifter(items).sift(file); }

PhotoSignal siftPng(std::string_view file, Items& items) {
  constexpr const char* kCodingChunks[] = {"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM"};
  constexpr const char* kPlainChunks[] = {"pHYs", "sRGB", "sBIT", "bKGD"};
  constexpr uint64_t kMostPlainBytes = 9;
  PhotoSignal signal{.lossless = true};
  ByteCursor chunks = ByteCursor(file).skip(8);
  for (std::string type; type != "IEND"; chunks.skip(4)) {
    const ByteCursor chunk = chunks.take(4 + chunks.bigEndian(4));
    const ByteCursor body = ByteCursor(chunk).skip(4);
    type = chunk.peek(4);
    if (matchesAny(type, kCodingChunks)) {
      signal.add(chunk);
    } else if (type == "eXIf") {
      addExifItems(body.text(), items);
    } else if (!matchesAny(type, kPlainChunks) || body.size() > kMostPlainBytes) {
      items.add(type == "iCCP" ? kColourProfile : kExtraData, chunk);
    }
  }
  addPhotoTrailer(chunks, items);
  return signal;
}

PhotoSignal siftPhoto(std::string_view file, Items& items) {
  std::string_view doubt = kUnknownContainer;
  try {
    if (file.starts_with(kJpegStart)) return siftJpeg(file, items);
    if (file.starts_with("\x89PNG")) return siftPng(file, items);
    if (file.starts_with("RIFF")) return siftWebp(file, items);
    if (isHeif(file)) return siftHeif(file, items);
  } catch (const MalformedBytes&) {
    doubt = kDamagedPart;
  }
  PhotoSignal whole;
  whole.add(file);
  items.addHash(doubt, whole.hash);
  return whole;
}

}  // namespace micc
