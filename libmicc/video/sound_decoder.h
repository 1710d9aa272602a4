// From the packets of a file's sound tracks to their samples. For this folder only.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/video/decoder.h"
#include "libmicc/video/packet_reader.h"
#include "libmicc/video/sound_reader.h"

namespace micc {

class SoundDecoder {
 public:
  // The blocks are those of SoundReader::next().
  explicit SoundDecoder(std::function<void(SoundBlock)> sink) : sink_(std::move(sink)) {}

  // Packets must come in the order of the file. Their timestamps are overwritten.
  void decode(const TimedPacket& packet);
  // Drains the decoders.
  void finish();

  // As SoundReader::undecodableTracks().
  std::vector<int> undecodableTracks() const;
  // What a user should hear of that; empty if nothing.
  std::string damage() const;

 private:
  struct TrackState {
    std::unique_ptr<Decoder> decoder;
    bool unreadable = false;
    int refused = 0;
    int64_t bytes = 0;             // since the last block
    std::optional<double> stated;  // the time of the last frame, by its packet
    std::optional<double> end;     // of the last block
  };

  void open(TrackState& track, const AVCodecParameters& parameters) const;
  Decoder::Take taker(int number);
  void take(int number, const AVFrame& frame);

  std::function<void(SoundBlock)> sink_;
  std::shared_ptr<const Demuxer> demuxer_;  // of the last packet
  std::map<int, TrackState> tracks_;
};

// Has a Playback decode the sound that it meets on its way. The listener must outlive the watcher.
StepWatcher soundWatcher(SoundListener& listener);

}  // namespace micc
