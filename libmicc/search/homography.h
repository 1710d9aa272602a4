// Maps from one picture to another, and fitting them.
#pragma once

#include <array>

namespace micc {

struct Point {
  double x = 0;
  double y = 0;
};

struct Homography {
  std::array<double, 9> m = {1, 0, 0, 0, 1, 0, 0, 0, 1};  // row by row

  // (x, y) -> (x_scale * x + x_shift, y_scale * y + y_shift)
  static Homography scaling(double x_scale, double y_scale, double x_shift = 0, double y_shift = 0) {
    return {{x_scale, 0, x_shift, 0, y_scale, y_shift, 0, 0, 1}};
  }

  // Of the unit square, left to right; or else the identity.
  static Homography mirroring(bool mirrored) { return mirrored ? scaling(-1, 1, 1, 0) : Homography(); }

  Point operator()(Point p) const {
    const double inverse_depth = 1 / (m[6] * p.x + m[7] * p.y + m[8]);
    return {(m[0] * p.x + m[1] * p.y + m[2]) * inverse_depth,
            (m[3] * p.x + m[4] * p.y + m[5]) * inverse_depth};
  }

  // `first`, then this.
  Homography operator*(const Homography& first) const;
  Homography inverse() const;

  // The derivatives at `p`: dx/dx, dx/dy, dy/dx, dy/dy.
  std::array<double, 4> jacobian(Point p) const;
  // By how much areas grow at `p`; negative if the map mirrors.
  double areaScale(Point p) const;
  // The mean distance between where the two take the corners of the unit square.
  double distanceTo(const Homography& other) const;
};

// The derivatives at the centre of a map between two unit squares, if those are pictures of these aspects.
inline std::array<double, 4> jacobianInPixels(const Homography& map, double from_aspect, double to_aspect) {
  return (Homography::scaling(to_aspect, 1) * map * Homography::scaling(1 / from_aspect, 1))
      .jacobian({from_aspect / 2, 0.5});
}

// Least squares for a homography near the identity, from how far points should move. Coordinates should be
// centred and of order 1.
class ShiftFit {
 public:
  // The point `at` should move by the d that solves stiffness * d = pull. The stiffness is symmetric (xx,
  // xy, yy), and may be singular: a straight edge says nothing about movement along itself.
  void add(Point at, const std::array<double, 3>& stiffness, Point pull);

  // The dampings hold the linear and the perspective terms at the identity where the points say little.
  Homography solve(double linear_damping, double perspective_damping) const;

 private:
  static constexpr int kTerms = 8;
  std::array<double, kTerms * kTerms> normal_{};
  std::array<double, kTerms> right_{};
};

}  // namespace micc
