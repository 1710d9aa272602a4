#include "libmicc/video/sound_reader.h"

#include <deque>
#include <utility>

#include "libmicc/video/sound_decoder.h"

namespace micc {

class SoundReader::State {
 public:
  State(const std::string& path, const Heartbeat& heartbeat)
      : path_(path), packets_(openSource(path), heartbeat, Wanted::kSound) {}

  const std::string& path() const { return path_; }

  std::optional<SoundBlock> next(double from) {
    while (blocks_.empty() && !ended_) advance(from);
    if (blocks_.empty()) return std::nullopt;
    SoundBlock block = std::move(blocks_.front());
    blocks_.pop_front();
    return block;
  }

  std::vector<int> undecodableTracks() const { return decoder_.undecodableTracks(); }

 private:
  void advance(double from) {
    // A decoder that starts in the middle of a track needs the packets before.
    constexpr double kWarmUpSeconds = 1;
    const std::optional<TimedPacket> packet = packets_.next();
    ended_ = !packet;
    if (ended_) return decoder_.finish();
    if (!packet->time || *packet->time >= from - kWarmUpSeconds) decoder_.decode(*packet);
  }

  std::string path_;
  PacketReader packets_;
  std::deque<SoundBlock> blocks_;
  SoundDecoder decoder_{[this](SoundBlock block) { blocks_.push_back(std::move(block)); }};
  bool ended_ = false;
};

SoundReader::SoundReader(const std::string& path, const Heartbeat& heartbeat)
    : state_(withinMemory(path, [&] { return std::make_unique<State>(path, heartbeat); })) {}
SoundReader::~SoundReader() = default;

std::optional<SoundBlock> SoundReader::next(double from) {
  return withinMemory(state_->path(), [&] { return state_->next(from); });
}

std::vector<int> SoundReader::undecodableTracks() const { return state_->undecodableTracks(); }

VideoFacts readSound(const std::string& path, SoundListener& listener, const Heartbeat& heartbeat) {
  return withinMemory(path, [&] {
    Playback playback(openSource(path), heartbeat, Wanted::kSound, soundWatcher(listener));
    while (playback.step()) continue;
    return playback.facts();
  });
}

}  // namespace micc
