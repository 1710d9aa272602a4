// MP4, QuickTime and 3GP: ISO/IEC 14496-12, and Apple's QuickTime File Format.
#include <algorithm>
#include <utility>

#include "libmicc/proof/mp4_samples.h"
#include "libmicc/proof/mp4_tags.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

// A file names about five brands.
constexpr int kMostBrandBytes = 64;
// Ten days in fragments of a second.
constexpr size_t kMostMediaBoxes = 1 << 20;
// QuickTime leaves this at the start of its media data.
constexpr auto kSpareHeader = "\0\0\0\x08wide\0\0\0\0mdat"sv;

// Fields whose size follows from the box's version.
PartReader versioned(uint64_t first, uint64_t second) {
  return [=](ByteCursor& body) { body.takeUpTo(body.startsWith("\1") ? second : first); };
}

// A count after `before` bytes, and that many entries.
PartReader boxTable(uint64_t entry, uint64_t before = 4) {
  return [=](ByteCursor& body) { body.skip(body.skip(before).bigEndian(4) * entry); };
}

void readEditList(ByteCursor& body) { boxTable(body.startsWith("\1") ? 20 : 12)(body); }

void readSegmentIndex(ByteCursor& body) {
  body.skip(body.startsWith("\0"sv) ? 22 : 30);
  body.skip(12 * body.bigEndian(2));
}

void readFragmentIndex(ByteCursor& body) {
  const int times = body.startsWith("\1") ? 16 : 8;
  const unsigned widths = body.skip(11).byte();
  boxTable(times + 3 + (widths & 3) + (widths >> 2 & 3) + (widths >> 4 & 3), 0)(body);
}

// Only the groups that tell where decoding can start.
void readSampleGroup(ByteCursor& body) {
  const unsigned version = body.bigEndian(4) >> 24;
  if ("roll|prol|rap |sync|tele|tscl"sv.find(body.take(4).text()) == std::string_view::npos)
    throw MalformedBytes();
  const uint64_t size = version >= 1 ? body.bigEndian(4) : 2;
  boxTable(std::min<uint64_t>(size, 20), version >= 2 ? 4 : 0)(body);
}

void readStreamDescriptor(ByteCursor& body) {
  uint64_t size = 0;
  body.skip(5);
  for (unsigned byte = 0x80; byte & 0x80; size = size << 7 | (byte & 0x7f)) byte = body.byte();
  body.takeUpTo(size);
}

class Mp4Walker {
 public:
  explicit Mp4Walker(StructureWalk& walk) : walk_(walk), tree_(walk, splitBox), samples_(walk) {}

  void run() {
    tree_.add(mp4TagRules(tree_, walk_));
    tree_.walk(rules());
    for (const ByteCursor& data : media_data_) {
      samples_.used().forEachGap(data, [&](ByteCursor gap) {
        if (gap.startsWith(kSpareHeader)) gap.skip(kSpareHeader.size());
        PartTree::padding()(gap);
        walk_.items.addUnlessBlank(gap, kUnusedData);
      });
    }
  }

 private:
  PartReader call(void (Mp4Walker::*read)(ByteCursor&)) {
    return [this, read](ByteCursor& body) { (this->*read)(body); };
  }

  PartReader call(void (Mp4Samples::*read)(ByteCursor&)) {
    return [this, read](ByteCursor& body) { (samples_.*read)(body); };
  }

  std::vector<PartRule> rules() {
    const auto fields = PartTree::fields;
    const PartReader parts = tree_.parts();
    const PartReader all = fields(UINT64_MAX);
    return {
        {"*", "free|skip|wide", PartTree::padding(), true},
        {"*", "uuid", call(&Mp4Walker::readExtension), true},
        {"file", "ftyp|styp", fields(kMostBrandBytes), true},
        {"file", "moov|mfra", parts},
        {"file", "mdat", call(&Mp4Walker::readMediaData), true},
        {"file", "sidx", readSegmentIndex, true},
        {"moov", "mvhd", versioned(100, 112)},
        {"moov", "iods", readStreamDescriptor},
        {"moov", "trak", call(&Mp4Walker::readTrack), true},
        {"moov|trak|mdia|minf", "mvex|edts|tref|tapt|mdia|minf|dinf|stbl|gmhd", parts},
        {"trak", "tkhd", call(&Mp4Samples::readTrackHeader)},
        {"trak", "load", fields(16)},
        {"edts", "elst", readEditList},
        {"tref", "chap", [this](ByteCursor& body) { walk_.chapter_tracks.insert(body.bigEndian(4)); }},
        {"tref", "tmcd|cdsc|cdep|sync|fall|folw", fields(16)},
        {"tapt", "clef|prof|enof", fields(12)},
        {"mdia", "mdhd", versioned(24, 36)},
        {"mdia|minf|meta", "hdlr", call(&Mp4Walker::readHandler)},
        {"minf|entry", "vmhd|btrt|vpcC", fields(12)},
        {"minf|entry", "smhd|pasp|srat|CoLL", fields(8)},
        {"minf|entry|wave", "nmhd|sthd|frma|mp4a|gama|clli", fields(4)},
        {"gmhd", "gmin|text", fields(36)},
        {"gmhd", "tmcd", fields(64)},
        {"dinf", "dref", tree_.parts(8)},
        {"dref", "url |alis", fields(4), true},
        // Sample tables
        {"stbl", "stsd", tree_.parts(8)},
        {"stbl", "stts|ctts", boxTable(8)},
        {"stbl", "stss|stps", boxTable(4)},
        {"stbl", "cslg", versioned(24, 44)},
        {"stbl", "stsc", call(&Mp4Samples::readChunkRuns)},
        {"stbl", "stsz", call(&Mp4Samples::readSizes)},
        {"stbl", "stco", [this](ByteCursor& body) { samples_.readOffsets(body, 4); }},
        {"stbl", "co64", [this](ByteCursor& body) { samples_.readOffsets(body, 8); }},
        {"stbl|traf", "sdtp", [this](ByteCursor& body) { dependencies_ = body.takeAll(); }},
        {"stbl|traf", "sgpd", readSampleGroup, true},
        {"stbl|traf", "sbgp", [](ByteCursor& body) { boxTable(8, body.startsWith("\1") ? 12 : 8)(body); },
         true},
        // Fragments
        {"mvex", "mehd|trep", fields(12), true},
        {"mvex", "trex", call(&Mp4Samples::readFragmentDefaults), true},
        {"file", "moof", call(&Mp4Walker::readFragment), true},
        {"moof", "mfhd", fields(8)},
        {"moof", "traf", call(&Mp4Walker::readTrack), true},
        {"traf", "tfhd", call(&Mp4Samples::readFragmentHeader)},
        {"traf", "tfdt", versioned(8, 12)},
        {"traf", "trun", call(&Mp4Samples::readRun), true},
        {"mfra", "tfra", readFragmentIndex, true},
        {"mfra", "mfro", fields(8)},
        // Sample descriptions. The demuxer reports the settings, the colours and the projection.
        {"stsd", "*", call(&Mp4Walker::readDescription), true},
        {"entry", "avcC|hvcC|av1C|glbl", all},
        {"entry|wave", "esds", readStreamDescriptor},
        {"entry|wave", "enda|fiel|chrm", fields(2)},
        {"entry|wave", "d263|damr|dac3|dec3|dmlp|pcmC|st3d", fields(10)},
        {"entry|wave", "alac|dfLa|dOps|chnl|ftab|SMI |ms\0\x11|ms\0\2|ms\0U"sv, fields(64)},
        {"entry|wave", "chan", boxTable(20, 12)},
        {"wave", "\0\0\0\0"sv, fields(0)},
        {"entry", "mdcv|SmDm|dvcC|dvvC|ddts", fields(28)},
        {"entry|sv3d", "wave|sv3d|proj", parts},
        {"sv3d|proj", "svhd|prhd|equi|cbmp", fields(64)},
        {"entry", "colr", call(&Mp4Walker::readColour)},
        {"entry", "clap", call(&Mp4Walker::readAperture)},
        {"entry", "lhvC|mvcC|vexu", tree_.content(kFurtherLayer)},
        {"entry", "amve", tree_.content(kHdrData)},
        {"entry", "SA3D", tree_.content("settings for 360-degree sound")},
    };
  }

  void readMediaData(ByteCursor& body) {
    if (media_data_.size() < kMostMediaBoxes) media_data_.push_back(body.takeAll());
  }

  void readTrack(ByteCursor& body) {
    handler_.clear();
    described_ = false;
    dependencies_ = {};
    samples_.beginTrack();
    tree_.parts()(body);
    dependencies_.takeUpTo(4 + samples_.endTrack());
    walk_.items.addUnlessBlank(dependencies_);
  }

  void readFragment(ByteCursor& body) {
    samples_.beginFragment(body.position() - 8);
    tree_.parts()(body);
  }

  void readHandler(ByteCursor& body) {
    const std::string type = body.skip(8).take(4).text();
    if (handler_.empty()) handler_ = type;
    std::string name = body.skip(12).takeAll().text();
    // QuickTime puts the length first.
    const size_t length = name.empty() ? 0 : static_cast<uint8_t>(name[0]);
    if (length < name.size() && name.find_first_not_of('\0', length + 1) == std::string::npos)
      name.erase(0, 1);
    walk_.items.addTag("handler_name", name);
  }

  void readDescription(ByteCursor& body) {
    // The demuxer reports a further one only in part, and only if a sample uses it.
    if (std::exchange(described_, true)) return tree_.content("further settings for its decoder")(body);
    if (handler_ == "vide") {
      size_ = ByteCursor(body).skip(24);
      body.skip(78);
    } else if (handler_ == "soun") {
      samples_.readSoundDescription(body);
    } else if (tree_.id() == "tx3g" || tree_.id() == "tmcd") {
      body.takeUpTo(tree_.id() == "tx3g" ? 38 : 26);
    } else if (tree_.id() == "text") {
      body.takeUpTo(80);
    } else {
      walk_.items.add(kDataTrack, body.takeAll());
    }
    tree_.readParts("entry", body);
  }

  void readColour(ByteCursor& body) {
    (body.startsWith("ncl") ? PartTree::fields(11) : tree_.content(kColourProfile))(body);
  }

  void readAperture(ByteCursor& body) {
    const ByteCursor values = body;
    ByteCursor size = size_;
    bool crops = false;
    for (int field = 0; field < 4; ++field) {
      const uint64_t numerator = body.bigEndian(4);
      crops |= numerator != body.bigEndian(4) * (field < 2 ? size.bigEndian(2) : 0);
    }
    if (crops) walk_.addFraming(values);
  }

  void readExtension(ByteCursor& body) {
    // The times of a Smooth Streaming fragment, and the mark that iPods ask for.
    if (body.startsWith("\x6d\x1d\x9b\x05")) return void(body.takeUpTo(36));
    if (body.startsWith("\x6b\x68\x40\xf2")) return void(body.takeUpTo(20));
    tree_.content(body.startsWith("\xbe\x7a\xcf\xcb")   ? "XMP tags"
                  : body.startsWith("\xff\xcc\x82\x63") ? kProjectionSettings
                                                        : "data of an unknown kind (uuid)")(body);
  }

  StructureWalk& walk_;
  PartTree tree_;
  Mp4Samples samples_;
  std::vector<ByteCursor> media_data_;
  // Of the track that is being read.
  std::string handler_;
  bool described_ = false;
  ByteCursor size_;
  ByteCursor dependencies_;
};

}  // namespace

ContainerPart splitBox(ByteCursor& bytes) {
  const uint64_t available = bytes.size();
  uint64_t size = bytes.bigEndian(4);
  std::string id = bytes.take(4).text();
  if (size == 0 && id != "mdat") throw MalformedBytes();
  if (size < 2) size = size == 0 ? available : bytes.bigEndian(8);
  const uint64_t head = available - bytes.size();
  if (size < head) throw MalformedBytes();
  return {std::move(id), bytes.takeUpTo(size - head), size > available};
}

void walkMp4(StructureWalk& walk) { Mp4Walker(walk).run(); }

}  // namespace micc
