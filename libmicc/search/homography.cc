#include "libmicc/search/homography.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

using Matrix3 = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

Eigen::Map<const Matrix3> asMatrix(const Homography& map) { return Eigen::Map<const Matrix3>(map.m.data()); }

Homography fromMatrix(const Matrix3& matrix) {
  Homography map;
  Eigen::Map<Matrix3>(map.m.data()) = matrix;
  return map;
}

}  // namespace

Homography Homography::operator*(const Homography& first) const {
  return fromMatrix(asMatrix(*this) * asMatrix(first));
}

Homography Homography::inverse() const { return fromMatrix(asMatrix(*this).inverse()); }

std::array<double, 4> Homography::jacobian(Point p) const {
  const double depth = m[6] * p.x + m[7] * p.y + m[8];
  const Point to = (*this)(p);
  return {(m[0] - m[6] * to.x) / depth, (m[1] - m[7] * to.x) / depth, (m[3] - m[6] * to.y) / depth,
          (m[4] - m[7] * to.y) / depth};
}

double Homography::areaScale(Point p) const {
  const auto [xx, xy, yx, yy] = jacobian(p);
  return xx * yy - xy * yx;
}

MICC_VECTORISED double Homography::distanceTo(const Homography& other) const {
  double distance = 0;
  for (const Point corner : {Point{0, 0}, Point{1, 0}, Point{0, 1}, Point{1, 1}})
    distance += std::hypot((*this)(corner).x - other(corner).x, (*this)(corner).y - other(corner).y) / 4;
  return distance;
}

void ShiftFit::add(Point at, const std::array<double, 3>& stiffness, Point pull) {
  const auto [x, y] = at;
  const std::array<double, kTerms> across = {x, y, 1, 0, 0, 0, -x * x, -x * y};
  const std::array<double, kTerms> down = {0, 0, 0, x, y, 1, -x * y, -y * y};
  for (int row = 0; row < kTerms; ++row) {
    const double a = stiffness[0] * across[row] + stiffness[1] * down[row];
    const double d = stiffness[1] * across[row] + stiffness[2] * down[row];
#pragma omp simd
    for (int column = 0; column < kTerms; ++column)
      normal_[row * kTerms + column] += a * across[column] + d * down[column];
    right_[row] += pull.x * across[row] + pull.y * down[row];
  }
}

Homography ShiftFit::solve(double linear_damping, double perspective_damping) const {
  constexpr double kShiftDamping = 1e-6;  // only keeps the system solvable
  using Terms = Eigen::Matrix<double, kTerms, 1>;
  Eigen::Matrix<double, kTerms, kTerms> normal(normal_.data());
  for (const int term : {0, 1, 3, 4}) normal(term, term) += linear_damping;
  for (const int term : {2, 5}) normal(term, term) += kShiftDamping;
  for (const int term : {6, 7}) normal(term, term) += perspective_damping;
  const Terms step = normal.llt().solve(Terms(right_.data()));
  Homography map;
  for (int term = 0; term < kTerms; ++term) map.m[term] += step[term];
  return map;
}

}  // namespace micc
