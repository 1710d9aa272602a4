#include "libmicc/proof/mp4_tags.h"

#include <memory>

namespace micc {
namespace {

using namespace std::string_view_literals;

constexpr size_t kMostKeys = 1024;

// What Items::addTag() calls the tags that it has rules for.
std::string_view mp4TagName(std::string_view id) {
  if (id == "\251too" || id == "\251swr" || id == "\251enc") return "encoder";
  return id == "\251xyz" ? "location" : id;
}

// Lives as long as its rules.
class Mp4Tags : public std::enable_shared_from_this<Mp4Tags> {
 public:
  Mp4Tags(PartTree& tree, StructureWalk& walk) : tree_(tree), walk_(walk) {}

  std::vector<PartRule> rules() {
    return {
        {"moov|trak", "udta", tree_.parts(), true},
        {"file|moov|trak|udta", "meta", call(&Mp4Tags::readMeta), true},
        {"udta", "*", call(&Mp4Tags::readUserData), true},
        {"udta", "name", tree_.tag("title")},
        {"udta", "titl|auth|perf|gnre|dscp|albm|cprt",
         [this](ByteCursor& body) { tree_.tag(tree_.id())(body.skip(6)); }, true},
        {"udta", "yrrc",
         [this](ByteCursor& body) { walk_.items.addTag("date", std::to_string(body.skip(4).bigEndian(2))); }},
        {"udta", "loci", call(&Mp4Tags::readLocation)},
        {"udta", "chpl", call(&Mp4Tags::readChapters)},
        {"udta", "kind", PartTree::fields(64), true},
        {"udta", "WLOC|SelO|AllF|LOOP", PartTree::fields(4)},
        {"udta", "XMP_", tree_.content("XMP tags")},
        {"meta", "keys", call(&Mp4Tags::readKeys)},
        {"meta", "ilst", tree_.parts()},
        {"ilst", "*", call(&Mp4Tags::readListedTag), true},
        {"tag", "mean", PartTree::fields(64)},
        {"tag", "name", [this](ByteCursor& body) { tag_name_ = body.skip(4).takeAll().text(); }},
        {"tag", "data", call(&Mp4Tags::readTagValue), true},
        {"entry", "name", call(&Mp4Tags::readTexts)},  // the reel of a time code
    };
  }

 private:
  PartReader call(void (Mp4Tags::*read)(ByteCursor&)) { return std::bind_front(read, shared_from_this()); }

  // QuickTime's has no version.
  void readMeta(ByteCursor& body) { tree_.parts(body.startsWith("\0\0\0\0"sv) ? 4 : 0)(body); }

  void readKeys(ByteCursor& body) {
    keys_.clear();
    for (uint64_t count = body.skip(4).bigEndian(4); count > 0 && keys_.size() < kMostKeys; --count)
      keys_.push_back(body.take(body.bigEndian(4) - 4).skip(4).text());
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
    walk_.items.addHash(kBinaryTags, body.takeAll().hash(ByteCursor(tag_name_).hash()));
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

  PartTree& tree_;
  StructureWalk& walk_;
  std::vector<std::string> keys_;
  std::string tag_name_;
};

}  // namespace

std::vector<PartRule> mp4TagRules(PartTree& tree, StructureWalk& walk) {
  return std::make_shared<Mp4Tags>(tree, walk)->rules();
}

}  // namespace micc
