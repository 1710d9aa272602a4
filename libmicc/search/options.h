// What a search does, and which of its stages run.
#pragma once

#include "libmicc/index/video_coder.h"

namespace micc {

// How a pair of keyframes is scored. All but kFull are the paper's variants, which end with Hough voting.
enum class Method { kFull, kBaseline, kHe, kWgc, kHeWgc };

// The stages of Method::kFull in order, so that what each adds can be measured.
enum class Stage { kBurstiness, kMultipleAssignment, kMirror, kGeometry, kPictures, kMotion };

// How many seeds of one time and part of the query may prove to be nothing before the weaker ones are left
// untried, if all fail in the same way. Votes nearly always put a copy among the first three, even in a crowd
// of videos of one scene, so such a crowd need not cost more than a few of them do.
struct Patience {
  double features = 12;   // too few of them agree
  double pictures = 6;    // they are not alike, which takes far longer to find out
  double same_scene = 6;  // they are alike, but other footage
};

// What a query is searched by. The usual is its picture, or its sound if it has no usable picture.
enum class SearchBy { kUsual, kPicture, kSound, kAny };

struct SearchOptions {
  Method method = Method::kFull;
  Stage last_stage = Stage::kMotion;
  bool similar = false;    // also give matches of MatchKind::kSimilar
  int top = 0;             // if not 0, give this many references, copies or not
  double least_score = 0;  // give no match with less
  int most_copies = 0;     // if not 0, a moment of the query that has this many copies needs no more
  Patience patience = {};
  // Long enough for most clips to be searched whole, and for the margins to add under 3% to the look-ups.
  int window_seconds = 300;
  SearchBy by = SearchBy::kUsual;

  bool seeksSoundOf(const VideoEntry& query) const {
    return by == SearchBy::kUsual ? !query.hasUsablePicture() : by != SearchBy::kPicture;
  }

  bool runs(Stage stage) const { return method == Method::kFull && stage <= last_stage; }
  bool usesSignatures() const { return method != Method::kBaseline && method != Method::kWgc; }
  bool usesAngleAndScale() const { return method != Method::kBaseline && method != Method::kHe; }

  // For a search that ends with Hough voting: the mean cosine from which a match counts as a copy.
  double copyCosine() const { return usesSignatures() ? 0.02 : 0.05; }

  // How a query's features are to be coded.
  CodingOptions coding() const {
    constexpr size_t kWordsPerFeature = 4;
    constexpr size_t kFeaturesPerNegative = 8;
    if (!runs(Stage::kMultipleAssignment)) return {.features_per_negative = 0};
    return {.words_per_feature = kWordsPerFeature, .features_per_negative = kFeaturesPerNegative};
  }
};

}  // namespace micc
