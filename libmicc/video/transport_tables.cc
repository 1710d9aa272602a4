#include "libmicc/video/transport_tables.h"

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/crc.h>
}

namespace micc {
namespace {

constexpr size_t kTransportPacketBytes = 188;
constexpr char kSyncByte = 0x47;
constexpr int kAssociationTable = 0;
constexpr int kMapTable = 2;
constexpr size_t kSectionHeaderBytes = 8;
constexpr size_t kChecksumBytes = 4;
// MPEG-2, MPEG-4, H.264, JPEG 2000, HEVC, VVC, AVS, Dirac, AVS2, AVS3 and VC-1.
constexpr std::array kPictureTypes = {0x02, 0x10, 0x1b, 0x21, 0x24, 0x33, 0x42, 0xd1, 0xd2, 0xd4, 0xea};

// The low `bits` of the two bytes at `offset`.
int fieldAt(std::string_view bytes, size_t offset, int bits) {
  return (static_cast<uint8_t>(bytes[offset]) << 8 | static_cast<uint8_t>(bytes[offset + 1])) &
         ((1 << bits) - 1);
}

// One decoder reads the pictures of MPEG-1 and MPEG-2, and one their sound.
int codecOfType(uint8_t type) { return type == 1 || type == 3 ? type + 1 : type; }

bool isPictureType(int type) { return std::ranges::count(kPictureTypes, type) > 0; }

}  // namespace

size_t TransportTables::watch(int64_t position, std::string_view bytes) {
  const int64_t end = position + std::ssize(bytes);
  if (!change_ && position <= seen_ && seen_ < end) {
    unread_ += bytes.substr(seen_ - position);
    seen_ = end;
    const int64_t first = end - std::ssize(unread_);
    size_t at = 0;
    // Between packets there may be a time code, error correction or rubbish, which can hold a sync byte too.
    const auto isSync = [&](size_t place) { return place >= unread_.size() || unread_[place] == kSyncByte; };
    while (!change_ && at + kTransportPacketBytes <= unread_.size()) {
      if (isSync(at) && (isSync(at + 188) || isSync(at + 192) || isSync(at + 204))) {
        takePacket(first + at, std::string_view(unread_).substr(at, kTransportPacketBytes));
        at += kTransportPacketBytes;
      } else {
        ++at;
      }
    }
    unread_.erase(0, at);
  }
  return change_ ? std::clamp<int64_t>(*change_ - position, 0, std::ssize(bytes)) : bytes.size();
}

void TransportTables::takePacket(int64_t position, std::string_view packet) {
  const auto found = sections_.find(fieldAt(packet, 1, 13));
  if (found == sections_.end()) return;
  Section& section = found->second;
  const bool starts = packet[1] & 0x40;
  size_t payload = 4;
  const auto skipCounted = [&] {
    if (payload < packet.size()) payload += 1 + static_cast<uint8_t>(packet[payload]);
  };
  if (packet[3] & 0x20) skipCounted();  // the adaptation field
  if (starts) skipCounted();            // the end of the section before
  if (payload >= packet.size() || (!starts && section.bytes.empty())) return;
  if (starts) section = {position, ""};
  section.bytes += packet.substr(payload);
  if (section.bytes.size() < 3) return;
  const size_t length = 3 + fieldAt(section.bytes, 1, 12);
  if (section.bytes.size() < length) return;
  section.bytes.resize(length);
  takeSection(section);
  section.bytes.clear();
}

void TransportTables::takeSection(const Section& section) {
  std::string_view bytes = section.bytes;
  if (bytes.size() < kSectionHeaderBytes + kChecksumBytes || !(bytes[5] & 1)) return;  // or not yet in force
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  if (av_crc(av_crc_get_table(AV_CRC_32_IEEE), UINT32_MAX, data, bytes.size()) != 0) return;
  bytes.remove_suffix(kChecksumBytes);
  if (bytes[0] == kAssociationTable) {
    if (bytes[6] == 0) listed_.clear();  // its first section
    for (size_t at = kSectionHeaderBytes; at + 4 <= bytes.size(); at += 4) {
      listed_.insert(fieldAt(bytes, at, 16));
      sections_.try_emplace(fieldAt(bytes, at + 2, 13));
    }
  } else if (bytes[0] == kMapTable && bytes.size() >= kSectionHeaderBytes + 4) {
    Tracks tracks;
    for (size_t at = kSectionHeaderBytes + 4 + fieldAt(bytes, kSectionHeaderBytes + 2, 12);
         at + 5 <= bytes.size(); at += 5 + fieldAt(bytes, at + 3, 12)) {
      tracks.emplace(fieldAt(bytes, at + 1, 13), codecOfType(bytes[at]));
    }
    const int programme = fieldAt(bytes, 3, 16);
    if (!listed_.contains(programme)) return;
    if (isChange(programme, tracks)) change_ = section.position;
    programmes_[programme].merge(tracks);
  }
}

bool TransportTables::isChange(int programme, const Tracks& tracks) const {
  const bool has_picture = std::ranges::any_of(tracks, isPictureType, &Tracks::value_type::second);
  const auto replaces = [&](const Tracks& before) {
    bool had_picture = false;
    bool keeps_picture = false;
    for (const auto& [id, type] : before) {
      const auto now = tracks.find(id);
      if (now != tracks.end() && now->second != type) return true;
      had_picture |= isPictureType(type);
      keeps_picture |= isPictureType(type) && now != tracks.end();
    }
    return had_picture && has_picture && !keeps_picture;
  };
  if (const auto known = programmes_.find(programme); known != programmes_.end())
    return replaces(known->second);
  return std::ranges::any_of(programmes_, [&](const auto& other) {
    return !listed_.contains(other.first) && replaces(other.second);
  });
}

}  // namespace micc
