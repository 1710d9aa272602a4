// A transport stream has no checksum on its timestamps, and one wrong byte would put a live stream's clock
// out by hours for good. Such a spike is told from a join by the next frame, which goes on as before.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/video/bitstream.h"

namespace micc {

class TimestampMender {
 public:
  explicit TimestampMender(const TrackClock& clock) : clock_(clock) {}

  // Takes frames in the order of decoding. One with odd timestamps comes out with the next, or at the end.
  std::vector<CodedFrame> mend(std::vector<CodedFrame> frames, bool at_end);

 private:
  struct Stamps {
    int64_t shown;
    int64_t decoded;
  };

  bool follows(const AVPacket& packet) const;
  void pass(CodedFrame frame, std::vector<CodedFrame>& passed);

  TrackClock clock_;
  std::optional<Stamps> last_;  // that were passed
  std::optional<CodedFrame> odd_;
};

}  // namespace micc
