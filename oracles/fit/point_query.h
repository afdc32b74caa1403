#pragma once

#include "oracles/exact/pair_search.h"

namespace nearmiss::fit {

/// What the oracle says of a point and a solid, in the solid's frame.
[[nodiscard]] inline exact::PairAnswer AskAtPoint(const exact::Solid& solid,
                                                  const Eigen::Vector3d& p,
                                                  const exact::PairQuestion& question) {
  static const Shape kShape{Sphere{0}};
  static const exact::Solid kPoint({&kShape, 1}, 0);
  const Eigen::Isometry3d identity = Eigen::Isometry3d::Identity();
  const Eigen::Isometry3d X_BP = identity * Eigen::Translation3d(p);
  return exact::SearchPair({kPoint, X_BP}, {solid, identity},
                           {kPoint.tree, X_BP, solid.tree, identity}, question);
}

[[nodiscard]] inline bool IsNear(const exact::Solid& solid, const Eigen::Vector3d& p,
                                 double limit) {
  return AskAtPoint(solid, p, {{limit, limit}}).within[kNominal];
}

/// 0 within the solid.
[[nodiscard]] inline double DistanceFrom(const exact::Solid& solid, const Eigen::Vector3d& p) {
  return AskAtPoint(solid, p, {{0, 0}, kInfinity}).distance;
}

}  // namespace nearmiss::fit
