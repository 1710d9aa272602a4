#include "libmicc/video/bitstream.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace micc {
namespace {

// Streams use a handful at a time. Older ones have been replaced.
constexpr size_t kMostParameterSets = 64;
constexpr size_t kMostParameterSetBytes = 4096;
// An MPEG-4 frame that says "as before" is a start code and a timestamp.
constexpr int kMostRepeatBytes = 8;
constexpr std::string_view kMpegSequenceHeader("\0\0\1\xb3", 4);
constexpr uint8_t kVp8ShowFrame = 0x10;

bool hasUnits(AVCodecID codec) { return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC; }

// In these, a B frame is never a reference, and is shown before the frame that precedes it.
bool hasSimpleBFrames(AVCodecID codec) {
  return codec == AV_CODEC_ID_MPEG1VIDEO || codec == AV_CODEC_ID_MPEG2VIDEO || codec == AV_CODEC_ID_MPEG4;
}

// VP9 section 6.2 and annex B. A packet of several frames ends in an index, and shows the last of them.
bool isUnshownVp9(std::string_view bytes) {
  if ((bytes.back() & 0xe0) == 0xc0) return false;
  const bool has_reserved_bit = (bytes[0] & 0x30) == 0x30;
  const int flags = static_cast<uint8_t>(bytes[0]) << has_reserved_bit;
  constexpr int kShowExisting = 0x08;
  constexpr int kShowFrame = 0x02;
  return !(flags & (kShowExisting | kShowFrame));
}

bool isField(AVPictureStructure structure) {
  return structure == AV_PICTURE_STRUCTURE_TOP_FIELD || structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD;
}

}  // namespace

FrameParser::FrameParser(const Track& track, bool may_jump)
    : codec_(newCodec(*track.parameters)), may_jump_(may_jump) {
  const AVCodecID codec = codec_->codec_id;
  if (hasUnits(codec)) length_bytes_ = lengthBytes(extradataOf(*track.parameters), codec == AV_CODEC_ID_H264);
  if (hasUnits(codec) || hasSimpleBFrames(codec)) {
    parser_.reset(allocated(av_parser_init(codec)));
    parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  }
}

// Transport streams give each field of an interlaced frame a packet of its own.
std::vector<CodedFrame> FrameParser::add(PacketPtr packet) {
  CodedFrame frame = parse(std::move(packet));
  const AVPictureStructure structure = parser_ ? parser_->picture_structure : AV_PICTURE_STRUCTURE_FRAME;
  const bool field = codec_->codec_id == AV_CODEC_ID_H264 && isField(structure);
  std::vector<CodedFrame> frames = finish();
  if (!frames.empty() && field && structure != first_structure_ && !frame.entry) {
    CodedFrame& first = frames[0];
    surround(*first.packet, "", bytesOf(*frame.packet));
    first.packet->duration = av_sat_add64(first.packet->duration, frame.packet->duration);
    first.droppable &= frame.droppable;
    ++first.packets;
  } else {
    (field ? first_field_ : frames).push_back(std::move(frame));
    first_structure_ = structure;
  }
  return frames;
}

std::vector<CodedFrame> FrameParser::finish() { return std::exchange(first_field_, {}); }

void FrameParser::restart() {
  first_field_.clear();
  after_key_ = false;
}

CodedFrame FrameParser::parse(PacketPtr coded) {
  CodedFrame frame;
  frame.packet = std::move(coded);
  AVPacket& packet = *frame.packet;
  const AVCodecID codec = codec_->codec_id;
  frame.hidden =
      (packet.flags & AV_PKT_FLAG_DISCARD) || (codec == AV_CODEC_ID_VP8 && !(*packet.data & kVp8ShowFrame));
  frame.repeat = codec == AV_CODEC_ID_MPEG4 && packet.size <= kMostRepeatBytes;
  frame.unshown = codec == AV_CODEC_ID_VP9 && isUnshownVp9(bytesOf(packet));
  // In a stream that can be joined, the flag also marks the joins.
  frame.broken = (packet.flags & AV_PKT_FLAG_CORRUPT) && !may_jump_;
  const std::vector<std::string_view> units =
      hasUnits(codec) ? unitsOf(packet) : std::vector<std::string_view>();
  if (parser_) {
    uint8_t* unused = nullptr;
    int unused_size = 0;
    av_parser_parse2(parser_.get(), codec_.get(), &unused, &unused_size, packet.data, packet.size,
                     AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
    frame.bidirectional = parser_->pict_type == AV_PICTURE_TYPE_B;
    frame.droppable = frame.bidirectional;
    frame.entry = parser_->pict_type == AV_PICTURE_TYPE_I && !frame.repeat;
    frame.refresh = !hasUnits(codec) && bytesOf(packet).starts_with(kMpegSequenceHeader);
  } else {
    frame.entry = isFlaggedEntry(packet);
  }
  if (hasUnits(codec)) inspectUnits(frame, units);
  if (frame.broken) frame.entry = false;
  carrySideData(frame);
  packet.flags &= ~AV_PKT_FLAG_DISCARD;
  return frame;
}

bool FrameParser::isFlaggedEntry(const AVPacket& packet) {
  const int properties = avcodec_descriptor_get(codec_->codec_id)->props;
  const bool key = packet.flags & AV_PKT_FLAG_KEY;
  // A file that has lost its index flags every packet.
  const bool believable = !std::exchange(after_key_, key);
  // FFV1 frames are pictures of their own, but share the state of their entropy coder.
  if (properties & AV_CODEC_PROP_INTRA_ONLY) return codec_->codec_id != AV_CODEC_ID_FFV1;
  return (properties & AV_CODEC_PROP_LOSSY) && key && believable;
}

UnitKind FrameParser::kindOf(std::string_view unit) const {
  if (unit.size() < 2) return {};
  return codec_->codec_id == AV_CODEC_ID_H264 ? h264Unit(unit) : hevcUnit(unit);
}

// Careless muxers put one length before several units, or none at all, and leave their start codes in. Such a
// packet is rewritten. Slices are not searched: that would take time, and their kind is known already.
std::vector<std::string_view> FrameParser::unitsOf(AVPacket& packet) const {
  const std::string_view bytes = bytesOf(packet);
  if (length_bytes_ == 0) return unitsAfterStartCodes(bytes);
  std::vector<std::string_view> stated = unitsAfterLengths(bytes, length_bytes_);
  // Read as a length, a start code is 1, which no packet's first unit has.
  if (bytes.starts_with(std::string_view("\0\0\0\1", 4)) && length_bytes_ == 4) stated = {bytes};
  std::vector<std::string_view> units;
  for (const std::string_view unit : stated) {
    if (kindOf(unit).slice && (unit[0] != 0 || unit[1] != 0)) {
      units.push_back(unit);
    } else {
      std::ranges::copy(unitsBetweenStartCodes(unit), std::back_inserter(units));
    }
  }
  const auto start = [](std::string_view unit) { return unit.data(); };
  if (units.empty() || std::ranges::equal(units, stated, {}, start, start)) return stated;
  std::string framed;
  for (const std::string_view unit : units) framed += framedUnit(unit, length_bytes_);
  withMemory(av_packet_make_writable(&packet));
  av_shrink_packet(&packet, 0);
  surround(packet, framed, "");
  return unitsAfterLengths(bytesOf(packet), length_bytes_);
}

void FrameParser::inspectUnits(CodedFrame& frame, std::span<const std::string_view> units) {
  const bool h264 = codec_->codec_id == AV_CODEC_ID_H264;
  bool has_slice = false;
  bool random_access = false;
  frame.droppable = true;
  for (const std::string_view unit : units) {
    const UnitKind kind = kindOf(unit);
    frame.refresh |= kind.sequence_header;
    if (kind.parameter_set && rememberUnit(unit)) frame.droppable = false;
    if (!kind.slice) continue;
    has_slice = true;
    random_access |= kind.random_access;
    frame.droppable &= !kind.reference;
    frame.sublayer = kind.sublayer;
  }
  frame.order = parser_->output_picture_number;
  frame.broken |= units.empty();
  frame.hidden |= !has_slice && !frame.broken;
  // Frames after a plain H.264 I frame may still refer to those before it, unless it is marked as a key.
  const bool recovery_point =
      h264 && frame.entry && parser_->key_frame == 1 && (frame.packet->flags & AV_PKT_FLAG_KEY);
  frame.entry = has_slice && (random_access || recovery_point);
  frame.refresh |= (h264 && parser_->key_frame == 1) || (frame.packet->flags & AV_PKT_FLAG_KEY);
  if (!frame.entry || parameter_sets_.empty()) return;
  std::string sets;
  for (const std::string& unit : parameter_sets_) sets += framedUnit(unit, length_bytes_);
  surround(*frame.packet, sets, "");
}

bool FrameParser::rememberUnit(std::string_view unit) {
  if (unit.size() > kMostParameterSetBytes) return true;
  if (!parameter_sets_.empty() && parameter_sets_.back() == unit) return false;
  std::erase(parameter_sets_, unit);
  if (parameter_sets_.size() == kMostParameterSets) parameter_sets_.erase(parameter_sets_.begin());
  parameter_sets_.emplace_back(unit);
  return true;
}

void FrameParser::carrySideData(CodedFrame& frame) {
  for (const AVPacketSideDataType type : {AV_PKT_DATA_NEW_EXTRADATA, AV_PKT_DATA_PALETTE}) {
    size_t size = 0;
    if (const uint8_t* data = av_packet_get_side_data(frame.packet.get(), type, &size)) {
      side_data_[type].assign(data, data + size);
      frame.droppable = false;
    } else if (const auto last = side_data_.find(type); frame.entry && last != side_data_.end()) {
      const std::string& bytes = last->second;
      std::ranges::copy(bytes, allocated(av_packet_new_side_data(frame.packet.get(), type, bytes.size())));
    }
  }
}

}  // namespace micc
