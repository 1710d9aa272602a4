// Searching the last seconds of a stream, again and again. Each keyframe is looked up once, and from the
// frame pairs on it is the search of a file.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "libmicc/search/verifier.h"

namespace micc {

// Seconds of pictures that are kept. An advertisement fits in, and so is judged as a whole.
constexpr double kStreamWindow = 36;
// Seconds in which any reference is looked for: one slot of the Hough voting.
constexpr double kStreamLookout = 8;

class RecentSearch {
 public:
  // Its times count from the start of the stream, as all do here.
  void add(const Query& part);

  bool empty() const { return thumbnails_.empty(); }
  // From the first picture that is kept to the last.
  Span window() const { return {origin_, thumbnails_.back().time}; }

  // The copies in the window that have frame pairs in the lookout, or went on when they were last found.
  std::vector<Match> search(const SearchContext& context, const ReferenceFilter& wanted);

  // The next search has another collection.
  void forgetReferences();

 private:
  struct CodedKeyframe {
    double time;
    std::vector<Posting> postings;
  };

  void lookUp(const SearchContext& context);
  std::vector<Candidate> presentCandidates(const SearchOptions& options);
  Filmstrip filmstrip() const;

  double origin_ = 0;
  std::deque<Glimpse> thumbnails_;  // a blank one is empty
  std::deque<CodedKeyframe> keyframes_;
  size_t words_per_feature_ = 1;
  double looked_up_ = -1;                                     // the time of the last keyframe that has been
  std::map<std::pair<VideoId, bool>, Candidate> candidates_;  // without seeds
  std::map<VideoId, Span> on_air_;
  bool afresh_ = false;
};

}  // namespace micc
