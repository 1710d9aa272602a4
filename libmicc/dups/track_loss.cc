#include <algorithm>
#include <map>
#include <set>

#include "libmicc/dups/close_check.h"
#include "libmicc/dups/tags.h"
#include "libmicc/dups/track_reader.h"
#include "libmicc/io/hash.h"

namespace micc {
namespace {

// The words of an ASS event, without its eight leading fields, its styling and its spacing.
std::string wordsOfEvent(std::string_view event) {
  for (int field = 0; field < 8; ++field) event.remove_prefix(event.find(',') + 1);
  std::string words;
  for (size_t at = 0; at < event.size(); ++at) {
    if (event[at] == '{' && event.find('}', at) != std::string_view::npos) {
      at = event.find('}', at);
    } else if (event[at] == '\\') {
      ++at;
    } else if (static_cast<unsigned char>(event[at]) > ' ') {
      words += event[at];
    }
  }
  return words;
}

// Text is known by its words, so that it is found in another format. All else is known by its bytes.
void addCues(AVCodecContext* codec, AVPacket& packet, std::set<uint64_t>& cues) {
  AVSubtitle subtitle{};
  int decoded = 0;
  if (!codec || !(codec->codec_descriptor->props & AV_CODEC_PROP_TEXT_SUB) ||
      withMemory(avcodec_decode_subtitle2(codec, &subtitle, &decoded, &packet)) < 0) {
    cues.insert(hashBytes(bytesOf(packet)));
    return;
  }
  for (const AVSubtitleRect* part : std::span(subtitle.rects, subtitle.num_rects)) {
    if (part->ass) cues.insert(hashBytes(wordsOfEvent(part->ass)));
  }
  avsubtitle_free(&subtitle);
}

std::set<uint64_t> cuesOf(ProbedFile& file) {
  std::map<int, CodecPtr> codecs;
  for (const AVStream* track : file.tracks(AVMEDIA_TYPE_SUBTITLE))
    codecs[track->index] = file.openDecoder(*track);
  std::set<uint64_t> cues;
  if (codecs.empty()) return cues;
  while (const PacketPtr packet = file.read(AVMEDIA_TYPE_SUBTITLE))
    addCues(codecs[packet->stream_index].get(), *packet, cues);
  return cues;
}

// Cover art, fonts, and data such as a camera's positions. A time code only numbers the frames.
std::multiset<std::pair<int, uint64_t>> extrasOf(const ProbedFile& file) {
  std::multiset<std::pair<int, uint64_t>> extras;
  for (const AVStream* track : std::span(file.format().streams, file.format().nb_streams)) {
    const AVCodecParameters& codec = *track->codecpar;
    if (track->disposition & AV_DISPOSITION_ATTACHED_PIC) {
      extras.emplace(AVMEDIA_TYPE_VIDEO, hashBytes(bytesOf(track->attached_pic)));
    } else if (codec.codec_type == AVMEDIA_TYPE_ATTACHMENT) {
      extras.emplace(codec.codec_type, hashBytes({reinterpret_cast<const char*>(codec.extradata),
                                                  static_cast<size_t>(codec.extradata_size)}));
    } else if (codec.codec_type != AVMEDIA_TYPE_VIDEO && codec.codec_type != AVMEDIA_TYPE_AUDIO &&
               codec.codec_type != AVMEDIA_TYPE_SUBTITLE && codec.codec_tag != MKTAG('t', 'm', 'c', 'd')) {
      extras.emplace(codec.codec_type, codec.codec_tag);
    }
  }
  return extras;
}

}  // namespace

Loss trackLoss(const CheckedPair& pair) {
  const LogWatch silence(nullptr);
  ProbedFile own(pair.own, pair.own_heartbeat);
  ProbedFile kept(pair.kept, pair.kept_heartbeat);
  const auto moves = [](const AVStream* track) {
    return !(track->disposition & AV_DISPOSITION_ATTACHED_PIC);
  };
  if (std::ranges::count_if(own.tracks(AVMEDIA_TYPE_VIDEO), moves) > 1 ||
      !hasAllChapters(kept.format(), own.format(), pair.stretch.offset(), kOffsetSlack) ||
      !std::ranges::includes(extrasOf(kept), extrasOf(own)))
    return {LossKind::kOtherTracks};
  if (own.tracks(AVMEDIA_TYPE_SUBTITLE).size() > kept.tracks(AVMEDIA_TYPE_SUBTITLE).size())
    return {LossKind::kSubtitles};
  const std::set<uint64_t> cues = cuesOf(own);
  if (!cues.empty() && !std::ranges::includes(cuesOf(kept), cues)) return {LossKind::kSubtitles};
  return {hasAllTags(kept.format(), own.format()) ? LossKind::kNothing : LossKind::kTags};
}

}  // namespace micc
