// One pass over a file, for one picture track and the tracks that go with it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "libmicc/video/clock.h"
#include "libmicc/video/timestamp_mender.h"

namespace micc {

// Which packets a reader needs. The picture's are always read, since they set the clock.
enum class Wanted { kPicture, kSound, kEverything };

// Frames from one entry to the next, or as many of them as can be held.
struct Run {
  std::shared_ptr<const Track> track;
  std::vector<CodedFrame> frames;  // in the order of decoding, with their times; never empty
  size_t undecodable = 0;          // so many of the first lack what they refer to
  double last = 0;                 // when the last picture so far is shown
  double end = 0;                  // and when it ends
};

// An open run starts with frames that are shown before its entry. They cannot be decoded without the run
// before.
void hideLeadingFrames(std::vector<CodedFrame>& run);

// What reading one more packet has brought.
struct Step {
  PacketPtr packet;      // as the demuxer gave it, unless only the picture is wanted
  bool picture = false;  // it is part of a frame, in this step's runs or a later one's
  std::vector<Run> runs;
  bool last = false;  // of its programme
};

// What the first pass has learnt of a track.
struct TrackUse {
  static constexpr int kFirst = -1;
  int programme = kFirst;  // the picture track that it goes with
  int packets = 0;         // counted up to 2

  // A picture track of one packet is a poster, or a stray packet.
  bool isLasting() const { return packets > 1; }
};

struct ProgrammePlan {
  int64_t begin = 0;  // in the file
  double start = 0;   // on the clock
  int programme = TrackUse::kFirst;
  std::map<int, TrackUse> tracks = {};
};

class Programme {
 public:
  Programme(std::shared_ptr<ByteSource> source, Heartbeat heartbeat, Wanted wanted, ProgrammePlan plan);

  // Not to be called after the last.
  Step step();

  // Jumps to an entry by `time`, if the file's index allows that and every time stays the same. The run under
  // way is dropped. Only if the picture alone is wanted.
  bool seek(double time);

  // These two are for a reader of single entries. The first ends the run under way as soon as its entry has a
  // time. The second drops that run, and goes on to the last entry by `time` or, without an index, to about
  // there. It returns false if the frames on the way have to be read.
  std::optional<Run> cutAfterEntry();
  bool leap(double time);

  // For a packet that is not part of a frame; see Clock::timeOf(). May read ahead to find the origin.
  std::optional<double> timeOf(const AVPacket& packet);

  const std::shared_ptr<Demuxer>& demuxer() const { return demuxer_; }
  const ProgrammePlan& plan() const { return plan_; }
  bool hasPicture() const { return track_ != nullptr; }
  // Some formats do not announce their tracks.
  bool mayGainPicture() const;
  // Why its picture track cannot be read, if that is so.
  const std::optional<FileError>& fault() const { return fault_; }

  // When its last picture so far ends, or its sound if it has no picture.
  double end() const;
  bool hasFrames() const { return clock_.frames() > 0; }
  // All but the size. The duration counts from the start of the file.
  VideoFacts facts() const;
  std::optional<double> firstBroken() const { return first_broken_; }

 private:
  void choosePicture(AVStream* stream);
  int programmeOf(const AVStream& stream) const;
  bool belongs(AVStream& stream);
  void noteSound(const AVPacket& packet, AVStream& stream);
  void addFrames(std::vector<CodedFrame> frames, std::vector<Run>& runs);
  Run closeRun(bool entry_follows);
  void dropRun();
  bool hasOtherPictures() const;
  double findOrigin() const;

  std::shared_ptr<ByteSource> source_;
  Heartbeat heartbeat_;
  Wanted wanted_;
  ProgrammePlan plan_;
  std::shared_ptr<Demuxer> demuxer_;
  AVStream* picture_ = nullptr;
  std::shared_ptr<const Track> track_;
  std::optional<FileError> fault_;
  std::unique_ptr<FrameParser> parser_;
  std::optional<TimestampMender> mender_;  // for a live stream
  Clock clock_;
  std::optional<double> sound_start_;  // in seconds of the file's timestamps
  double sound_seconds_ = 0;           // of the first sound track
  int first_sound_ = -1;
  std::optional<double> first_heard_;  // the same, after the samples that prime the decoder

  std::vector<CodedFrame> run_;
  size_t run_bytes_ = 0;
  int64_t runs_ = 0;
  bool decodable_ = false;  // a run so far has been
  bool jumped_ = false;
  bool leapt_ = false;                          // and no new packet has come since
  bool within_frame_ = false;                   // a leap has landed at no particular byte
  int64_t reached_timestamp_ = AV_NOPTS_VALUE;  // by the picture's packets
  int64_t reached_byte_ = 0;
  int64_t bytes_ = 0;
  std::optional<double> first_broken_;
};

}  // namespace micc
