// Walking the structure of a container, to find what a demuxer passes over in silence. Needs no FFmpeg.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "libmicc/proof/items.h"

namespace micc {

// Stretches of a file, as their first byte and the one after their last. Those that touch are joined.
class ByteRanges {
 public:
  void add(uint64_t begin, uint64_t end);
  // Calls `visit` with each piece of `bytes` that lies outside them.
  void forEachGap(ByteCursor bytes, const std::function<void(ByteCursor)>& visit) const;

 private:
  std::map<uint64_t, uint64_t> ends_;
};

struct StructureWalk {
  ByteCursor file;
  Items& items;
  double origin = 0;  // the timestamp at which the clock starts

  // For MP4, whose samples can lie anywhere, and whose edit lists keep some of them from the demuxer.
  const ByteRanges& delivered;
  std::function<void(int64_t track, ByteCursor sample)> onUndelivered;
  std::set<int64_t> chapter_tracks = {};

  // In the other containers: how many bytes the demuxer's packets must add up to.
  uint64_t payload = 0;
  // A hash of the cropping and turning that the container asks for and FFmpeg does not apply.
  uint64_t framing = 0;
  bool damaged = false;

  void addFraming(ByteCursor values);
};

// Each may throw MalformedBytes.
void walkMp4(StructureWalk& walk);
void walkMatroska(StructureWalk& walk);
void walkTransportStream(StructureWalk& walk);
void walkProgramStream(StructureWalk& walk);
void walkAvi(StructureWalk& walk);
void walkAsf(StructureWalk& walk);
void walkFlv(StructureWalk& walk);
void walkOgg(StructureWalk& walk);
void walkGif(StructureWalk& walk);
void walkMp3(StructureWalk& walk);
void walkAdts(StructureWalk& walk);
void walkFlac(StructureWalk& walk);
void walkWav(StructureWalk& walk);
void walkAiff(StructureWalk& walk);

// By libavformat's name for the format. False if it has no walker.
bool walkStructure(std::string_view format, StructureWalk& walk);

// A box, element, chunk or object.
struct ContainerPart {
  std::string id;
  ByteCursor body;
  bool cut = false;  // it claims more bytes than there are
};

// A chunk of AVI or WAV. A list is known by its type, and the chunks of all tracks by "##" and theirs.
ContainerPart splitRiffChunk(ByteCursor& bytes);
// A box of MP4 or HEIF.
ContainerPart splitBox(ByteCursor& bytes);

// Consumes as much of a part's body as it understands. What it leaves is an item, unless it is blank.
using PartReader = std::function<void(ByteCursor& body)>;

struct PartRule {
  // Both are lists with "|" between the ids. The file itself is "file", and "*" stands for any id.
  std::string_view parents;
  std::string_view ids;
  PartReader read;
  bool repeats = false;  // otherwise a second one in the same parent is an item
};

// The walk through a container of nested parts. A part with no rule is an item.
class PartTree {
 public:
  // Takes the next part from the bytes, or throws MalformedBytes.
  using PartSplitter = ContainerPart (*)(ByteCursor& bytes);

  PartTree(StructureWalk& walk, PartSplitter split) : walk_(walk), split_(split) {}

  void add(const std::vector<PartRule>& rules);
  // Through the whole file, with these rules and those that were added.
  void walk(const std::vector<PartRule>& rules);
  // For a PartReader: consumes `body` as the parts of `parent`.
  void readParts(const std::string& parent, ByteCursor& body);
  // Of the part that is being read.
  const std::string& id() const { return id_; }

  // Further parts, after `skip` bytes of fields.
  PartReader parts(uint64_t skip = 0);
  // Fields that carry nothing, or that the demuxer reports.
  static PartReader fields(uint64_t most);
  PartReader content(std::string_view phrase);
  PartReader tag(std::string_view name);
  // Space that is blank, or holds what muxers leave there.
  static PartReader padding();

 private:
  const PartRule* ruleFor(const std::string& parent, const std::string& id) const;

  StructureWalk& walk_;
  PartSplitter split_;
  std::vector<PartRule> rules_;
  std::map<std::string, size_t> numbers_;  // of the rule for "parent/id"
  std::string id_;
  int depth_ = 0;
};

// In lower case, without leading zeros.
std::string hexId(uint64_t id);

}  // namespace micc
