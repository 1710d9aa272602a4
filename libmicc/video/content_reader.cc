#include "libmicc/video/content_reader.h"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "libmicc/video/decoder.h"
#include "libmicc/video/packet_reader.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/stereo3d.h>
}

namespace micc {
namespace {

constexpr int kRoles = AV_DISPOSITION_FORCED | AV_DISPOSITION_COMMENT | AV_DISPOSITION_HEARING_IMPAIRED |
                       AV_DISPOSITION_VISUAL_IMPAIRED;

// A packet that starts this long before the clock does is skipped by the codec's own settings.
constexpr double kLongestSoundPacketSeconds = 0.15;

void appendBigEndian(std::string& bytes, double value, int width) {
  const int64_t whole = std::llround(value);
  while (width-- > 0) bytes += static_cast<char>(whole >> 8 * width);
}

template <typename Value>
Value sideValue(std::string_view bytes) {
  Value value{};
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

// Nothing for what is read elsewhere, or says nothing about the content.
std::optional<SideData> describeSideData(const AVPacketSideData& side) {
  using enum SideData::Kind;
  const std::string bytes(reinterpret_cast<const char*>(side.data), side.size);
  switch (side.type) {
    case AV_PKT_DATA_DISPLAYMATRIX:
    case AV_PKT_DATA_SKIP_SAMPLES:
    case AV_PKT_DATA_MPEGTS_STREAM_ID:
    case AV_PKT_DATA_CPB_PROPERTIES:
    case AV_PKT_DATA_AUDIO_SERVICE_TYPE:
    case AV_PKT_DATA_REPLAYGAIN:
    case AV_PKT_DATA_METADATA_UPDATE:
      return std::nullopt;
    case AV_PKT_DATA_NEW_EXTRADATA:
    case AV_PKT_DATA_PALETTE:
    case AV_PKT_DATA_PARAM_CHANGE:
      return SideData{kSettings, bytes};
    case AV_PKT_DATA_STEREO3D:
      if (sideValue<AVStereo3D>(bytes).type == AV_STEREO3D_2D) return std::nullopt;
      return SideData{kStereo, bytes};
    case AV_PKT_DATA_MASTERING_DISPLAY_METADATA: {
      const auto display = sideValue<AVMasteringDisplayMetadata>(bytes);
      std::array<double, 10> values{};
      for (int i = 0; i < 8 && display.has_primaries; ++i)
        values[i] = av_q2d(i < 6 ? display.display_primaries[i / 2][i % 2] : display.white_point[i % 2]);
      for (int i = 8; i < 10 && display.has_luminance; ++i)
        values[i] = av_q2d(i == 8 ? display.max_luminance : display.min_luminance);
      return SideData{kHdr, masteringMessage(values)};
    }
    case AV_PKT_DATA_CONTENT_LIGHT_LEVEL: {
      const auto levels = sideValue<AVContentLightMetadata>(bytes);
      SideData message{kHdr, ""};
      for (const unsigned level : {levels.MaxCLL, levels.MaxFALL}) appendBigEndian(message.bytes, level, 2);
      return message;
    }
    case AV_PKT_DATA_SPHERICAL:
      return SideData{kProjection, bytes};
    case AV_PKT_DATA_DOVI_CONF:
      return SideData{kDolby, bytes};
    case AV_PKT_DATA_ICC_PROFILE:
      return SideData{kProfile, bytes};
    case AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL:
      return SideData{bytes.starts_with(std::string_view("\0\0\0\0\0\0\0\1", 8)) ? kAlpha : kOther, bytes};
    case AV_PKT_DATA_SUBTITLE_POSITION:
    case AV_PKT_DATA_WEBVTT_SETTINGS:
      return SideData{kLayout, bytes};
    default:
      return SideData{kOther, bytes};
  }
}

std::vector<SideData> describeAll(std::span<const AVPacketSideData> all) {
  std::vector<SideData> described;
  for (const AVPacketSideData& side : all) {
    if (std::optional<SideData> each = describeSideData(side)) described.push_back(std::move(*each));
  }
  return described;
}

TrackDescription::Kind kindOfTrack(const AVStream& stream) {
  using enum TrackDescription::Kind;
  const AVMediaType type = stream.codecpar->codec_type;
  if (type == AVMEDIA_TYPE_VIDEO) return isMovingPicture(stream) ? kPicture : kAttachment;
  if (type == AVMEDIA_TYPE_AUDIO) return kSound;
  if (type == AVMEDIA_TYPE_SUBTITLE) return kSubtitles;
  return type == AVMEDIA_TYPE_ATTACHMENT ? kAttachment : kData;
}

Tags tagsOf(const AVDictionary* dictionary, AVMediaType type = AVMEDIA_TYPE_UNKNOWN) {
  Tags tags;
  for (const AVDictionaryEntry* tag = nullptr;
       (tag = av_dict_get(dictionary, "", tag, AV_DICT_IGNORE_SUFFIX));) {
    std::string& name = tags.emplace_back(tag->key, tag->value).first;
    if (strcasecmp(tag->key, "language") != 0) continue;
    if (type == AVMEDIA_TYPE_AUDIO) name = "spoken language";
    if (type == AVMEDIA_TYPE_SUBTITLE) name = "subtitle language";
  }
  return tags;
}

TrackDescription describeContent(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec.codec_id);
  TrackDescription track;
  track.kind = kindOfTrack(stream);
  track.id = stream.id;
  track.codec = codec.codec_tag == MKTAG('t', 'm', 'c', 'd') ? "tmcd" : avcodec_get_name(codec.codec_id);
  track.settings = extradataOf(codec);
  track.lossy = descriptor && descriptor->props & AV_CODEC_PROP_LOSSY;
  track.channels = codec.ch_layout.nb_channels;
  track.side_data = describeAll(allSideData(stream));
  track.labels = tagsOf(stream.metadata, codec.codec_type);
  std::erase_if(track.labels, [](const auto& tag) {
    return !tag.first.ends_with(" language") && tag.first != "title" && tag.first != "handler_name";
  });
  if (const int roles = stream.disposition & kRoles)
    track.side_data.push_back({SideData::Kind::kRole, "role " + std::to_string(roles)});
  std::vector<int64_t> format = {codec.sample_rate, track.channels};
  if (track.codec.starts_with("pcm_")) {
    track.plain_byte_rate =
        int64_t{codec.sample_rate} * track.channels * av_get_exact_bits_per_sample(codec.codec_id) / 8;
    if (track.channels > 2 && codec.ch_layout.order == AV_CHANNEL_ORDER_NATIVE)
      format.push_back(codec.ch_layout.u.mask);
  }
  if (codec.codec_id == AV_CODEC_ID_RAWVIDEO)
    format = {codec.codec_tag, codec.bits_per_coded_sample, codec.format};
  for (const int64_t value : format) track.format += std::to_string(value) + " ";
  return track;
}

bool isHidden(const TimedPacket& packet) {
  if (packet.picture) return !packet.shown;
  return packet.packet->flags & AV_PKT_FLAG_DISCARD || packet.time.value_or(0) < -kLongestSoundPacketSeconds;
}

// Muxers use the two orders that start with one field alike.
PictureLook::Fields fieldsOf(AVFieldOrder order) {
  using enum PictureLook::Fields;
  if (order == AV_FIELD_TT || order == AV_FIELD_TB) return kTopFirst;
  if (order == AV_FIELD_BB || order == AV_FIELD_BT) return kBottomFirst;
  return order == AV_FIELD_PROGRESSIVE ? kProgressive : kUnstated;
}

PictureLook lookOf(const TimedPacket& first) {
  AVStream& stream = *first.demuxer->streams()[first.packet->stream_index];
  const AVCodecParameters& stated = *stream.codecpar;
  const std::shared_ptr<const Track> track = describeTrack(*first.demuxer, stream);
  Decoder decoder(*track, {.film_grain = false});
  decoder.skipDeblocking(true);
  decoder.decode(*sharePacket(*first.packet), {}, [](AVFrame&) {});
  decoder.drain([](AVFrame&) {});
  const AVCodecContext& coded = decoder.codec();
  const auto either = [](int own, int other, int unspecified) -> std::optional<int> {
    if (own == unspecified && other == unspecified) return std::nullopt;
    return own != unspecified ? own : other;
  };
  std::array<int32_t, 9> matrix = {1 << 16, 0, 0, 0, 1 << 16};
  const std::span<const uint8_t> turn = streamSideData(stream, AV_PKT_DATA_DISPLAYMATRIX);
  if (turn.size() == sizeof matrix) std::memcpy(matrix.data(), turn.data(), sizeof matrix);
  PictureLook look;
  look.geometry = {coded.width, coded.height, matrix[0], matrix[1], matrix[3], matrix[4]};
  look.full_range =
      either(stated.color_range, coded.color_range, AVCOL_RANGE_UNSPECIFIED) == AVCOL_RANGE_JPEG;
  look.fields = fieldsOf(stated.field_order != AV_FIELD_UNKNOWN ? stated.field_order : coded.field_order);
  look.colours = {either(stated.color_space, coded.colorspace, AVCOL_SPC_UNSPECIFIED),
                  either(stated.color_primaries, coded.color_primaries, AVCOL_PRI_UNSPECIFIED),
                  either(stated.color_trc, coded.color_trc, AVCOL_TRC_UNSPECIFIED)};
  for (const AVRational aspect : {coded.sample_aspect_ratio, stream.sample_aspect_ratio}) {
    if (aspect.num > 0 && aspect.den > 0) look.pixel_aspect = av_q2d(aspect);
  }
  for (const AVColorTransferCharacteristic curve : {stated.color_trc, coded.color_trc}) {
    look.pq |= curve == AVCOL_TRC_SMPTE2084;
    look.hlg |= curve == AVCOL_TRC_ARIB_STD_B67;
  }
  for (const AVColorPrimaries gamut : {stated.color_primaries, coded.color_primaries})
    look.wide_gamut |= gamut >= AVCOL_PRI_BT2020 && gamut <= AVCOL_PRI_SMPTE432;
  // H.264 fills up to blocks of 16 pixels, or pairs of them, and later codecs to blocks of 64.
  const int block = stated.codec_id == AV_CODEC_ID_H264 ? 16 : 64;
  look.hides_edges =
      coded.coded_width - coded.width >= block || coded.coded_height - coded.height >= std::max(block, 32);
  return look;
}

}  // namespace

std::string masteringMessage(const std::array<double, 10>& values) {
  std::string message;
  for (const int i : {2, 3, 4, 5, 0, 1, 6, 7}) appendBigEndian(message, 50000 * values[i], 2);
  for (const int i : {8, 9}) appendBigEndian(message, 10000 * values[i], 4);
  return message;
}

class ContentReader::State {
 public:
  State(std::shared_ptr<ByteSource> source, const Heartbeat& heartbeat)
      : path(source->name()), reader_(std::move(source), heartbeat) {
    const std::string_view name = reader_.demuxer().format().iformat->name;
    content.format = name.substr(0, name.find(','));
    readHeader();
  }

  std::optional<ContentPacket> next() {
    current_ = reader_.next();
    if (!current_) {
      readHeader();
      content.damaged = !reader_.facts().damage.empty();
      return std::nullopt;
    }
    const AVPacket& packet = *current_->packet;
    const int track = current_->track;
    if (!content.tracks.contains(track)) content.tracks[track] = describeContent(current_->stream());
    if (current_->picture && !main_picture_) {
      main_picture_ = track;
      content.look = lookOf(*current_);
      if (packet.pts != AV_NOPTS_VALUE)
        content.origin = packet.pts * av_q2d(current_->stream().time_base) - current_->time.value_or(0);
    }
    return ContentPacket{track,
                         bytesOf(packet),
                         packet.pos,
                         current_->time.value_or(0),
                         isHidden(*current_),
                         track == main_picture_,
                         describeAll({packet.side_data, static_cast<size_t>(packet.side_data_elems)}),
                         eventsOf(*current_)};
  }

  const std::string path;
  FileContent content;

 private:
  // Tags and chapters can also arrive among the packets.
  void readHeader() {
    const AVFormatContext& format = reader_.demuxer().format();
    std::ranges::move(tagsOf(format.metadata), std::back_inserter(content.tags));
    for (const AVStream* stream : reader_.demuxer().streams()) {
      std::ranges::move(tagsOf(stream->metadata, stream->codecpar->codec_type),
                        std::back_inserter(content.tags));
      content.tracks.try_emplace(stream->index, describeContent(*stream));
    }
    for (const AVChapter* chapter : std::span(format.chapters, format.nb_chapters)) {
      const AVDictionaryEntry* title = av_dict_get(chapter->metadata, "title", nullptr, 0);
      content.chapters.emplace_back(title ? title->value : "", chapter->start * av_q2d(chapter->time_base));
    }
  }

  std::optional<std::vector<std::string>> eventsOf(const TimedPacket& packet) {
    const AVCodecParameters& parameters = *packet.stream().codecpar;
    if (parameters.codec_type != AVMEDIA_TYPE_SUBTITLE || !avcodec_find_decoder(parameters.codec_id))
      return std::nullopt;
    const LogWatch silence(nullptr);
    CodecPtr& codec = text_decoders_[packet.track];
    if (!codec) {
      codec = newCodec(parameters);
      if (avcodec_descriptor_get(parameters.codec_id)->props & AV_CODEC_PROP_TEXT_SUB)
        withMemory(avcodec_open2(codec.get(), nullptr, nullptr));
    }
    AVSubtitle subtitle{};
    int decoded = 0;
    if (!avcodec_is_open(codec.get()) ||
        withMemory(avcodec_decode_subtitle2(codec.get(), &subtitle, &decoded, packet.packet.get())) < 0)
      return std::nullopt;
    const std::unique_ptr<AVSubtitle, void (*)(AVSubtitle*)> owner(&subtitle, avsubtitle_free);
    std::vector<std::string> events;
    for (const AVSubtitleRect* part : std::span(subtitle.rects, subtitle.num_rects)) {
      if (part->ass) events.emplace_back(part->ass);
    }
    return events;
  }

  PacketReader reader_;
  std::optional<TimedPacket> current_;
  std::optional<int> main_picture_;
  std::map<int, CodecPtr> text_decoders_;
};

ContentReader::ContentReader(std::shared_ptr<ByteSource> source, const Heartbeat& heartbeat)
    : state_(withinMemory(source->name(), [&] { return std::make_unique<State>(source, heartbeat); })) {}

ContentReader::~ContentReader() = default;

std::optional<ContentPacket> ContentReader::next() {
  return withinMemory(state_->path, [&] { return state_->next(); });
}

const FileContent& ContentReader::content() const { return state_->content; }

}  // namespace micc
