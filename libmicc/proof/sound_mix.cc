#include "libmicc/proof/sound_mix.h"

#include <Eigen/Cholesky>

namespace micc {
namespace {

Eigen::Map<const Eigen::VectorXf> vectorOf(const std::vector<float>& wave) {
  return {wave.data(), std::ssize(wave)};
}

// Channels may be silent, or equal.
Eigen::MatrixXd solveDamped(Eigen::MatrixXd products, const Eigen::MatrixXd& right) {
  products.diagonal().array() += 1e-5 * products.trace() + 1e-20;
  return products.ldlt().solve(right);
}

}  // namespace

Eigen::MatrixXd Downmix::weights() const { return solveDamped(among_more_, between_); }

Waves Downmix::nearestTo(const Waves& fewer, const Waves& more) {
  if (between_.size() == 0) {
    among_more_.setZero(std::ssize(more), std::ssize(more));
    between_.setZero(std::ssize(more), std::ssize(fewer));
  }
  for (int i = 0; i < std::ssize(more); ++i) {
    for (int j = 0; j <= i; ++j)
      among_more_(j, i) = among_more_(i, j) += vectorOf(more[i]).dot(vectorOf(more[j]));
    for (int j = 0; j < std::ssize(fewer); ++j) between_(i, j) += vectorOf(more[i]).dot(vectorOf(fewer[j]));
  }
  const Eigen::MatrixXd shares = weights();
  Waves mix(fewer.size(), std::vector<float>(fewer[0].size()));
  for (int j = 0; j < std::ssize(mix); ++j) {
    Eigen::Map<Eigen::VectorXf> sum(mix[j].data(), std::ssize(mix[j]));
    for (int i = 0; i < std::ssize(more); ++i) sum += static_cast<float>(shares(i, j)) * vectorOf(more[i]);
  }
  return mix;
}

double Downmix::lostShare() const {
  if (among_more_.size() == 0 || among_more_.trace() <= 0) return 0;
  const Eigen::MatrixXd shares = weights();
  const Eigen::MatrixXd with_mix = shares.transpose().lazyProduct(among_more_);
  return 1 - (with_mix.array() * solveDamped(with_mix.lazyProduct(shares), with_mix).array()).sum() /
                 among_more_.trace();
}

}  // namespace micc
