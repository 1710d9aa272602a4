// From stretches that may overlap, to one source for each moment of a query.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "libmicc/query/shots.h"

namespace micc {

// A part of the query, and where it comes from.
struct SourcedSpan {
  VideoId reference;
  double reference_duration = 0;
  Stretch stretch;

  // The ends in the reference follow.
  void moveEnds(Span query);
};

// Whether the pictures agree that a part carries on through `span`. nullopt if there are none to tell by.
using CarriesOn = std::function<std::optional<bool>(const SourcedSpan& part, Span span)>;

// In order, and never overlapping. Where a part ends near a cut, it ends at that cut. Parts that continue
// each other are one, whatever cuts their source has.
std::vector<SourcedSpan> arrangeTimeline(std::vector<SourcedSpan> found, const Shots& shots, double duration,
                                         const CarriesOn& carries_on);

}  // namespace micc
