// A video in the form that is searched for, and the windows that it is searched in.
#pragma once

#include <string>
#include <vector>

#include "libmicc/index/video_coder.h"
#include "libmicc/search/filmstrip.h"
#include "libmicc/search/options.h"

namespace micc {

// A decoded query keeps about one window of each in memory, and the rest in scratch files.
constexpr size_t kQueryPostingsMemory = size_t{12} << 20;
constexpr size_t kQueryThumbnailsMemory = size_t{24} << 20;

struct Query {
  VideoEntry entry;
  KeyframePostings postings{kQueryPostingsMemory};
  size_t words_per_feature = 1;  // each feature has this many consecutive postings, nearest word first
  Spool thumbnails{kQueryThumbnailsMemory};  // a record for each
  SoundRecords sound = {};

  // Of the next of the entry's thumbnails.
  void addPicture(const Image& empty_if_blank);
};

// Give it one video's frames in order. A frame may have a thumbnail and no features.
class QueryBuilder {
 public:
  // `interval` is the time between the frames, not counting glimpses.
  QueryBuilder(const Quantiser& quantiser, double interval, const CodingOptions& options)
      : frames_(quantiser, options, kQueryPostingsMemory), held_(interval) {
    query_.words_per_feature = options.words_per_feature;
  }

  void add(FrameFeatures frame);
  Query finish(std::string path, const VideoFacts& facts);

 private:
  void addThumbnail(double time, const Image& empty_if_blank);
  void fillUntil(double time);

  FrameCoder frames_;
  HeldFrames held_;
  Query query_;
};

// The query must outlive it.
Filmstrip filmstripOf(const Query& query);

// A query is searched one window after another, and nothing but verdicts is kept from one to the next. The
// keyframes of this many seconds on either side of a window vote too, so that no slot of the Hough voting is
// cut short.
constexpr double kWindowMargin = 4;

// The window that a time of the query falls in.
Span windowAt(double time, const SearchOptions& options);

// The windows that have a keyframe, in order.
std::vector<Span> windowsOf(const VideoEntry& query, const SearchOptions& options);

}  // namespace micc
