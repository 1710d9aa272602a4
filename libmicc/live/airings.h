// From the stretches that one search of a stream after another finds, to one record for each airing.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "libmicc/index/coded_video.h"
#include "libmicc/search/match.h"

namespace micc {

// Seconds after its end in which searches decide whether a stretch is a copy.
constexpr double kLatestVerdict = 3;

struct Airing {
  // The reference's paths, by which it is known from one state of a library to the next. At least one.
  std::vector<std::string> references;
  std::shared_ptr<const VideoEntry> entry;  // the reference's
  Stretch stretch;
  // When its first and last pictures arrived.
  std::chrono::system_clock::time_point clock_start = {};
  std::chrono::system_clock::time_point clock_end = {};
  std::map<std::string, std::string> labels = {};  // by path

  // Whether the reference has nothing left that could follow.
  bool isPlayedOut() const;
};

class Airings {
 public:
  using Test = std::function<bool(const Airing&)>;

  // Takes what a search of `window` has found. The last search that sees all of an airing decides on it, as
  // the search of a file would. A stretch that ends before `earliest_end` can only add to a known airing.
  void update(std::vector<Airing> found, Span window, double earliest_end);

  bool anyOpen(const Test& test) const;
  // Closes the open airings that pass the test, and returns those that still stand, in order of their ends.
  std::vector<Airing> close(const Test& is_over);

 private:
  struct OpenAiring {
    Airing airing;
    bool stands = true;
    bool found = true;  // by the search in hand
  };

  // False if nothing worth a row is left.
  bool cutOffClosed(Airing& airing) const;

  std::vector<OpenAiring> open_;
  std::vector<Airing> closed_;  // while a search can still find them
};

}  // namespace micc
