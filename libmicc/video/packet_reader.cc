#include "libmicc/video/packet_reader.h"

#include <algorithm>

#include "libmicc/video/decoder.h"

namespace micc {
namespace {

// More of other tracks than this within one run means that the picture has stopped.
constexpr size_t kMostWaitingBytes = 16 << 20;

}  // namespace

PacketReader::PacketReader(std::shared_ptr<ByteSource> source, const Heartbeat& heartbeat, Wanted wanted)
    : playback_(std::move(source), heartbeat, wanted), timer_(wanted) {}

std::optional<TimedPacket> PacketReader::next() {
  for (;;) {
    if (std::optional<TimedPacket> packet = timer_.next()) return packet;
    std::optional<Step> step = playback_.step();
    if (!step) return std::nullopt;
    timer_.add(playback_, *step);
  }
}

std::optional<TimedPacket> PacketTimer::next() {
  if (ready_.empty()) return std::nullopt;
  TimedPacket packet = std::move(ready_.front());
  ready_.pop_front();
  return packet;
}

// The clock knows a frame's time, and any join near it, only when its run has ended.
void PacketTimer::add(const Playback& playback, Step& step) {
  Programme& programme = playback.programme();
  bool sound = false;
  if (step.packet) {
    const int track = playback.trackNumber(*step.packet);
    TimedPacket packet{std::move(step.packet), programme.demuxer(), track, {}, step.picture};
    sound = packet.stream().codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    if (wanted_ == Wanted::kEverything || sound) {
      if (!packet.picture) waiting_bytes_ += packet.packet->size + kPacketOverheadBytes;
      waiting_.push_back(std::move(packet));
    }
  }
  for (const Run& run : step.runs) timePictures(run);
  const bool stalled = waiting_bytes_ > kMostWaitingBytes;
  if (stalled)
    std::stable_partition(waiting_.begin(), waiting_.end(),
                          [](const TimedPacket& each) { return !each.picture; });
  const bool sound_leads = sound && !programme.hasPicture() && !programme.mayGainPicture();
  if (stalled || sound_leads || step.last || !step.runs.empty()) release(programme);
}

void PacketTimer::timePictures(const Run& run) {
  auto packet = waiting_.begin();
  for (size_t number = 0; number < run.frames.size(); ++number) {
    const CodedFrame& frame = run.frames[number];
    for (int part = 0; part < frame.packets; ++part) {
      packet = std::find_if(packet, waiting_.end(),
                            [](const TimedPacket& each) { return each.picture && !each.time; });
      if (packet == waiting_.end()) return;
      packet->time = roundedTime(frame.time);
      packet->shown = !frame.hidden && !frame.broken && number >= run.undecodable;
    }
  }
}

// Up to the first picture that has no time yet.
void PacketTimer::release(Programme& programme) {
  for (; !waiting_.empty() && (!waiting_.front().picture || waiting_.front().time); waiting_.pop_front()) {
    TimedPacket& packet = waiting_.front();
    if (!packet.picture) {
      packet.time = programme.timeOf(*packet.packet);
      waiting_bytes_ -= packet.packet->size + kPacketOverheadBytes;
    }
    ready_.push_back(std::move(packet));
  }
}

}  // namespace micc
