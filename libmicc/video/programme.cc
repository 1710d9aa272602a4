#include "libmicc/video/programme.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "libmicc/video/container_facts.h"
#include "libmicc/video/decoder.h"

namespace micc {
namespace {

// A video may have a single entry, so runs are cut at these sizes. The cut waits for a frame that is not a
// B frame, up to twice the size, so that frames shown together stay together.
constexpr size_t kMostRunFrames = 2000;
constexpr size_t kMostRunBytes = 32 << 20;
// Within this, the header's frame rate is the exact form of the measured one.
constexpr double kFrameRateSlack = 0.02;
// An index may go by the times of decoding, which come up to this much before those of showing.
constexpr double kSeekMarginSeconds = 1;

bool isSound(const AVStream& stream) { return stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }

// Whether the next packet of a track lies beyond the end of the file. Reading it would end the picture too.
bool isCutOffAfter(const AVPacket& packet, AVStream& stream, int64_t file_size) {
  const AVIndexEntry* next =
      avformat_index_get_entry_from_timestamp(&stream, av_sat_add64(packet.dts, 1), AVSEEK_FLAG_ANY);
  return next && next->pos > file_size - next->size;
}

// A live stream is cut at each such frame, so that none waits for more than those that it is shown with.
bool isShownAfter(const CodedFrame& frame, const std::vector<CodedFrame>& run) {
  return !frame.bidirectional || frame.packet->pts > run.front().packet->pts;
}

}  // namespace

void hideLeadingFrames(std::vector<CodedFrame>& run) {
  for (CodedFrame& frame : run) frame.hidden |= run[0].entry && frame.time < run[0].time;
}

Programme::Programme(std::shared_ptr<ByteSource> source, Heartbeat heartbeat, Wanted wanted,
                     ProgrammePlan plan)
    : source_(std::move(source)),
      heartbeat_(std::move(heartbeat)),
      wanted_(wanted),
      plan_(std::move(plan)),
      demuxer_(std::make_shared<Demuxer>(source_, heartbeat_, plan_.begin)),
      clock_(trackClock(*demuxer_, nullptr), plan_.start) {
  if (plan_.programme == TrackUse::kFirst) choosePicture(mainPicture(*demuxer_));
  if (wanted_ == Wanted::kEverything) return;
  for (AVStream* stream : demuxer_->streams()) {
    // Transport streams tell the kind of some tracks only by their packets.
    const bool unknown = stream->codecpar->codec_id == AV_CODEC_ID_NONE && demuxer_->is("mpegts");
    if (stream != picture_ && !isSound(*stream) && !isFurtherPicture(*demuxer_, *stream) && !unknown)
      stream->discard = AVDISCARD_ALL;
  }
}

void Programme::choosePicture(AVStream* stream) {
  picture_ = stream;
  if (!stream) return;
  try {
    std::shared_ptr<const Track> track = describeTrack(*demuxer_, *stream);
    // A further track that cannot be decoded must not take the first one down with it.
    if (plan_.start > 0) Decoder(*track, {});
    track_ = std::move(track);
  } catch (const FileError& error) {
    fault_ = error;
    return;
  }
  const TrackClock clock = trackClock(*demuxer_, stream);
  parser_ = std::make_unique<FrameParser>(*track_, clock.may_jump);
  if (!source_->size()) mender_.emplace(clock);
  clock_.setPicture(clock);
}

bool Programme::mayGainPicture() const {
  if (picture_) return false;
  if (plan_.programme != TrackUse::kFirst) {
    const auto own = plan_.tracks.find(plan_.programme);
    return own != plan_.tracks.end() && own->second.isLasting();
  }
  return demuxer_->is("mpegts") || demuxer_->is("mpeg") || demuxer_->is("flv");
}

int Programme::programmeOf(const AVStream& stream) const {
  if (!picture_ || &stream == picture_) return TrackUse::kFirst;
  if (isFurtherPicture(*demuxer_, stream)) return stream.index;
  int picture = TrackUse::kFirst;
  for (const AVProgram* each : std::span(demuxer_->format().programs, demuxer_->format().nb_programs)) {
    const std::span members(each->stream_index, each->nb_stream_indexes);
    if (!std::ranges::count(members, static_cast<unsigned>(stream.index))) continue;
    if (std::ranges::count(members, static_cast<unsigned>(picture_->index))) return TrackUse::kFirst;
    for (const int member : members) {
      if (picture == TrackUse::kFirst && isFurtherPicture(*demuxer_, *demuxer_->streams()[member]))
        picture = member;
    }
  }
  return picture;
}

// The first pass shares the tracks out as it meets them, since a broadcast's programmes can change.
bool Programme::belongs(AVStream& stream) {
  const auto [place, is_new] = plan_.tracks.try_emplace(stream.index);
  TrackUse& use = place->second;
  if (plan_.programme == TrackUse::kFirst) {
    if (!picture_ && isMovingPicture(stream)) choosePicture(&stream);
    if (is_new) use.programme = programmeOf(stream);
    use.packets = std::min(use.packets + 1, 2);
  } else if (!picture_ && stream.index == plan_.programme && use.isLasting()) {
    choosePicture(&stream);
  }
  if (use.programme == plan_.programme) return true;
  if (use.isLasting()) stream.discard = AVDISCARD_ALL;
  return false;
}

void Programme::noteSound(const AVPacket& packet, AVStream& stream) {
  const int64_t timestamp = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  if (timestamp == AV_NOPTS_VALUE) return;
  // Elsewhere the end of the sound tells whether a file is whole.
  if (demuxer_->is("mov") &&
      (wanted_ == Wanted::kPicture ||
       (wanted_ == Wanted::kSound && track_ && isCutOffAfter(packet, stream, demuxer_->size()))))
    stream.discard = AVDISCARD_ALL;
  if (!sound_start_) first_sound_ = stream.index;
  if (stream.index == first_sound_) sound_seconds_ += packet.duration * av_q2d(stream.time_base);
  if (sound_start_) return;
  // Sound before zero only primes its decoder.
  const double start = timestamp * av_q2d(stream.time_base);
  sound_start_ = std::max(0.0, start);
  uint32_t skipped = 0;
  size_t size = 0;
  const uint8_t* side = av_packet_get_side_data(&packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
  if (size >= sizeof skipped) std::memcpy(&skipped, side, sizeof skipped);
  if (const int rate = stream.codecpar->sample_rate; rate > 0)
    first_heard_ = std::max(0.0, start + static_cast<double>(skipped) / rate);
}

Step Programme::step() {
  const LogWatch silence(nullptr);
  Step step;
  PacketPtr packet = demuxer_->read();
  if (!packet) {
    if (parser_) addFrames(parser_->finish(), step.runs);
    if (!run_.empty()) step.runs.push_back(closeRun(false));
    step.last = true;
    return step;
  }
  AVStream& stream = *demuxer_->streams()[packet->stream_index];
  if (!belongs(stream)) return step;
  if (isSound(stream)) noteSound(*packet, stream);
  step.picture = &stream == picture_ && track_ && packet->size > 0;
  if (wanted_ != Wanted::kPicture) step.packet = sharePacket(*packet);
  if (!step.picture || std::exchange(within_frame_, false)) return step;
  // A leap may fall short, and must not lead round in a circle.
  if (leapt_ && packet->pos >= 0 && packet->pos <= reached_byte_) return step;
  leapt_ = false;
  if (const int64_t timestamp = std::max(packet->pts, packet->dts); timestamp != AV_NOPTS_VALUE)
    reached_timestamp_ = timestamp;
  reached_byte_ = std::max(reached_byte_, packet->pos);
  addFrames(parser_->add(std::move(packet)), step.runs);
  return step;
}

void Programme::addFrames(std::vector<CodedFrame> frames, std::vector<Run>& runs) {
  if (mender_) frames = mender_->mend(std::move(frames), demuxer_->progress().ended);
  for (CodedFrame& frame : frames) {
    const size_t leeway = frame.bidirectional ? 2 : 1;
    const bool full = run_.size() >= leeway * kMostRunFrames || run_bytes_ >= leeway * kMostRunBytes;
    if (!run_.empty() && (frame.entry || full || (!source_->size() && isShownAfter(frame, run_))))
      runs.push_back(closeRun(frame.entry));
    clock_.stamp(frame);
    run_bytes_ += frame.packet->size;
    run_.push_back(std::move(frame));
  }
}

Run Programme::closeRun(bool entry_follows) {
  std::vector<CodedFrame> frames = std::exchange(run_, {});
  run_bytes_ = 0;
  clock_.place(frames, sound_start_);
  if (source_->size() && clock_.lastTime() > kMaxHours * 3600.0) throw tooLong(track_->path);
  for (const CodedFrame& frame : frames) {
    if (frame.broken && !first_broken_) first_broken_ = frame.time;
    if (!frame.broken && !frame.hidden) bytes_ += frame.packet->size;
  }
  // A recording that starts in the middle of a run has no picture until its first entry or refresh.
  size_t undecodable = 0;
  if (runs_++ == 0 && entry_follows && !frames[0].entry)
    undecodable = std::ranges::find_if(frames, &CodedFrame::refresh) - frames.begin();
  if (undecodable < frames.size() && !std::exchange(decodable_, true)) hideLeadingFrames(frames);
  return {track_, std::move(frames), undecodable, roundedTime(clock_.lastTime()), clock_.end()};
}

bool Programme::hasOtherPictures() const {
  return std::ranges::any_of(demuxer_->streams(), [&](AVStream* each) {
    return each != picture_ && isFurtherPicture(*demuxer_, *each);
  });
}

// A second demuxer makes the jump, so that the first can go on if it lands badly.
bool Programme::seek(double time) {
  const std::optional<int64_t> timestamp = clock_.timestampAt(time - kSeekMarginSeconds);
  const bool indexed = source_->size() && (demuxer_->is("mov") || demuxer_->is("matroska"));
  if (!timestamp || !indexed || run_.empty() || demuxer_->progress().skipped_data || hasOtherPictures())
    return false;
  const LogWatch silence(nullptr);
  auto trial = std::make_shared<Demuxer>(source_, heartbeat_);
  if (trial->streams().size() != demuxer_->streams().size()) return false;
  for (AVStream* stream : trial->streams()) stream->discard = demuxer_->streams()[stream->index]->discard;
  PacketPtr packet = trial->seek(picture_->index, *timestamp) ? trial->read() : nullptr;
  while (packet && packet->stream_index != picture_->index) packet = trial->read();
  if (!packet || packet->size == 0 || packet->pts == AV_NOPTS_VALUE ||
      packet->pts > clock_.timestampAt(time) || packet->pos <= run_.back().packet->pos) {
    return false;
  }
  const std::vector<CodedFrame> landing = FrameParser(*track_, false).add(sharePacket(*packet));
  if (landing.empty() || !landing[0].entry) return false;

  picture_ = trial->streams()[picture_->index];
  demuxer_ = std::move(trial);
  jumped_ = true;
  dropRun();
  std::vector<Run> none;
  addFrames(parser_->add(std::move(packet)), none);
  return true;
}

std::optional<Run> Programme::cutAfterEntry() {
  // By then the frame that is shown first has come, and the first sound.
  constexpr int kFramesForOrigin = 32;
  if (run_.empty() || !run_[0].entry) return std::nullopt;
  if (!clock_.origin() && std::ranges::count(run_, false, &CodedFrame::hidden) < kFramesForOrigin)
    return std::nullopt;
  return closeRun(false);
}

bool Programme::leap(double time) {
  // It takes this many seconds to know a stream's bit rate. Its last are read, to know its length.
  constexpr double kSecondsForRate = 4;
  constexpr double kLastSeconds = 2;
  if (hasOtherPictures() || reached_timestamp_ == AV_NOPTS_VALUE) return false;
  const double ahead = time - clock_.lastTime();
  if (demuxer_->is("mpegts") || demuxer_->is("mpeg")) {
    const double played = clock_.lastTime() - plan_.start;
    if (played < kSecondsForRate) return false;
    const double rate = static_cast<double>(reached_byte_ - plan_.begin) / played;
    const double bytes =
        std::min(rate * (ahead - kSeekMarginSeconds),
                 static_cast<double>(demuxer_->size() - reached_byte_) - rate * kLastSeconds);
    if (bytes <= 0 || !demuxer_->leapToByte(reached_byte_ + std::llround(bytes))) return false;
    clock_.passOver(bytes / rate);
    within_frame_ = true;
  } else {
    const int64_t ticks = std::llround(ahead / av_q2d(picture_->time_base));
    if (!demuxer_->leap(picture_->index, reached_timestamp_, av_sat_add64(reached_timestamp_, ticks)))
      return false;
  }
  jumped_ = leapt_ = true;
  dropRun();
  return true;
}

void Programme::dropRun() {
  run_.clear();
  run_bytes_ = 0;
  parser_->restart();
}

// The picture has stopped, or has yet to come, and what comes meanwhile is too much to hold.
double Programme::findOrigin() const {
  if ((track_ || mayGainPicture()) && !demuxer_->progress().ended) {
    Programme scout(source_, heartbeat_, Wanted::kPicture, plan_);
    while (!scout.clock_.origin() && !scout.step().last) continue;
    if (const std::optional<double> origin = scout.clock_.origin()) return *origin;
  }
  return first_heard_.value_or(sound_start_.value_or(0));
}

std::optional<double> Programme::timeOf(const AVPacket& packet) {
  if (!clock_.origin()) clock_.setOrigin(findOrigin());
  return clock_.timeOf(packet, *demuxer_->streams()[packet.stream_index]);
}

double Programme::end() const {
  return clock_.end() +
         (plan_.programme == TrackUse::kFirst && !hasFrames() ? std::max(0.0, sound_seconds_) : 0);
}

VideoFacts Programme::facts() const {
  const bool ended = demuxer_->progress().ended;
  VideoFacts facts = containerFacts(*demuxer_, picture_, ended && clock_.frames() == 1);
  if (facts.still) return facts;
  facts.duration = ended ? clock_.end() : plan_.start + facts.declared_duration;
  // An edit list can end the last frame early, and B frames can shift a pause's duration onto it.
  if (facts.declared_duration > clock_.lastTime() - clock_.start())
    facts.duration = std::min(facts.duration, clock_.start() + facts.declared_duration);
  if (const double span = facts.duration - clock_.start(); span > 0 && ended && !jumped_) {
    const double rate = clock_.frames() / span;
    if (std::abs(facts.frame_rate - rate) > kFrameRateSlack * rate) facts.frame_rate = rate;
    facts.bit_rate = std::llround(8 * bytes_ / span);
  }
  return facts;
}

}  // namespace micc
