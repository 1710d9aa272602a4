// Reading the tracks of a file other than its picture. Every failure is a FileError.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "libmicc/io/file.h"
#include "libmicc/video/demuxer.h"

struct SwrContext;

namespace micc {

// A file whose tracks are all known, even those that its header leaves out.
class ProbedFile {
 public:
  ProbedFile(const std::string& path, const Heartbeat& heartbeat);

  const std::string& path() const { return file_.path(); }
  const AVFormatContext& format() const { return file_.format(); }
  std::vector<const AVStream*> tracks(AVMediaType type) const;

  // Null if FFmpeg cannot decode the track.
  CodecPtr openDecoder(const AVStream& track) const;

  // The next packet of any track of this type, or null at the end. Other types are dropped for good.
  PacketPtr read(AVMediaType type);

 private:
  Demuxer file_;
};

constexpr int kSoundRate = 16000;

// One audio track as a single channel. Samples are numbered from the start of playback.
class MonoReader {
 public:
  // `number` counts the audio tracks.
  MonoReader(const std::string& path, size_t number, const Heartbeat& heartbeat);

  // Zeros where the track has no sound. What lies before `first` cannot be asked for again.
  std::vector<float> samples(int64_t first, size_t count);
  // Whether the track is known to have nothing from this sample on.
  bool endsBy(int64_t sample) const { return ended_ && sample >= first_ + std::ssize(held_); }

  // The rest describe what has been decoded so far.
  // False if the codec is unknown, or refused more than a stray packet.
  bool isDecodable() const;
  int channels() const { return channels_; }
  // The share of the power that is in the difference between left and right.
  double stereoShare() const { return side_power_ / (side_power_ + middle_power_ + 1); }

 private:
  void decodeMore();
  void append(const AVFrame& frame);

  ProbedFile file_;
  const AVStream& track_;
  CodecPtr codec_;
  std::unique_ptr<SwrContext, void (*)(SwrContext*)> resampler_;
  std::vector<float> held_;
  int64_t first_ = 0;
  bool started_ = false;
  bool ended_ = false;
  int refused_packets_ = 0;
  int channels_ = 0;
  double middle_power_ = 0;
  double side_power_ = 0;
};

}  // namespace micc
