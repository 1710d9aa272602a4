#include "libmicc/proof/inventory.h"

#include <algorithm>

#include "libmicc/proof/packet_sifter.h"
#include "libmicc/proof/structure.h"
#include "libmicc/proof/subtitle_items.h"

namespace micc {
namespace {

// Seven hours of pictures and sound. A longer file is decoded even if its packets are equal.
constexpr size_t kMostMarks = 1 << 21;
// At either end of a lossy sound. Opus has the most, 80 ms in four packets.
constexpr int kMostPaddingPackets = 4;
// Containers cut plain sound into packets as they please, so it is cut anew.
constexpr size_t kPlainSoundBytes = 32 << 10;
// What is read after a jump. Reading on doubles it.
constexpr size_t kLeastWindowBytes = 512;

class SourceWindow final : public ByteWindow {
 public:
  SourceWindow(ByteSource& source, const Heartbeat& heartbeat) : source_(source), heartbeat_(heartbeat) {}

  std::string_view view(uint64_t position, size_t size) override {
    if (position < begin_ || position + size > begin_ + filled_) {
      const bool reads_on = position - begin_ <= filled_ + kLeastWindowBytes;
      filled_ = std::clamp(reads_on ? 2 * filled_ : 0, std::max(size, kLeastWindowBytes), kMostBytes);
      filled_ = source_.readAt(static_cast<int64_t>(begin_ = position), {bytes_.data(), filled_});
      if (filled_ < size) throw FileError(source_.name(), "changed while it was read");
      if (heartbeat_) heartbeat_();
    }
    return {bytes_.data() + (position - begin_), size};
  }

 private:
  ByteSource& source_;
  const Heartbeat& heartbeat_;
  std::string bytes_ = std::string(kMostBytes, '\0');
  uint64_t begin_ = 0;
  size_t filled_ = 0;
};

std::string_view phraseFor(SideData::Kind kind) {
  using enum SideData::Kind;
  constexpr std::pair<SideData::Kind, std::string_view> kPhrases[] = {
      {kStereo, kStereoSettings}, {kProjection, kProjectionSettings},
      {kHdr, kHdrData},           {kDolby, kDolbyVision},
      {kProfile, kColourProfile}, {kAlpha, "transparency"},
      {kLayout, kSubtitleStyles}, {kRole, "a track that is marked as forced, as commentary or as an aid"}};
  for (const auto& [each, phrase] : kPhrases) {
    if (each == kind) return phrase;
  }
  return kFrameData;
}

// Sorts the packets of one track.
class TrackTally {
 public:
  using Kind = TrackDescription::Kind;

  // `room` is how many more marks the inventory has room for.
  TrackTally(int number, const TrackDescription& track, Items& items, size_t& room)
      : track_(track), items_(items), room_(room) {
    marks_.number = number;
    for (const auto& [name, value] : track.labels) {
      marks_.labels.addNamedTag(name, value);
      if (name.ends_with("language")) language_ = languageCode(value);
    }
    for (const SideData& side : track.side_data) {
      if (side.kind == SideData::Kind::kRole) marks_.labels.add(phraseFor(side.kind), side.bytes);
    }
    if (track.kind == Kind::kPicture || track.kind == Kind::kSound) sifter_.emplace(track, items);
    if (track.kind == Kind::kSubtitles) addSubtitleSettings(track, items);
    if (track.kind == Kind::kAttachment) items.addUnlessBlank(track.settings, "an attached file");
    if (track.kind == Kind::kData && track.codec != "tmcd") chain_ = ByteCursor(track.settings).hash();
    addSideData(track.side_data, Items::kUntimed);
  }

  void add(const ContentPacket& packet) {
    is_main_ |= packet.main_picture;
    addSideData(packet.side_data, packet.time);
    if (track_.kind == Kind::kSubtitles) return addSubtitle(packet, language_, items_);
    if (track_.kind == Kind::kAttachment) return items_.add(kCoverPicture, packet.bytes);
    if (track_.plain_byte_rate > 0 && !packet.hidden) return addPlainSound(packet);
    const uint64_t hash = sifter_ ? sifter_->sift(packet.bytes, packet.time) : 0;
    if (is_main_ || track_.kind == Kind::kSound) {
      if (hash) mark(hash, packet.time, packet.hidden);
    } else if (!packet.bytes.empty()) {
      if (packets_++ == 0) start_ = packet.time;
      chain_ = extendHash(chain_, hash ? hash : ByteCursor(packet.bytes).hash());
    }
  }

  // `alike` counts the further tracks so far by their content.
  void finish(Inventory& inventory, std::map<uint64_t, uint64_t>& alike) {
    if (is_main_) {
      inventory.picture = std::move(marks_);
    } else if (track_.kind == Kind::kSound) {
      if (!plain_.empty()) flushPlainSound();
      if (track_.lossy) findPadding();
      inventory.lossy_sound |= track_.lossy;
      marks_.extended = sifter_ && sifter_->mayBeExtended();
      if (!marks_.packets.empty() || !marks_.complete) inventory.sounds.push_back(std::move(marks_));
    } else if (packets_ > (track_.codec == "tmcd" ? 1 : 0) && track_.codec != "dvd_nav_packet") {
      // A time code that does not jump is a tag, and a DVD's navigation packets are an index.
      items_.addHash(track_.kind == Kind::kData ? kDataTrack : "a further picture track",
                     chain_ + alike[chain_]++, track_.kind == Kind::kData ? start_ : Items::kUntimed);
    }
  }

 private:
  void addSideData(const std::vector<SideData>& all, double time) {
    for (const SideData& side : all) {
      if (side.kind == SideData::Kind::kSettings && sifter_) {
        sifter_->setSettings(side.bytes);
      } else if (side.kind != SideData::Kind::kHdr || !ByteCursor(side.bytes).isBlank()) {
        items_.add(phraseFor(side.kind), side.bytes, time);
      }
    }
  }

  void mark(uint64_t hash, double time, bool hidden) {
    if (room_ > 0) {
      --room_;
      marks_.packets.push_back(
          {hash, std::llround(time * 1e6), hidden ? PacketMark::Use::kHidden : PacketMark::Use::kPlayed});
      return;
    }
    marks_.complete = false;
    if (hidden) items_.addHash(is_main_ ? kHiddenFrames : kHiddenSound, hash);
  }

  void addPlainSound(const ContentPacket& packet) {
    for (size_t at = 0; at < packet.bytes.size();) {
      if (plain_.empty())
        start_ = packet.time + static_cast<double>(at) / static_cast<double>(track_.plain_byte_rate);
      const std::string_view piece = packet.bytes.substr(at, kPlainSoundBytes - plain_.size());
      plain_ += piece;
      at += piece.size();
      if (plain_.size() == kPlainSoundBytes) flushPlainSound();
    }
  }

  void flushPlainSound() {
    mark(sifter_ ? sifter_->sift(plain_, start_) : 0, start_, false);
    plain_.clear();
  }

  void findPadding() {
    const auto atEnd = [](auto end, const auto& other_end) {
      const auto played = std::find_if(
          end, other_end, [](const PacketMark& each) { return each.use == PacketMark::Use::kPlayed; });
      if (played - end > kMostPaddingPackets) return;
      for (; end != played; ++end) end->use = PacketMark::Use::kPadding;
    };
    atEnd(marks_.packets.begin(), marks_.packets.end());
    atEnd(marks_.packets.rbegin(), marks_.packets.rend());
  }

  const TrackDescription& track_;
  Items& items_;
  size_t& room_;
  std::optional<PacketSifter> sifter_;
  bool is_main_ = false;
  TrackMarks marks_;
  std::string language_;
  std::string plain_;
  double start_ = 0;  // of plain_, or of a further track
  // A further track is one item.
  uint64_t packets_ = 0;
  uint64_t chain_ = 0;
};

void addHeaderItems(const FileContent& content, Items& items) {
  for (const auto& [name, value] : content.tags) items.addNamedTag(name, value);
  for (const auto& [title, time] : content.chapters) items.addChapter(title, time - content.origin);
  for (const auto& [has, phrase] : {std::pair(content.look.pq, std::string_view("HDR colour (PQ)")),
                                    {content.look.hlg, "HDR colour (HLG)"},
                                    {content.look.wide_gamut, "a wide range of colours"}}) {
    if (has) items.add(phrase, phrase);
  }
}

}  // namespace

Inventory takeInventory(const ProofInput& file) {
  const std::shared_ptr<ByteSource> source = openSource(file.path);
  ContentReader reader(source, file.heartbeat);
  const FileContent& content = reader.content();
  Inventory inventory;
  Items& items = inventory.items;
  size_t room = kMostMarks;
  std::map<int, TrackTally> tallies;
  const auto tally = [&](int track) -> TrackTally& {
    return tallies.try_emplace(track, track, content.tracks.at(track), items, room).first->second;
  };

  ByteRanges delivered;
  uint64_t delivered_bytes = 0;
  while (const std::optional<ContentPacket> packet = reader.next()) {
    tally(packet->track).add(*packet);
    delivered_bytes += packet->bytes.size();
    if (content.format == "mov" && packet->position >= 0)
      delivered.add(packet->position, packet->position + packet->bytes.size());
  }
  addHeaderItems(content, items);

  SourceWindow window(*source, file.heartbeat);
  const ByteCursor whole(window, 0, source->size().value_or(0));
  const auto addUndelivered = [&](int64_t id, ByteCursor sample) {
    const auto track = std::ranges::find(content.tracks, id, [](const auto& each) { return each.second.id; });
    if (track == content.tracks.end()) return items.add(kDataTrack, sample);
    const std::string bytes = sample.text();
    tally(track->first).add({.bytes = bytes, .hidden = true, .side_data = {}, .events = {}});
  };
  StructureWalk walk{whole, items, content.origin, delivered, addUndelivered};
  const bool walked = walkStructure(content.format, walk);

  std::map<uint64_t, uint64_t> alike;
  for (const auto& [number, track] : content.tracks) {
    if (track.kind != TrackDescription::Kind::kData || !walk.chapter_tracks.contains(track.id))
      tally(number).finish(inventory, alike);
  }
  // Only an identical file is known to have what cannot be told apart.
  const std::string_view doubt = content.damaged || walk.damaged  ? kDamagedPart
                                 : !walked                        ? kUnknownContainer
                                 : walk.payload > delivered_bytes ? kUnusedData
                                                                  : "";
  if (!doubt.empty()) items.addHash(doubt, whole.hash(1));
  inventory.packet_bytes = delivered_bytes;
  inventory.look = content.look;
  inventory.framing = walk.framing;
  return inventory;
}

}  // namespace micc
