#include "libmicc/video/demuxer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "libmicc/io/records.h"
#include "libmicc/video/file_kind.h"
#include "libmicc/video/heif.h"
#include "libmicc/video/joined_files.h"
#include "libmicc/video/still_file.h"

namespace micc {
namespace {

constexpr int kReadBufferBytes = 64 << 10;
// What is read beyond an entry is wasted, and a small video's whole entry is no larger than this.
constexpr int kLeapingReadBytes = 8 << 10;
constexpr int kHeadBytes = 4096;
// A demuxer that fails this often in a row has lost its place for good.
constexpr int kMostReadErrors = 100;

// Formats that are lists of other files or of addresses.
constexpr std::array<std::string_view, 9> kPlaylistFormats = {
    "concat", "hls", "dash", "imf", "sdp", "image2", "vobsub", "avisynth", "vapoursynth"};
// Formats that libav would draw as pictures, though they are text.
constexpr std::array<std::string_view, 8> kTextFormats = {"tty", "bin",      "xbin",     "adf",
                                                          "idf", "svg_pipe", "xbm_pipe", "xpm_pipe"};

bool looksLikeText(std::string_view head) {
  const bool utf16 = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
  return utf16 || std::ranges::all_of(head, [](unsigned char byte) { return byte >= '\t'; });
}

// macOS leaves a "._NAME" file of attributes beside each file that it copies to a foreign disk.
bool isAppleDouble(std::string_view head) { return head.starts_with(std::string_view("\0\5\x16\7", 4)); }

int refuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); }

// Files that were joined or edited carelessly have times that go back.
bool hasOrderlyIndex(AVStream* stream) {
  const int entries = avformat_index_get_entries_count(stream);
  for (int i = 1; i < entries; ++i) {
    if (avformat_index_get_entry(stream, i)->pos < avformat_index_get_entry(stream, i - 1)->pos) return false;
  }
  return entries > 1;
}

// A muxer that did not know how long the last frame lasts ends the edit where that frame starts. Nobody meant
// to hide it.
bool isLastFrameWithoutDuration(const AVPacket& packet, AVStream* stream) {
  const AVIndexEntry* last = avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
  return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && last && last->pos == packet.pos &&
         packet.pts == av_sat_add64(stream->start_time, stream->duration);
}

}  // namespace

void Demuxer::IoRelease::operator()(AVIOContext* io) const {
  av_freep(&io->buffer);
  avio_context_free(&io);
}

Demuxer::Demuxer(std::shared_ptr<ByteSource> source, Heartbeat heartbeat, int64_t begin)
    : source_(std::move(source)), heartbeat_(std::move(heartbeat)), begin_(begin), position_(begin) {
  const LogWatch silence(nullptr);
  openBytes();
  if (begin_ == 0 && isHeif(head_)) {
    unpacked_codec_ = head_.substr(8).starts_with("avif") ? "av1" : "hevc";
    source_ = decodeHeif(*source_, heartbeat_);
    format_name_ = "pam_pipe";
    openBytes();
  }
  if (begin_ > 0) format_name_ = "mpegts";
  const AVInputFormat* demuxer =
      format_name_.empty() ? recognise() : av_find_input_format(std::string(format_name_).c_str());
  if (is("mpegts")) {
    // What was read to recognise the format has to pass the tables too.
    tables_.emplace(begin_);
    openBytes();
  }
  progress_.joined_file = is("mov") && source_->size() && hasJoinedMp4(*source_, heartbeat_);
  readHeader(demuxer);
  probeStreams();
}

int Demuxer::check(int status) const {
  if (read_error_) std::rethrow_exception(read_error_);
  return withMemory(status);
}

int Demuxer::readBytes(void* self, uint8_t* buffer, int size) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  try {
    const std::span bytes(reinterpret_cast<char*>(buffer), std::min(size, demuxer.most_read_));
    size_t length = demuxer.source_->readAt(demuxer.position_, bytes);
    if (demuxer.tables_) length = demuxer.tables_->watch(demuxer.position_, {bytes.data(), length});
    demuxer.position_ += static_cast<int64_t>(length);
    if (demuxer.heartbeat_) demuxer.heartbeat_();
    return length > 0 ? static_cast<int>(length) : AVERROR_EOF;
  } catch (...) {
    demuxer.read_error_ = std::current_exception();
    return AVERROR_EOF;
  }
}

int64_t Demuxer::seekBytes(void* self, int64_t offset, int whence) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  if (whence & AVSEEK_SIZE) return demuxer.size() - demuxer.begin_;
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  demuxer.position_ = av_sat_add64(demuxer.begin_, offset);
  return offset;
}

void Demuxer::openBytes() {
  if (heartbeat_) heartbeat_();
  head_.resize(kHeadBytes);
  size_t filled = 0;
  for (size_t got = 1; got > 0 && filled < head_.size(); filled += got)
    got = source_->readAt(begin_ + static_cast<int64_t>(filled), std::span(head_).subspan(filled));
  head_.resize(filled);
  if (head_.empty()) throw FileError(path(), "the file is empty");
  position_ = begin_;
  auto* buffer = static_cast<uint8_t*>(allocated(av_malloc(kReadBufferBytes)));
  io_.reset(avio_alloc_context(buffer, kReadBufferBytes, 0, this, readBytes, nullptr,
                               source_->size() ? seekBytes : nullptr));
  if (!io_) av_free(buffer);
  allocated(io_.get());
}

// libav never learns the name, so it cannot take it for a protocol, a pattern or a hint.
const AVInputFormat* Demuxer::recognise() {
  if (isAppleDouble(head_)) throw NotVideoError(path(), "not a video: it holds macOS file attributes");
  if (head_.starts_with(kMagic)) throw NotVideoError(path(), "not a video: it is one of MICC's own files");
  const AVInputFormat* demuxer = nullptr;
  check(av_probe_input_buffer2(io_.get(), &demuxer, "", nullptr, 0, 0));
  if (demuxer) format_name_ = std::string_view(demuxer->name, std::strcspn(demuxer->name, ","));
  if (std::ranges::count(kPlaylistFormats, format_name_) || head_.starts_with("#EXTM3U")) {
    throw NotVideoError(path(), "not a video: it is a playlist");
  }
  if (std::ranges::count(kTextFormats, format_name_) || (!demuxer && looksLikeText(head_))) {
    throw NotVideoError(path(), "not a video: it is text");
  }
  if (!demuxer) throw FileError(path(), "not in any known video format");

  // Photographs often carry further JPEGs, so only the name tells one from a raw Motion JPEG stream.
  const NameKind name = kindOfName(path());
  if ((is("mjpeg") && name == NameKind::kStill) || is("jpeg_pipe")) {
    format_name_ = name == NameKind::kVideo ? "mjpeg" : "jpeg_pipe";
    demuxer = av_find_input_format(std::string(format_name_).c_str());
  }
  return demuxer;
}

void Demuxer::readHeader(const AVInputFormat* demuxer) {
  AVFormatContext* format = allocated(avformat_alloc_context());
  format->pb = io_.get();
  format->io_open = refuseToOpen;
  format->skip_estimate_duration_from_pts = 1;
  // Otherwise a track that is announced and never comes would hold a live stream up for many seconds.
  if (!source_->size()) format->max_analyze_duration = AV_TIME_BASE;
  AVDictionary* options = nullptr;
  // Contexts that a demuxer makes for itself inherit this, but not io_open.
  av_dict_set(&options, "protocol_whitelist", "none", 0);
  const int status = avformat_open_input(&format, "", demuxer, &options);
  av_dict_free(&options);
  format_.reset(format);
  if (check(status) >= 0) return;
  throw FileError(path(), is("mov")
                              ? "its index is missing or damaged; it may be an unfinished copy or recording"
                              : "its header is damaged or cut short");
}

// Probing decodes the first frames of every track, which is wasted where the header tells all.
void Demuxer::probeStreams() {
  if (isStill() || is("mov") || is("matroska") || is("gif")) return;
  std::vector<AVDictionary*> options(format_->nb_streams);
  for (AVDictionary*& each : options) av_dict_set_int(&each, "max_pixels", kMaxVideoPixels, 0);
  const int status = avformat_find_stream_info(format_.get(), options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
  check(status);
}

// The whole file, which libav's parsers might split at an embedded thumbnail.
PacketPtr Demuxer::readStill() {
  progress_.ended = true;
  const int64_t bytes = source_->size().value_or(kMaxStillBytes);
  if (bytes > kMaxStillBytes) throw tooManyPixels(path(), kMaxStillPixels);
  PacketPtr packet = newPacket();
  avio_seek(io_.get(), 0, SEEK_SET);
  check(av_get_packet(io_.get(), packet.get(), static_cast<int>(bytes)));
  return packet;
}

PacketPtr Demuxer::read() {
  if (progress_.ended) return nullptr;
  if (isStill()) return readStill();
  const LogWatch watch(format_.get());
  PacketPtr packet = newPacket();
  for (int errors = 0; !progress_.ended;) {
    const int status = check(av_read_frame(format_.get(), packet.get()));
    // This demuxer steps over damage, and stops at a cut, without returning an error.
    if (is("matroska") && watch.complained()) progress_.skipped_data = true;
    if (status >= 0) {
      notePacket(*packet);
      return packet;
    }
    progress_.ended = status == AVERROR_EOF || avio_feof(io_.get()) || ++errors == kMostReadErrors;
    if (errors > 0 && status != AVERROR(EAGAIN)) progress_.skipped_data = true;
  }
  if (is("flv") && source_->size()) progress_.joined_file = hasJoinedFlv(*source_, packets_end_);
  return nullptr;
}

void Demuxer::notePacket(AVPacket& packet) {
  if (packet.flags & AV_PKT_FLAG_DISCARD &&
      isLastFrameWithoutDuration(packet, streams()[packet.stream_index]))
    packet.flags &= ~AV_PKT_FLAG_DISCARD;
  if (packet.pos >= 0) packet.pos += begin_;
  packets_end_ = std::max(packets_end_, packet.pos + packet.size);
  progress_.last_packet_partial = packet.flags & AV_PKT_FLAG_CORRUPT;
  const int64_t timestamp = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  if (timestamp == AV_NOPTS_VALUE) return;
  const double tick = av_q2d(streams()[packet.stream_index]->time_base);
  progress_.last_timestamp = std::max(progress_.last_timestamp, timestamp * tick + packet.duration * tick);
}

bool Demuxer::seek(int stream, int64_t timestamp) {
  if (stream >= std::ssize(streams())) return false;
  const LogWatch silence(nullptr);
  const auto go = [&](int64_t to) {
    return check(av_seek_frame(format_.get(), stream, to, AVSEEK_FLAG_BACKWARD)) >= 0;
  };
  // Matroska's index is read at the first seek. Beyond its end, libav would search the packets unseen.
  if (is("matroska")) go(0);
  if (!hasOrderlyIndex(streams()[stream])) return false;
  const AVIndexEntry* entry =
      avformat_index_get_entry_from_timestamp(streams()[stream], timestamp, AVSEEK_FLAG_BACKWARD);
  return entry && go(is("matroska") ? entry->timestamp : timestamp);
}

void Demuxer::prepareToLeap() {
  const LogWatch silence(nullptr);
  most_read_ = kLeapingReadBytes;
  if (is("matroska")) check(av_seek_frame(format_.get(), -1, 0, 0));
}

bool Demuxer::leap(int stream, int64_t reached, int64_t timestamp) {
  // MP4 lists the times of decoding, but seeks by those of showing, which are up to so many frames later.
  constexpr int kDeepestReordering = 4;
  AVStream* track = streams()[stream];
  const int number = std::max(av_index_search_timestamp(track, timestamp, AVSEEK_FLAG_BACKWARD),
                              av_index_search_timestamp(track, av_sat_add64(reached, 1), 0));
  if (number < 0 || avformat_index_get_entry(track, number)->timestamp <= reached) return false;
  const int last = avformat_index_get_entries_count(track) - 1;
  // In other formats the index may hold only what has been read ahead.
  if (number == last && !is("mov") && !is("matroska") && !is("avi")) return false;
  if (!orderly_index_) orderly_index_ = hasOrderlyIndex(track);
  const int aim = std::min(number + (is("mov") ? kDeepestReordering : 0), last);
  const LogWatch silence(nullptr);
  return *orderly_index_ &&
         check(av_seek_frame(format_.get(), stream, avformat_index_get_entry(track, aim)->timestamp,
                             AVSEEK_FLAG_BACKWARD)) >= 0;
}

bool Demuxer::leapToByte(int64_t position) {
  const LogWatch silence(nullptr);
  return position > position_ &&
         check(av_seek_frame(format_.get(), -1, position - begin_, AVSEEK_FLAG_BYTE)) >= 0;
}

}  // namespace micc
