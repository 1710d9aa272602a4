// Every packet of every track, as the demuxer gives it, with its time on the clock of keyframes.
// For this folder only.
#pragma once

#include <deque>
#include <optional>

#include "libmicc/video/playback.h"

namespace micc {

struct TimedPacket {
  // With its own timestamps, flags and side data. `pos` is its place in the file, or -1.
  PacketPtr packet;
  std::shared_ptr<const Demuxer> demuxer;
  int track = 0;  // unique within the file
  // Nullopt if neither it nor a packet before it in its track has a timestamp. May be negative.
  std::optional<double> time = {};
  bool picture = false;  // it is part of a frame on the time line of keyframes
  bool shown = false;    // such a frame, unless it is hidden, broken or cannot be decoded

  const AVStream& stream() const { return *demuxer->streams()[packet->stream_index]; }
};

// Holds the packets of a Playback's steps until their times are known.
class PacketTimer {
 public:
  // `wanted` is kSound or kEverything.
  explicit PacketTimer(Wanted wanted) : wanted_(wanted) {}

  // Takes the packet of the step that `playback` has just made.
  void add(const Playback& playback, Step& step);
  // Nullopt until further steps have been added.
  std::optional<TimedPacket> next();

 private:
  void timePictures(const Run& run);
  void release(Programme& programme);

  Wanted wanted_;
  std::deque<TimedPacket> waiting_;  // for the run of pictures among them to end
  size_t waiting_bytes_ = 0;
  std::deque<TimedPacket> ready_;
};

// Throws FileError. The file need have no picture.
class PacketReader {
 public:
  // `wanted` is kSound or kEverything.
  PacketReader(std::shared_ptr<ByteSource> source, const Heartbeat& heartbeat,
               Wanted wanted = Wanted::kEverything);

  // In the order of the file, one programme after the other. Within a track the order always holds; if the
  // picture stops for tens of megabytes, other tracks overtake its last packets.
  std::optional<TimedPacket> next();

  // The one being read. At first, it has the file's header, chapters and tags, and the tracks without
  // packets.
  const Demuxer& demuxer() const { return *playback_.programme().demuxer(); }

  // As for keyframes, but without the size. Complete once next() has returned nullopt.
  VideoFacts facts() const { return playback_.facts(); }

 private:
  Playback playback_;
  PacketTimer timer_;
};

}  // namespace micc
