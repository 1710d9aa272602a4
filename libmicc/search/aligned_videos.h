// The query laid over a reference by one transform, so that any frame of one can be compared with any
// frame of the other.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "libmicc/search/filmstrip.h"
#include "libmicc/search/grid.h"

namespace micc {

// The numbers of two thumbnails.
struct FrameNumbers {
  int reference = 0;
  int query = 0;
};

// A straight map between the clocks of the two videos.
struct TimeMap {
  double reference = 0;  // two times that correspond
  double query = 0;
  double slope = 1;  // seconds of the query in each of the reference; negative if one plays backwards

  double toQuery(double time) const { return query + slope * (time - reference); }
  double toReference(double time) const { return reference + (time - query) / slope; }
};

// A part of the unit square.
struct Rectangle {
  double left = 0;
  double top = 0;
  double right = 1;
  double bottom = 1;

  bool contains(Point p) const { return p.x > left && p.x < right && p.y > top && p.y < bottom; }
  bool touches(const Rectangle& other) const {
    return other.left <= right && other.right >= left && other.top <= bottom && other.bottom >= top;
  }
};

// The share of `part` that `map` takes into the unit square.
double shareInside(const Rectangle& part, const Homography& map);

// What is left of a picture without the black bars around it.
Rectangle insideBars(const Image& picture);

// Transforms at some times of the query.
using TransformPath = std::map<double, Homography>;

class AlignedVideos {
 public:
  // The pictures of `anchor` decide the grid. nullopt if too little of them is in common.
  static std::optional<AlignedVideos> make(const Filmstrip& reference, const Filmstrip& query,
                                           const Homography& transform, FrameNumbers anchor);

  const Filmstrip& reference() const { return *reference_; }
  const Filmstrip& query() const { return *query_; }
  const Homography& transform() const { return transform_; }
  const Grid& grid() const { return grid_; }

  // A thumbnail's detail on the common grid. It is cached, and stays valid until forget().
  const Detail& referenceDetail(int number);
  const Detail& queryDetail(int number);
  void forget();

  // The query's frame under another transform.
  Detail queryDetail(int number, const Homography& transform);

  // `transform`, moved so that the query's frame lies best on the reference's.
  Homography shifted(FrameNumbers frames, const Homography& transform);

  // Follows a zoom and a shaking camera. From now on, each frame of the query is laid by the transform that
  // `path` has for its time, and then shifted onto the frame of the reference that `line` puts nearest.
  void stabilise(const TimeMap& line, TransformPath path);
  bool isStabilised() const { return stabilised_line_.has_value(); }

  // The transform along that path, before the shift.
  Homography transformAt(int query_frame) const;
  // For each block of the grid, whether a zoom has taken it out of the query's frame.
  std::vector<bool> blocksOutside(int query_frame) const;

 private:
  AlignedVideos(const Filmstrip& reference, const Filmstrip& query, const Homography& transform, Grid grid,
                int reference_area, int query_area)
      : reference_(&reference),
        query_(&query),
        transform_(transform),
        grid_(std::move(grid)),
        reference_area_(reference_area),
        query_area_(query_area) {}

  const Filmstrip* reference_;
  const Filmstrip* query_;
  Homography transform_;
  Grid grid_;
  // The pixels to which the thumbnails are reduced before they are laid on the grid.
  int reference_area_;
  int query_area_;
  std::map<int, Image> reduced_queries_;
  std::map<int, Detail> reference_details_;
  std::map<int, Detail> query_details_;
  std::optional<TimeMap> stabilised_line_;
  TransformPath path_;
};

// Refines a transform until the pictures line up, by `rounds` of Gauss-Newton from `start`, over all of
// `pairs` at once. Blocks that do not look alike, such as those under a caption, have no say.
Homography refineTransform(AlignedVideos& videos, Homography start, std::span<const FrameNumbers> pairs,
                           int rounds);

struct TrackedPath {
  TransformPath path;
  double gain = 0;  // in the mean correlation of the frames, over that under the one transform
};

// Follows the size and place of the picture from one of the reference's frames to the next, both ways from
// `line.reference`.
TrackedPath trackPicture(AlignedVideos& videos, const TimeMap& line);

}  // namespace micc
