// The mix of some channels that comes nearest to fewer others, by least squares over all samples so far.
#pragma once

#include <Eigen/Core>

#include "libmicc/proof/sound_tracks.h"

namespace micc {

class Downmix {
 public:
  // Learns from these samples too, which are as many in each channel.
  Waves nearestTo(const Waves& fewer, const Waves& more);

  // The share of the power of the more channels that cannot be had back from the mix.
  double lostShare() const;

 private:
  Eigen::MatrixXd weights() const;

  Eigen::MatrixXd among_more_;  // sums of products
  Eigen::MatrixXd between_;
};

}  // namespace micc
