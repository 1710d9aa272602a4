// HEIC and AVIF: ISO/IEC 23008-12. A file is a list of items, each of which lies anywhere in its data.
#include <map>

#include "libmicc/proof/packet_sifter.h"
#include "libmicc/proof/photo_bytes.h"
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

// For brands, and for the names of handlers and items.
constexpr int kMostHeifNameBytes = 96;

struct HeifItem {
  std::string type;
  bool in_header = false;  // its extents count from the start of the box idat
  std::vector<std::pair<uint64_t, uint64_t>> extents;
  std::set<uint64_t> tiles;
  bool preview = false;
};

class HeifWalk {
 public:
  HeifWalk(ByteCursor file, Items& items) : items_(items), walk_{file, items, 0, used_, {}} {}

  PhotoSignal run() {
    const auto bound = [this](void (HeifWalk::*read)(ByteCursor&)) {
      return [this, read](ByteCursor& body) { (this->*read)(body); };
    };
    tree_.walk({
        {"file", "ftyp", PartTree::fields(kMostHeifNameBytes)},
        {"file", "meta", tree_.parts(4)},
        {"file", "mdat", [this](ByteCursor& body) { stores_.push_back(body.takeAll()); }, true},
        {"file", "mpvd", tree_.content("the video of a motion photo")},
        {"*", "free|skip", PartTree::padding(), true},
        {"meta", "hdlr|dinf", PartTree::fields(kMostHeifNameBytes)},
        {"meta", "pitm", [this](ByteCursor& body) { primary_ = body.bigEndian(idBytes(body, 1)); }},
        {"meta", "idat", [this](ByteCursor& body) { stores_.push_back(header_data_ = body.takeAll()); }},
        {"meta", "iloc", bound(&HeifWalk::readLocations)},
        {"meta", "iref", bound(&HeifWalk::readReferences)},
        {"meta", "iinf", [this](ByteCursor& body) { tree_.readParts("iinf", body.skip(idBytes(body, 1))); }},
        {"iinf", "infe", bound(&HeifWalk::readType), true},
        {"meta", "iprp", tree_.parts()},
        {"iprp", "ipco", tree_.parts()},
        {"iprp", "ipma", bound(&HeifWalk::readAssociations)},
        {"ipco", "hvcC|av1C", bound(&HeifWalk::readSettings), true},
        {"ipco", "ispe|pixi|irot|imir|pasp", [this](ByteCursor& body) { signal_.add(body.takeUpTo(12)); },
         true},
        {"ipco", "colr", bound(&HeifWalk::readColours), true},
        {"ipco", "clap", tree_.content("more picture beyond the edges that a viewer shows"), true},
        {"ipco", "auxC", tree_.content(kFurtherPictures), true},
        {"ipco", "clli|mdcv", tree_.content(kHdrData), true},
    });
    if (walk_.damaged) throw MalformedBytes();
    const std::set<uint64_t>& tiles = listed_[primary_].tiles;
    for (const auto& [id, item] : listed_) addItem(item, id == primary_ || tiles.contains(id));
    for (const ByteCursor store : stores_)
      used_.forEachGap(store, [&](ByteCursor gap) { items_.addUnlessBlank(gap); });
    return signal_;
  }

 private:
  // Consumes the version and flags. From version `wide` on, numbers of items have 32 bits.
  static int idBytes(ByteCursor& body, unsigned wide) { return body.take(4).byte() >= wide ? 4 : 2; }

  void readLocations(ByteCursor& body) {
    const unsigned version = ByteCursor(body).byte();
    const int id_bytes = idBytes(body, 2);
    const auto widths = static_cast<int>(body.bigEndian(2));
    const int length_bytes = widths >> 8 & 15;
    if (length_bytes == 0) throw MalformedBytes();
    for (uint64_t count = body.bigEndian(id_bytes); count > 0; --count) {
      HeifItem& item = listed_[body.bigEndian(id_bytes)];
      item.in_header = version > 0 && body.bigEndian(2) != 0;
      const uint64_t base = body.skip(2).bigEndian(widths >> 4 & 15);
      for (uint64_t extents = body.bigEndian(2); extents > 0; --extents) {
        const uint64_t offset = body.skip(version > 0 ? widths & 15 : 0).bigEndian(widths >> 12);
        item.extents.emplace_back(base + offset, body.bigEndian(length_bytes));
      }
    }
  }

  void readReferences(ByteCursor& body) {
    for (const int id_bytes = idBytes(body, 1); !body.empty();) {
      ContainerPart reference = splitBox(body);
      HeifItem& from = listed_[reference.body.bigEndian(id_bytes)];
      from.preview |= reference.id == "thmb";
      for (uint64_t count = reference.body.bigEndian(2); count > 0; --count) {
        const uint64_t to = reference.body.bigEndian(id_bytes);
        if (reference.id != "dimg") continue;
        from.tiles.insert(to);
        signal_.hash = extendHash(signal_.hash, to);
      }
      items_.addUnlessBlank(reference.body);
    }
  }

  void readType(ByteCursor& body) {
    HeifItem& item = listed_[body.bigEndian(idBytes(body, 3))];
    item.type = body.skip(2).take(4).text();
    body.takeUpTo(kMostHeifNameBytes);
  }

  void readAssociations(ByteCursor& body) {
    signal_.add(body);
    const int index_bytes = (ByteCursor(body).bigEndian(4) & 1) != 0 ? 2 : 1;
    const int id_bytes = idBytes(body, 1);
    for (uint64_t count = body.bigEndian(4); count > 0; --count)
      body.skip(uint64_t{body.skip(id_bytes).byte()} * index_bytes);
  }

  void readSettings(ByteCursor& body) {
    signal_.add(body);
    sifter_.emplace(TrackDescription{.codec = tree_.id() == "hvcC" ? "hevc" : "av1",
                                     .settings = body.takeAll().text(),
                                     .format = {},
                                     .side_data = {},
                                     .labels = {}},
                    items_);
  }

  // The numbers are those of ITU-T H.273.
  void readColours(ByteCursor& body) {
    constexpr uint64_t kFirstWideGamut = 9;
    constexpr uint64_t kFirstHdrCurve = 16;
    if (body.take(4).text() != "nclx") return addProfileItem(body.takeAll().text(), items_);
    const ByteCursor description = body.take(7);
    signal_.add(description);
    ByteCursor fields = description;
    if (fields.bigEndian(2) >= kFirstWideGamut || fields.bigEndian(2) >= kFirstHdrCurve)
      items_.add("HDR or a wider gamut", description);
    // Without a colour matrix, the coding is meant to be exact.
    signal_.lossless |= ByteCursor(description).skip(4).bigEndian(2) == 0;
  }

  void addItem(const HeifItem& item, bool is_main) {
    std::string bytes;
    for (const auto& [offset, length] : item.extents) {
      const ByteCursor extent =
          ByteCursor(item.in_header ? header_data_ : walk_.file).skip(offset).take(length);
      if ((bytes_read_ += length) > 2 * walk_.file.size()) throw MalformedBytes();
      used_.add(extent.position(), extent.position() + length);
      bytes += extent.text();
    }
    if (is_main) {
      signal_.add(bytes);
      if (sifter_ && item.tiles.empty()) sifter_->sift(bytes, Items::kUntimed);
    } else if (item.type == "Exif") {
      addExifItems(ByteCursor(bytes).skip(4).text(), items_);
    } else {
      items_.add(item.type == "mime" ? kXmpTags : item.preview ? kPreviewPicture : kFurtherPictures, bytes);
    }
  }

  Items& items_;
  ByteRanges used_;
  StructureWalk walk_;
  PartTree tree_{walk_, splitBox};
  PhotoSignal signal_;
  std::optional<PacketSifter> sifter_;
  std::map<uint64_t, HeifItem> listed_;
  uint64_t primary_ = 0;
  std::vector<ByteCursor> stores_;
  ByteCursor header_data_;
  uint64_t bytes_read_ = 0;
};

}  // namespace

PhotoSignal siftHeif(std::string_view file, Items& items) { return HeifWalk(file, items).run(); }

}  // namespace micc
