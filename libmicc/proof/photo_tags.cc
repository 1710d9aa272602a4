// EXIF (CIPA DC-008), which is laid out as a TIFF file, and ICC profiles.
#include <algorithm>
#include <cmath>
#include <set>

#include "libmicc/proof/photo_bytes.h"
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

constexpr std::string_view kExifTags = "EXIF tags of its own";

// Sizes, sampling, orientation, resolution, colour space and versions. A coder writes them for its own
// picture, and none takes more than kMostCodingTagBytes.
constexpr unsigned kCodingTags[] = {0x100, 0x101, 0x102, 0x103,  0x106,  0x112,  0x115,  0x11a,  0x11b,
                                    0x128, 0x212, 0x213, 0x9000, 0x9101, 0xa000, 0xa001, 0xa002, 0xa003};
constexpr uint64_t kMostCodingTagBytes = 8;

class ExifWalk {
 public:
  ExifWalk(ByteCursor tiff, Items& items) : tiff_(tiff), items_(items), big_endian_(tiff.startsWith("MM")) {}

  void run() {
    ByteCursor header = use(0, 8);
    readDirectory(number(header.skip(4), 4), kMain);
    used_.forEachGap(tiff_, [&](ByteCursor gap) { items_.addUnlessBlank(gap, kExifTags); });
  }

 private:
  // Those with a number are named by the tag that leads to them.
  enum Directory : unsigned { kMain, kPreview, kCamera = 0x8769, kPlace = 0x8825, kInteroperation = 0xa005 };

  uint64_t number(ByteCursor& from, int bytes) const {
    return big_endian_ ? from.bigEndian(bytes) : from.littleEndian(bytes);
  }

  // Each byte counts once towards the work, however often tags point at it.
  ByteCursor use(uint64_t offset, uint64_t size) {
    const ByteCursor part = ByteCursor(tiff_).skip(offset).take(size);
    if ((bytes_read_ += size) > 2 * tiff_.size()) throw MalformedBytes();
    used_.add(part.position(), part.position() + size);
    return part;
  }

  void readDirectory(uint64_t offset, Directory directory) {
    constexpr uint64_t kEntryBytes = 12;
    constexpr unsigned kPreviewStart = 0x201;
    constexpr unsigned kPreviewLength = 0x202;
    if (!visited_.insert(directory).second) throw MalformedBytes();
    ByteCursor count = use(offset, 2);
    ByteCursor entries = use(offset + 2, number(count, 2) * kEntryBytes + 4);
    uint64_t preview = 0;
    while (entries.size() > 4) {
      ByteCursor entry = entries.take(kEntryBytes);
      const unsigned tag = number(entry, 2);
      const uint64_t field = number(ByteCursor(entry).skip(6), 4);
      if (tag == kCamera || tag == kPlace || tag == kInteroperation) {
        readDirectory(field, static_cast<Directory>(tag));
      } else if (tag == kPreviewStart) {
        preview = field;
      } else if (tag == kPreviewLength) {
        // It can show what an edit has cut from the picture.
        items_.add(kPreviewPicture, use(preview, field));
      } else {
        addTag(directory, tag, valueOf(entry));
      }
    }
    if (const uint64_t next = number(entries, 4); next != 0 && directory == kMain)
      readDirectory(next, kPreview);
  }

  // With its numbers in big-endian order.
  std::string valueOf(ByteCursor entry) {
    // By type: the bytes of each number, and the numbers of each value.
    constexpr std::array<int, 14> kWidths = {1, 1, 1, 2, 4, 4, 1, 1, 2, 4, 4, 4, 8, 4};
    const uint64_t type = number(entry, 2);
    const int width = type < kWidths.size() ? kWidths[type] : 1;
    const bool fraction = type == 5 || type == 10;
    const uint64_t size = number(entry, 4) * width * (fraction ? 2 : 1);
    std::string value = (size <= 4 ? entry.take(size) : use(number(entry, 4), size)).text();
    for (auto first = value.begin(); !big_endian_ && first != value.end(); first += width)
      std::reverse(first, first + width);
    return value;
  }

  void addTag(Directory directory, unsigned tag, const std::string& value) {
    constexpr unsigned kTaken = 0x9003;
    const bool describes_coding = directory == kInteroperation || std::ranges::count(kCodingTags, tag) > 0;
    if (describes_coding && value.size() <= kMostCodingTagBytes) return;
    const std::string_view phrase = directory == kPlace ? "the place where it was taken"
                                    : tag == kTaken     ? "its own date of taking"
                                                        : kExifTags;
    items_.addHash(phrase, ByteCursor(value).hash(uint64_t{directory} << 16 | tag));
  }

  ByteCursor tiff_;
  Items& items_;
  bool big_endian_;
  ByteRanges used_;
  uint64_t bytes_read_ = 0;
  std::set<Directory> visited_;
};

// By its red and green, since makers name and describe it in many ways.
bool isSrgbProfile(ByteCursor profile) {
  // The longest in common use has 3,144 bytes.
  constexpr uint64_t kMostBytes = 4096;
  constexpr double kRounding = 0.002;
  constexpr std::pair<std::string_view, double> kPrimaries[] = {{"rXYZ", 0.4361}, {"gXYZ", 0.3851}};
  ByteCursor table = profile;
  if (profile.size() > kMostBytes || table.bigEndian(4) != profile.size()) return false;
  size_t matched = 0;
  for (uint64_t tags = table.skip(124).bigEndian(4); tags > 0; --tags) {
    ByteCursor tag = table.take(12);
    for (const auto& [name, x] : kPrimaries) {
      if (!tag.startsWith(name)) continue;
      const uint64_t stated = ByteCursor(profile).skip(tag.skip(4).bigEndian(4) + 8).bigEndian(4);
      matched += std::abs(static_cast<double>(stated) / 65536 - x) < kRounding;
    }
  }
  return matched == std::size(kPrimaries);
}

}  // namespace

void addExifItems(std::string_view exif, Items& items) {
  constexpr size_t kPrefixBytes = 6;
  ByteCursor tiff(exif);
  try {
    ExifWalk(tiff.skip(tiff.startsWith("Exif") ? kPrefixBytes : 0), items).run();
  } catch (const MalformedBytes&) {
    items.addUnlessBlank(tiff, kExifTags);
  }
}

void addProfileItem(std::string_view profile, Items& items) {
  try {
    if (!isSrgbProfile(profile)) items.add(kColourProfile, profile);
  } catch (const MalformedBytes&) {
    items.add(kColourProfile, profile);
  }
}

}  // namespace micc
