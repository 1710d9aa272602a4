// Fitting a time line: which moment of the query shows each moment of the reference.
#pragma once

#include "libmicc/search/aligned_videos.h"

namespace micc {

// The query's frame for a time on its clock; nullopt if the time is outside the query.
std::optional<int> queryFrameAt(const Filmstrip& query, double time);

// The line, near `guess`, along which the pictures and their changes are most alike. In a still scene that
// may be many seconds from the guess, since features cannot tell one moment from the next.
TimeLine fitTimeLine(AlignedVideos& videos, const TimeLine& guess);

// Follows a line through a long stretch, by weighted least squares on the frames that prove to correspond.
class TimeLineTracker {
 public:
  explicit TimeLineTracker(const TimeLine& start);

  void observe(double reference_time, double query_time, double weight);
  TimeLine line() const;

 private:
  TimeLine start_;
  // Sums of 1, x, x^2, y and xy: x is reference time from the start's, and y the query's lead over it.
  double weight_ = 0;
  double x_ = 0;
  double xx_ = 0;
  double y_ = 0;
  double xy_ = 0;
};

}  // namespace micc
