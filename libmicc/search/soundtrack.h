// A file's peaks and relief by passage and slice, whether they are a query's or in an index.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/search/match.h"

namespace micc {

// The seconds in which some track has more than silence, hum or steady noise: in order, and apart.
std::vector<Span> heardSpans(const SoundOutline& outline);

// The frames of one slice.
using SliceRows = std::array<Spectrum, kSliceFrames>;

// Not thread-safe, but each copy of it has a cache of its own. What it gives lasts until release().
class Soundtrack {
 public:
  // Has no sound.
  Soundtrack() = default;
  // These must outlive it.
  Soundtrack(const SoundOutline& outline, const SoundRecords& records);
  Soundtrack(const Index& index, uint32_t video);

  const SoundOutline& outline() const { return *outline_; }
  const SoundPassage& passage(size_t number) const { return outline_->passages[number]; }
  // In an index, counted from the file's first. The unused slices before it belong to a passage too.
  int64_t firstSlice(size_t passage) const { return first_slices_[passage]; }
  size_t passageOf(int64_t slice) const;

  // None beyond the ends of the passage.
  const SlicePeaks& peaks(size_t passage, int64_t slice) const;

  // If the relief was not kept, it is drawn from the peaks.
  void readRelief(size_t passage, int64_t slice, SliceRows& rows) const;
  // The same in units of its spread nearby, so that a cell that is picked blindly has a mean of 0 and a
  // variance of at most 1.
  const SliceRows& evenRelief(size_t passage, int64_t slice) const;

  // Lets go of what it has read, if that has become much.
  void release() const;

 private:
  void countSlices();
  void drawRelief(size_t passage, int64_t slice, SliceRows& rows) const;

  std::shared_ptr<const SoundOutline> outline_ = std::make_shared<const SoundOutline>();
  std::function<std::vector<SlicePeaks>(size_t)> chunkAt_;
  const Spool* reliefs_ = nullptr;
  std::vector<int64_t> first_slices_;
  std::vector<size_t> first_chunks_;
  mutable std::map<size_t, std::vector<SlicePeaks>> chunks_;
  mutable std::map<int64_t, SliceRows> even_;
};

}  // namespace micc
