// Which of two codings of the same pictures has more detail, told from the pixels.
//
// A coder throws detail away. What it threw away is in the parent alone, so in a middle band of detail the
// parent has more energy than its child, by about as much as the two differ. Noise adds energy too, but as
// much to plain parts as to detailed ones.
#pragma once

#include <array>

#include "libmicc/video/image.h"

namespace micc {

struct Advantage {
  // The energy that only it has in the most detailed parts, beyond what it has over the other in plain parts,
  // divided by that of the difference. About 1 or more for a parent, 0 between equals and negative for a
  // child.
  double lead = 0;
  // The same energy, as a share of all in those parts.
  double gain = 0;
  // The share of weak or strong detail that the other lacks, whichever is more, plus the share that differs.
  double loss = 0;
};

class Lineage {
 public:
  // Brightness planes of one size.
  void add(Plane first, Plane second);
  void add(const Lineage& other);

  Advantage ofFirst() const { return advantage(1); }
  Advantage ofSecond() const { return advantage(-1); }

 private:
  // Sums of mean squares, over blocks.
  struct Energies {
    double blocks = 0;
    double both = 0;     // first + second
    double surplus = 0;  // first - second
    double difference = 0;

    void add(const Energies& other, double share);
  };

  // The means over the blocks between two quantiles of detail.
  Energies between(double low, double high) const;
  Advantage advantage(int sign) const;

  std::array<Energies, 64> by_detail_ = {};
};

}  // namespace micc
