// What a packet's headers tell about its frame, without decoding it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/video/nal_units.h"
#include "libmicc/video/track.h"

namespace micc {

struct CodedFrame {
  PacketPtr packet;
  int packets = 1;  // how many of the demuxer's it was made of

  // From the bitstream.
  bool entry = false;          // a new decoder can start here
  bool refresh = false;        // a decoder that starts here may have a whole picture some frames later
  bool droppable = false;      // no other frame depends on it
  bool bidirectional = false;  // a B frame
  bool repeat = false;         // holds no new picture: the one before stays on the screen
  bool unshown = false;        // a VP9 frame that only others refer to, though it has a time of its own
  bool broken = false;         // seen to be cut or overwritten
  bool hidden = false;         // decoded only for the sake of others
  int sublayer = 0;            // in HEVC, frames of higher layers may depend on a droppable one
  std::optional<int> order;    // the picture order count, which rises in the order of showing

  // From the Clock. Times are in seconds.
  bool after_join = false;
  std::optional<double> stated_time;
  double decode_time = 0;
  double time = 0;
  double duration = 0;
};

class FrameParser {
 public:
  FrameParser(const Track& track, bool may_jump);

  // Takes a packet that is not empty, and returns the frames that are now complete, in the order of decoding.
  // An entry carries all the settings that came before it.
  std::vector<CodedFrame> add(PacketPtr packet);
  // What is left at the end of the track.
  std::vector<CodedFrame> finish();
  // The next packet comes from further on in the track.
  void restart();

 private:
  struct ParserRelease {
    void operator()(AVCodecParserContext* parser) const { av_parser_close(parser); }
  };

  CodedFrame parse(PacketPtr coded);
  bool isFlaggedEntry(const AVPacket& packet);
  UnitKind kindOf(std::string_view unit) const;
  std::vector<std::string_view> unitsOf(AVPacket& packet) const;
  void inspectUnits(CodedFrame& frame, std::span<const std::string_view> units);
  // Returns whether it may change anything.
  bool rememberUnit(std::string_view unit);
  void carrySideData(CodedFrame& frame);

  CodecPtr codec_;
  bool may_jump_;
  std::unique_ptr<AVCodecParserContext, ParserRelease> parser_;
  int length_bytes_ = 0;  // of the number before each NAL unit; 0 where start codes separate them
  bool after_key_ = false;
  std::vector<CodedFrame> first_field_;  // one or none
  AVPictureStructure first_structure_ = AV_PICTURE_STRUCTURE_FRAME;
  std::vector<std::string> parameter_sets_;  // the latest last
  std::map<AVPacketSideDataType, std::string> side_data_;
};

}  // namespace micc
