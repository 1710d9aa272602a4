// What is left when one photo is taken from another, in the blocks and frequencies that JPEG codes.
//
// A coder rounds each frequency of each block to a multiple of its step. So a recode differs from its parent
// by up to half a step, evenly spread, and an edit differs by more. A picture that was made from the coded
// one has inherited the rounding, and differs by less.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "libmicc/proof/photo_bytes.h"
#include "libmicc/video/image.h"

namespace micc {

// The DCT of 8x8 pixels, scaled as in JPEG, row by row from the lowest frequency.
using BlockSpectrum = std::array<float, 64>;

// The frequencies whose two numbers add up to `first` to `last`.
struct FrequencyBand {
  int first;
  int last;

  bool holds(int frequency) const {
    const int sum = frequency / 8 + frequency % 8;
    return sum >= first && sum <= last;
  }
};

class PhotoResidue {
 public:
  // The planes have one size, and must outlive this. `steps` are those that `own` was coded with, if known.
  // `slack` is how far each pixel of `other` may have moved for a known reason.
  PhotoResidue(Plane own, Plane other, Plane slack, const std::optional<JpegSteps>& steps);

  // How strong own's strong detail is, as a share of the other's. A filter shows here.
  float gain(FrequencyBand band) const;

  // The most that any range of levels has moved, in levels.
  float toneShift() const;

  // The mean difference, as a share of what rounding to own's steps leaves. nullopt if the steps are unknown,
  // or too little detail was coded to tell.
  std::optional<float> roundingShare(FrequencyBand band) const;

  // How far nine in ten differences reach at the band's typical frequency, in the units of the steps.
  float reach(FrequencyBand band) const;

  // The most that any block differs, as a multiple of what coding explains. `looseness` is the share of a
  // block's detail that resizing may have changed. This reads all the blocks, where the rest reads a sample.
  float worstBlock(float looseness) const;

 private:
  struct BlockPair {
    BlockSpectrum own;
    BlockSpectrum other;
    float detail;  // the lesser root mean square, without the mean
    float slack;   // the most that this can add to one frequency
    bool whole;    // false at the right and lower edges, where the coder's own padding is not known
  };

  BlockPair blockAt(int64_t number) const;
  void fitGains();
  void measureReach();
  float differenceAt(const BlockPair& pair, int frequency) const {
    return pair.own[frequency] - gains_[frequency] * pair.other[frequency];
  }

  Plane own_;
  Plane other_;
  Plane slack_;
  std::optional<JpegSteps> steps_;
  int64_t blocks_;
  std::vector<BlockPair> sample_;  // of whole blocks with little slack
  BlockSpectrum gains_{};
  BlockSpectrum weights_{};  // of the gains
  BlockSpectrum reach_{};    // of nearly all differences
};

}  // namespace micc
