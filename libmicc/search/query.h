// A video in the form that is searched for.
#pragma once

#include <string>
#include <vector>

#include "libmicc/index/video_coder.h"
#include "libmicc/search/filmstrip.h"

namespace micc {

// A query keeps this much of its thumbnails in memory, and as much of its postings: about five minutes.
constexpr size_t kQueryMemory = size_t{24} << 20;

struct Query {
  VideoEntry entry;
  PictureSource thumbnails;                 // for each of entry.thumbnail_times
  KeyframePostings postings{kQueryMemory};  // with `words_per_feature` consecutive ones for each feature
  size_t words_per_feature = 1;
};

// Collects a query's thumbnails.
class PictureSpool {
 public:
  void add(const Image& picture);
  PictureSource finish();

 private:
  std::vector<Size> sizes_;
  Spool pixels_{kQueryMemory};
};

// Give it one video's frames in order. A frame may have a thumbnail and no features.
class QueryBuilder {
 public:
  // `interval` is that of the frames, not counting glimpses.
  QueryBuilder(const Quantiser& quantiser, double interval, const CodingOptions& options)
      : frames_(quantiser, options, kQueryMemory), held_(interval) {
    query_.words_per_feature = options.words_per_feature;
  }

  void add(FrameFeatures frame);
  Query finish(std::string path, const VideoFacts& facts);

 private:
  void addThumbnail(double time, const Image& empty_if_blank);

  void fillUntil(double time);

  FrameCoder frames_;
  HeldFrames held_;
  PictureSpool thumbnails_;
  Query query_;
};

// A stored video as a query, from Index::readVideos(). Its file is not opened.
Query storedQuery(CodedVideo video);

}  // namespace micc
