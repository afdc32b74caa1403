#pragma once

#include <Eigen/Geometry>
#include <array>

namespace nearmiss::exact {

// The nearest points of two disjoint triangles lie on two edges, or at a corner and within a face.
// With rational numbers these functions are exact. With doubles their points still lie on the
// triangles, so that they give an upper bound however badly the problem is conditioned.

template <class T>
using Vector = Eigen::Matrix<T, 3, 1>;

template <class T>
struct PointPair {
  Vector<T> on_a;
  Vector<T> on_b;
};

/// numerator / denominator, held within [0, 1]; the denominator is not negative.
template <class T>
T UnitRatio(const T& numerator, const T& denominator) {
  if (numerator <= 0) return T(0);
  return numerator >= denominator ? T(1) : T(numerator / denominator);
}

/// For the segments a + [0, 1] u and b + [0, 1] v, either of which may have no length.
template <class T>
PointPair<T> ClosestOnSegments(const Vector<T>& a, const Vector<T>& u, const Vector<T>& b,
                               const Vector<T>& v) {
  const Vector<T> w = b - a;
  const Vector<T> normal = u.cross(v);
  const T uv = u.dot(v);
  const T first = UnitRatio<T>(w.cross(v).dot(normal), normal.dot(normal));
  const T along_b = UnitRatio<T>(first * uv - w.dot(v), v.dot(v));
  const T along_a = UnitRatio<T>(along_b * uv + w.dot(u), u.dot(u));
  return {a + along_a * u, b + along_b * v};
}

/// Projects `p` onto the triangle, and returns whether it lands within it.
template <class T>
bool ProjectOntoFace(const Vector<T>& p, const std::array<Vector<T>, 3>& face, Vector<T>& foot) {
  const Vector<T> u = face[1] - face[0];
  const Vector<T> v = face[2] - face[0];
  const Vector<T> w = p - face[0];
  const Vector<T> normal = u.cross(v);
  const T area_sq = normal.dot(normal);
  const T along_u = w.cross(v).dot(normal);
  const T along_v = u.cross(w).dot(normal);
  if (area_sq <= 0 || along_u < 0 || along_v < 0 || along_u + along_v > area_sq) return false;
  foot = face[0] + T(along_u / area_sq) * u + T(along_v / area_sq) * v;
  return true;
}

/// Calls `visit(points, edge_of_a, edge_of_b)` for each candidate until it returns true. The edges
/// are zero for a candidate within a face.
template <class T, class Visit>
void ForEachCandidate(const std::array<Vector<T>, 3>& a, const std::array<Vector<T>, 3>& b,
                      Visit visit) {
  const Vector<T> none = Vector<T>::Constant(T(0));
  Vector<T> foot = none;
  for (int i = 0; i < 3; ++i) {
    const Vector<T> u = a[(i + 1) % 3] - a[i];
    for (int j = 0; j < 3; ++j) {
      const Vector<T> v = b[(j + 1) % 3] - b[j];
      if (visit(ClosestOnSegments<T>(a[i], u, b[j], v), u, v)) return;
    }
  }
  for (int i = 0; i < 3; ++i) {
    if (ProjectOntoFace(a[i], b, foot) && visit(PointPair<T>{a[i], foot}, none, none)) return;
    if (ProjectOntoFace(b[i], a, foot) && visit(PointPair<T>{foot, b[i]}, none, none)) return;
  }
}

}  // namespace nearmiss::exact
