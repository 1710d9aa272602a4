// MP4, QuickTime and 3GP: ISO/IEC 14496-12, and Apple's QuickTime File Format.
#include <algorithm>

#include "libmicc/io/text.h"
#include "libmicc/proof/mp4_samples.h"
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

using namespace std::string_view_literals;

// A file names about five brands.
constexpr int kMostBrandBytes = 64;
constexpr size_t kMostKeys = 1024;
// QuickTime leaves this at the start of its media data.
constexpr auto kSpareHeader = "\0\0\0\x08wide\0\0\0\0mdat"sv;

// What Items::addTag() calls the tags that it has rules for.
std::string_view mp4TagName(std::string_view id) {
  if (id == "\251too" || id == "\251swr" || id == "\251enc") return "encoder";
  return id == "\251xyz" ? "location" : id;
}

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
        {"file", "mdat", [this](ByteCursor& body) { media_data_.push_back(body.takeAll()); }, true},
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
        {"minf", "vmhd|smhd|nmhd|sthd|hmhd", fields(20)},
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
        {"entry|wave", "vpcC|d263|damr|dac3|dec3|dmlp|ddts|pcmC|enda|frma|mp4a|pasp|fiel|gama|btrt|chrm|srat",
         fields(20)},
        {"entry|wave", "alac|dfLa|dOps|chnl|ftab|SMI |ms\0\x11|ms\0\2|ms\0U"sv, fields(64)},
        {"entry|wave", "chan", boxTable(20, 12)},
        {"wave", "\0\0\0\0"sv, fields(0)},
        {"entry", "mdcv|clli|SmDm|CoLL|dvcC|dvvC|st3d", fields(28)},
        {"entry|sv3d", "wave|sv3d|proj", parts},
        {"sv3d|proj", "svhd|prhd|equi|cbmp", fields(64)},
        {"entry", "colr", call(&Mp4Walker::readColour)},
        {"entry", "clap", call(&Mp4Walker::readAperture)},
        {"entry", "lhvC|mvcC|vexu", tree_.content(kFurtherLayer)},
        {"entry", "amve", tree_.content(kHdrData)},
        {"entry", "SA3D", tree_.content("settings for 360-degree sound")},
        {"entry", "name", call(&Mp4Walker::readTexts)},
        // Tags
        {"moov|trak", "udta", parts, true},
        {"file|moov|trak|udta", "meta", call(&Mp4Walker::readMeta), true},
        {"udta", "*", call(&Mp4Walker::readUserData), true},
        {"udta", "name", tree_.tag("title")},
        {"udta", "titl|auth|perf|gnre|dscp|albm|cprt",
         [this](ByteCursor& body) { tree_.tag("title")(body.skip(6)); }, true},
        {"udta", "yrrc",
         [this](ByteCursor& body) { walk_.items.addTag("date", std::to_string(body.skip(4).bigEndian(2))); }},
        {"udta", "loci", call(&Mp4Walker::readLocation)},
        {"udta", "chpl", call(&Mp4Walker::readChapters)},
        {"udta", "kind", fields(64), true},
        {"udta", "WLOC|SelO|AllF|LOOP", fields(4)},
        {"udta", "XMP_", tree_.content("XMP tags")},
        {"meta", "keys", call(&Mp4Walker::readKeys)},
        {"meta", "ilst", parts},
        {"ilst", "*", call(&Mp4Walker::readListedTag), true},
        {"tag", "mean", fields(64)},
        {"tag", "name", [this](ByteCursor& body) { tag_name_ = body.skip(4).takeAll().text(); }},
        {"tag", "data", call(&Mp4Walker::readTagValue), true},
    };
  }

  void readTrack(ByteCursor& body) {
    handler_.clear();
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
    if (crops) walk_.addCropping(values);
  }

  void readExtension(ByteCursor& body) {
    // Smooth Streaming gives the times of its fragments in these two.
    if (body.startsWith("\x6d\x1d\x9b\x05") || body.startsWith("\xd4\x80\x7e\xf2"))
      return void(body.takeUpTo(64));
    tree_.content(body.startsWith("\xbe\x7a\xcf\xcb")   ? "XMP tags"
                  : body.startsWith("\xff\xcc\x82\x63") ? kProjectionSettings
                                                        : "data of an unknown kind (uuid)")(body);
  }

  // QuickTime's has no version.
  void readMeta(ByteCursor& body) { tree_.parts(body.startsWith("\0\0\0\0"sv) ? 4 : 0)(body); }

  void readKeys(ByteCursor& body) {
    keys_.clear();
    for (uint64_t count = body.skip(4).bigEndian(4); count > 0 && keys_.size() < kMostKeys; --count)
      keys_.push_back(splitBox(body).body.text());
  }

  void readListedTag(ByteCursor& body) {
    const uint64_t key = ByteCursor(tree_.id()).bigEndian(4) - 1;
    tag_name_ = key < keys_.size() ? keys_[key] : mp4TagName(tree_.id());
    tree_.readParts("tag", body);
  }

  void readTagValue(ByteCursor& body) {
    constexpr uint64_t kText = 1;
    constexpr uint64_t kFloat = 23;
    const uint64_t type = body.bigEndian(4);
    body.skip(4);
    if (type == kText) return tree_.tag(tag_name_)(body);
    if (tag_name_ == "covr") return tree_.content(kCoverPicture)(body);
    // The demuxer turns these numbers into text.
    const bool reported =
        (type == kFloat && !keys_.empty()) ||
        "trkn|disk|gnre|cpil|pgap|hdvd|stik|rtng|tves|tvsn"sv.find(tag_name_) != std::string_view::npos;
    if (reported) return void(body.takeUpTo(8));
    walk_.items.addHash("the tag \"" + printable(tag_name_.substr(0, 64)) + '"',
                        body.takeAll().hash(ByteCursor(tag_name_).hash()));
  }

  void readUserData(ByteCursor& body) {
    if (tree_.id()[0] == '\251') return readTexts(body);
    walk_.items.addHash("notes from a camera or an editor",
                        body.takeAll().hash(ByteCursor(tree_.id()).hash()));
  }

  // One for each language.
  void readTexts(ByteCursor& body) {
    if (ByteCursor(body).skip(4).startsWith("data")) return readListedTag(body);
    while (!body.isBlank()) {
      const uint64_t size = body.bigEndian(2);
      walk_.items.addTag(mp4TagName(tree_.id()), body.skip(2).take(size).text());
    }
  }

  // The demuxer reports the name and the position. The name of the planet and a note follow.
  void readLocation(ByteCursor& body) {
    for (body.skip(6); body.byte() != 0;) continue;
    if (body.skip(13).startsWith("earth")) body.skip(5);
  }

  void readChapters(ByteCursor& body) {
    constexpr double kTick = 1e-7;
    for (unsigned count = body.skip(body.startsWith("\1") ? 8 : 4).byte(); count > 0; --count) {
      const double time = kTick * static_cast<double>(body.bigEndian(8));
      walk_.items.addChapter(body.take(body.byte()).text(), time - walk_.origin);
    }
  }

  StructureWalk& walk_;
  PartTree tree_;
  Mp4Samples samples_;
  std::vector<ByteCursor> media_data_;
  // Of the track that is being read.
  std::string handler_;
  ByteCursor size_;
  ByteCursor dependencies_;
  std::vector<std::string> keys_;
  std::string tag_name_;
};

}  // namespace

void walkMp4(StructureWalk& walk) { Mp4Walker(walk).run(); }

}  // namespace micc
