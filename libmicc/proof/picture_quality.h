// Which of two files with the same frames shows them better.
#pragma once

#include <optional>

#include "libmicc/proof/canvas.h"
#include "libmicc/proof/lineage.h"

namespace micc {

struct Quality {
  int lead = 0;  // 1 if the copy is plainly the better, -1 if the kept file is
  // How much of the strongest detail the copy has over the kept file. Negative if it has less.
  double gain = 0;
  // The kept file leads throughout, and in the finest detail too.
  bool lesser = false;
  // A slight filter, or a coder that keeps grain, can give a recode such a lead over its parent.
  bool maybe_filtered = false;

  bool isChild() const { return lesser && !maybe_filtered; }
};

// Whether a coder explains what the kept picture has over a copy with this share of its bits.
bool isCodingLoss(const Advantage& kept, double bit_share);

// Files of different sizes are compared at both. One is the better only if it is so at each, since scaling
// alone can make either look sharper at one of them.
class QualityMeter {
 public:
  QualityMeter(const Frame& own, const Frame& kept, Framing framing);

  // A pair of frames, and their brightness on the copy's grid.
  void add(const Frame& own, const Frame& kept, Plane own_drawn, Plane kept_drawn);
  int frames() const { return frames_; }

  // What a few frames can tell. One soft scene does not show that a video was enlarged.
  Quality guess() const;
  // `bit_share` is the copy's effective bit rate, as a share of the kept file's.
  Quality result(double bit_share) const;

 private:
  // On the copy's grid, and on the kept file's if that is another.
  using Lineages = std::vector<Lineage>;

  struct KeptGrid {
    Canvas own;
    Canvas kept;
  };

  std::optional<KeptGrid> kept_grid_;
  size_t smaller_ = 0;
  size_t larger_ = 0;
  int frames_ = 0;
  Lineages all_;
  Lineages latest_;
  bool better_in_part_ = false;
  // The finest detail, in the parts where the kept file has any.
  double own_detail_ = 0;
  double kept_detail_ = 0;
};

}  // namespace micc
