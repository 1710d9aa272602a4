#include "libmicc/proof/structure.h"

#include <algorithm>
#include <charconv>

namespace micc {
namespace {

// Real files nest about ten deep.
constexpr int kMostDepth = 24;

// With zero bytes left out. The last two are the room that FFmpeg leaves in an AVI file for a larger index.
constexpr const char* kPaddingBoilerplate[] = {"*Produced with GPAC*",
                                               "IsoMedia File Produced by Google*",
                                               "Lav[cf][0-9]*",
                                               "VirtualDub build*",
                                               "*MPlayer junk data*",
                                               "\4[0-9][0-9][dws][cb]",
                                               "odmldmlh?"};
constexpr size_t kMostPaddingText = 100;

std::vector<std::string> idsIn(std::string_view list) {
  std::vector<std::string> ids(1);
  for (const char each : list) each == '|' ? void(ids.emplace_back()) : ids.back().push_back(each);
  return ids;
}

std::string unknownPart(const std::string& id) {
  const bool readable = std::ranges::all_of(id, [](char each) { return each >= ' ' && each <= '~'; });
  return readable ? "data of an unknown kind (" + id + ")" : std::string(kExtraData);
}

}  // namespace

void ByteRanges::add(uint64_t begin, uint64_t end) {
  auto next = ends_.upper_bound(begin);
  const bool continues = next != ends_.begin() && std::prev(next)->second >= begin;
  uint64_t& joined = continues ? std::prev(next)->second : ends_[begin];
  for (joined = std::max(joined, end); next != ends_.end() && next->first <= joined; next = ends_.erase(next))
    joined = std::max(joined, next->second);
}

void ByteRanges::forEachGap(ByteCursor bytes, const std::function<void(ByteCursor)>& visit) const {
  auto range = ends_.upper_bound(bytes.position());
  if (range != ends_.begin()) --range;
  for (; range != ends_.end() && !bytes.empty(); ++range) {
    if (range->first > bytes.position()) visit(bytes.takeUpTo(range->first - bytes.position()));
    if (range->second > bytes.position()) bytes.takeUpTo(range->second - bytes.position());
  }
  if (!bytes.empty()) visit(bytes);
}

void StructureWalk::addFraming(ByteCursor values) {
  framing = values.hash(framing);
  items.addHash("a setting that crops or turns its picture", framing);
}

bool walkStructure(std::string_view format, StructureWalk& walk) {
  constexpr std::pair<std::string_view, void (*)(StructureWalk&)> kWalkers[] = {
      {"mov", walkMp4},
      {"matroska", walkMatroska},
      {"mpegts", walkTransportStream},
      {"mpeg", walkProgramStream},
      {"avi", walkAvi},
      {"asf", walkAsf},
      {"flv", walkFlv},
      {"ogg", walkOgg},
      {"gif", walkGif},
      {"mp3", walkMp3},
      {"aac", walkAdts},
      {"flac", walkFlac},
      {"wav", walkWav},
      {"aiff", walkAiff}};
  for (const auto& [name, walker] : kWalkers) {
    if (name != format) continue;
    try {
      walker(walk);
    } catch (const MalformedBytes&) {
      walk.damaged = true;
    }
    return true;
  }
  return false;
}

void PartTree::add(const std::vector<PartRule>& rules) {
  for (const PartRule& rule : rules) {
    for (const std::string& parent : idsIn(rule.parents)) {
      for (const std::string& id : idsIn(rule.ids)) numbers_[(parent + '/').append(id)] = rules_.size();
    }
    rules_.push_back(rule);
  }
}

void PartTree::walk(const std::vector<PartRule>& rules) {
  add(rules);
  ByteCursor file = walk_.file;
  readParts("file", file);
  walk_.items.addUnlessBlank(file, "extra data at its end");
}

const PartRule* PartTree::ruleFor(const std::string& parent, const std::string& id) const {
  auto found = numbers_.find(parent + '/' + id);
  if (found == numbers_.end()) found = numbers_.find("*/" + id);
  if (found == numbers_.end()) found = numbers_.find(parent + "/*");
  return found == numbers_.end() ? nullptr : &rules_[found->second];
}

void PartTree::readParts(const std::string& parent, ByteCursor& body) {
  std::set<std::string> seen;
  while (!body.empty() && depth_ < kMostDepth) {
    ByteCursor rest = body;
    ContainerPart part;
    try {
      part = split_(rest);
    } catch (const MalformedBytes&) {
      return;
    }
    const PartRule* rule = ruleFor(parent, part.id);
    if (part.cut && (!rule || depth_ > 0)) return;
    walk_.damaged |= part.cut;
    const ByteCursor whole = body.take(body.size() - rest.size());
    if (!rule || (!rule->repeats && !seen.insert(part.id).second)) {
      walk_.items.add(rule ? std::string(kExtraData) : unknownPart(part.id), whole);
      continue;
    }
    id_ = part.id;
    ++depth_;
    try {
      rule->read(part.body);
      walk_.items.addUnlessBlank(part.body);
    } catch (const MalformedBytes&) {
      walk_.items.add(kExtraData, whole);
    }
    --depth_;
  }
}

PartReader PartTree::parts(uint64_t skip) {
  return [this, skip](ByteCursor& body) { readParts(std::string(id_), body.skip(skip)); };
}

PartReader PartTree::fields(uint64_t most) {
  return [most](ByteCursor& body) { body.takeUpTo(most); };
}

PartReader PartTree::content(std::string_view phrase) {
  return [this, phrase](ByteCursor& body) { walk_.items.add(phrase, body.takeAll()); };
}

PartReader PartTree::tag(std::string_view name) {
  return [this, name](ByteCursor& body) { walk_.items.addTag(name, body.takeAll().text()); };
}

PartReader PartTree::padding() {
  return [](ByteCursor& body) {
    std::string text(body.peek(kMostPaddingText));
    std::erase(text, '\0');
    if (matchesAny(text, kPaddingBoilerplate)) body.takeUpTo(kMostPaddingText);
    if (body.isAll('0')) body.takeAll();  // as Android leaves it
  };
}

std::string hexId(uint64_t id) {
  char digits[16];
  return {digits, std::to_chars(digits, std::end(digits), id, 16).ptr};
}

}  // namespace micc
