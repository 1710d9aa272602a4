#include "libmicc/proof/picture_quality.h"

#include <algorithm>

#include "libmicc/proof/cells.h"

namespace micc {
namespace {

// See Advantage::lead. Two equal codings of one source stay within the first.
constexpr double kPlainLead = 0.1;
constexpr double kParentLead = 1;
constexpr double kMostEnlargedLead = 0.6;
// The kept file may be the better on the whole, and yet have a bad stretch.
constexpr int kFramesPerPart = 12;
// The edges of a coder's blocks add up to this much to the finest detail.
constexpr double kMostBlockiness = 1.15;

int64_t pixelsOf(const CanvasLayout& layout) { return int64_t{layout.size.width} * layout.size.height; }

double leastLead(const std::vector<Lineage>& lineages, Advantage (Lineage::*side)() const) {
  return std::min((lineages.front().*side)().lead, (lineages.back().*side)().lead);
}

}  // namespace

// The pixels alone cannot tell detail that a coder took from one file from detail that a filter added to the
// other. But a coder takes it to save bits, and leaves noise in its place. A recode that saved few bits has
// noise of its own, and one that spent many has a lead far beyond the noise, or none to speak of.
bool isCodingLoss(const Advantage& kept, double bit_share) {
  constexpr double kMostBitShare = 0.7;
  constexpr double kMostLead = 3.5;
  constexpr double kLeastLoss = 0.02;
  constexpr double kMostGain = 0.25;
  return bit_share < kMostBitShare && kept.lead < kMostLead && kept.loss > kLeastLoss &&
         kept.gain < kMostGain;
}

QualityMeter::QualityMeter(const Frame& own, const Frame& kept, Framing framing) {
  const CanvasLayout here = gridOf(own, kept, framing).own;
  const SharedGrid there = gridOf(kept, own, {1 / framing.width, 1 / framing.height});
  if (pixelsOf(there.own) != pixelsOf(here)) {
    kept_grid_.emplace(KeptGrid{Canvas(there.other), Canvas(there.own)});
    (pixelsOf(there.own) < pixelsOf(here) ? smaller_ : larger_) = 1;
  }
  all_ = latest_ = Lineages(kept_grid_ ? 2 : 1);
}

void QualityMeter::add(const Frame& own, const Frame& kept, Plane own_drawn, Plane kept_drawn) {
  const auto measure = [&](size_t grid, Plane first, Plane second) {
    Lineage lineage;
    lineage.add(first, second);
    all_[grid].add(lineage);
    latest_[grid].add(lineage);
    if (grid != larger_) return;
    const CellMap detail = cellDetail(second);
    own_detail_ += weightedDeviation(cellDetail(first), 0, detail, UINT8_MAX);
    kept_detail_ += weightedDeviation(detail, 0, detail, UINT8_MAX);
  };
  measure(0, own_drawn, kept_drawn);
  if (kept_grid_)
    measure(1, kept_grid_->own.draw(own, 1).planes[0], kept_grid_->kept.draw(kept, 1).planes[0]);
  if (++frames_ % kFramesPerPart != 0) return;
  better_in_part_ |= leastLead(latest_, &Lineage::ofFirst) > kParentLead;
  latest_ = Lineages(all_.size());
}

Quality QualityMeter::guess() const {
  Quality quality;
  if (leastLead(all_, &Lineage::ofFirst) > kPlainLead) quality.lead = 1;
  if (leastLead(all_, &Lineage::ofSecond) > kPlainLead) quality.lead = -1;
  quality.gain = quality.lead < 0 ? -all_[larger_].ofSecond().gain : all_[larger_].ofFirst().gain;
  quality.lesser = quality.lead < 0 && !better_in_part_ && own_detail_ < kMostBlockiness * kept_detail_;
  return quality;
}

Quality QualityMeter::result(double bit_share) const {
  Quality quality = guess();
  quality.maybe_filtered = !isCodingLoss(all_[smaller_].ofSecond(), bit_share);
  // Scaling there and back can give an enlargement a slight lead, but no detail that only its size can hold.
  const int larger_side = larger_ == 0 ? 1 : -1;
  const Advantage larger = larger_side > 0 ? all_[larger_].ofFirst() : all_[larger_].ofSecond();
  if (kept_grid_ && larger.lead < kMostEnlargedLead && quality.lead != -larger_side)
    return {.lead = -larger_side};
  return quality;
}

}  // namespace micc
