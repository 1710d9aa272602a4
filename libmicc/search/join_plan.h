// Which stored videos a SelfJoin looks up, and in which others.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "libmicc/search/lookup.h"

namespace micc {

struct JoinQuery {
  VideoId video;
  // The videos that it is looked up in, in order. If there are none, it is looked up in all, except that two
  // queries may meet only in the search for the later one.
  std::vector<VideoId> partners = {};
};

struct KeyframeRange {
  uint64_t begin;
  uint64_t end;
};

// Videos are numbered through the whole collection. Thread-safe.
class JoinPlan {
 public:
  struct Asked {
    uint64_t first_keyframe;            // in the collection
    uint32_t first_own;                 // among the queries'
    std::vector<KeyframeRange> ranges;  // in order; it is looked up in these
  };

  // `queries` are in order of video. So are `elsewhere`, the queries of other plans, which meet these as
  // these meet each other. `live` must outlive this.
  JoinPlan(const Collection& collection, std::span<const JoinQuery> queries, const ReferenceFilter& live,
           std::span<const VideoId> elsewhere = {});

  uint32_t videoOf(uint64_t keyframe) const { return video_of_[keyframe]; }
  KeyframeRange keyframesOf(uint32_t video) const {
    return {first_keyframes_[video], first_keyframes_[video + 1]};
  }
  // Null unless the keyframe is a query's.
  const Asked* askedAt(uint64_t keyframe) const {
    const uint32_t query = asked_of_[videoOf(keyframe)];
    return query == kNotAsked ? nullptr : &asked_[query];
  }
  bool isLive(uint32_t video) const {
    if (liveness_[video] == Liveness::kUnknown)
      liveness_[video] = live_(ids_[video]) ? Liveness::kLive : Liveness::kGone;
    return liveness_[video] == Liveness::kLive;
  }

 private:
  enum class Liveness : uint8_t { kUnknown, kLive, kGone };
  static constexpr uint32_t kNotAsked = UINT32_MAX;

  const ReferenceFilter& live_;
  std::vector<VideoId> ids_;
  std::vector<uint64_t> first_keyframes_;
  std::vector<uint32_t> video_of_;
  std::vector<uint32_t> asked_of_;
  std::vector<Asked> asked_;
  mutable std::vector<std::atomic<Liveness>> liveness_;
};

}  // namespace micc
