// A whole file on one time line: its programmes and picture tracks one after the other.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "libmicc/video/programme.h"

namespace micc {

class Playback;
// Sees each step before the reader does, and may take its packet.
using StepWatcher = std::function<void(const Playback&, Step&)>;

// Throws FileError. If only the picture is wanted, a file must have one. A watcher gets the packets of the
// sound in any case, and a file that has only sound will then do.
class Playback {
 public:
  Playback(std::shared_ptr<ByteSource> source, Heartbeat heartbeat, Wanted wanted, StepWatcher watcher = {});

  // Reads one packet. Nullopt at the end of the file.
  std::optional<Step> step();

  // Steps on to the next run. For a reader that needs nothing else.
  std::optional<Run> nextRun();
  // As Programme::seek(). Runs that nextRun() has not yet given are dropped too.
  bool seek(double time);

  // That of the last step.
  Programme& programme() const { return *programme_; }
  // A number for the track of its packet that is unique within the file.
  int trackNumber(const AVPacket& packet) const { return earlier_tracks_ + packet.stream_index; }

  // Whether a picture track has been met that a player would not show beside or after the first.
  bool hasFurtherPictures() const;

  // All but the size, which only decoding tells. Complete at the end of the file.
  VideoFacts facts() const;

 private:
  void requireContent() const;
  bool startNext();
  void endProgramme();

  std::shared_ptr<ByteSource> source_;
  Heartbeat heartbeat_;
  bool needs_content_;
  Wanted wanted_;
  StepWatcher watcher_;
  std::unique_ptr<Programme> programme_;
  bool programme_ended_ = false;
  std::deque<int> further_;  // programmes of this piece that are still to be read
  std::optional<int64_t> next_piece_;
  int earlier_tracks_ = 0;  // of the pieces before
  int piece_tracks_ = 0;
  bool met_further_ = false;
  std::deque<Run> runs_;

  // Of the programmes that have ended.
  std::optional<VideoFacts> facts_;
  bool had_picture_ = false;
  std::optional<double> first_broken_;
  std::optional<FileError> fault_;
};

// "damaged at 12.3 s"
std::string damageAt(double time);

// For a video none of whose frames could be decoded.
FileError noPictureDecoded(const std::string& path);

}  // namespace micc
