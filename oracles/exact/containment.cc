#include "oracles/exact/containment.h"

#include <algorithm>
#include <map>

#include "oracles/exact/cgal/place_vertex.h"
#include "oracles/exact/cgal/predicates.h"
#include "oracles/exact/traversal.h"

namespace nearmiss::exact {
namespace {

// From a point off the surface, almost no direction grazes an edge. This many in a row mean that
// the point is on it.
constexpr int kMostRays = 32;
// Of the coordinates' size; a thousand times what placing a vertex can round by.
constexpr double kBoxRounding = 1e-12;

/// Sums, for each shell, the signed crossings of one segment.
class CrossingCounter : public ElementVisitor {
 public:
  CrossingCounter(const PlacedSolid& outer, const Element& ray) : outer_(outer), ray_(ray) {}

  double Visit(int /*ray*/, int element) override {
    const int shell = outer_.solid.shell_of[element];
    if (shell == kNone) return 0;
    const Crossing crossing =
        Cross(ray_.core[0], ray_.core[1], outer_.solid.Placed(element, outer_.X_WB).core);
    grazed_ = crossing == Crossing::kGrazes;
    if (crossing == Crossing::kFromFront) --windings_[shell];
    if (crossing == Crossing::kFromBehind) ++windings_[shell];
    return grazed_ ? -1 : 0;
  }

  [[nodiscard]] bool grazed() const { return grazed_; }

  [[nodiscard]] bool IsInside() const {
    return std::ranges::any_of(windings_, [&](const auto& entry) {
      const auto [shell, winding] = entry;
      return outer_.solid.shells[shell].oriented ? winding != 0 : winding % 2 != 0;
    });
  }

 private:
  const PlacedSolid& outer_;
  const Element& ray_;
  std::map<int, int> windings_;
  bool grazed_ = false;
};

}  // namespace

bool Contains(const PlacedSolid& outer, const Eigen::Vector3d& p_W) {
  const BoxTree& tree = outer.solid.tree;
  const double length = 2 * (tree.radius + (outer.X_WB * tree.p_BCenter - p_W).norm());
  for (int attempt = 1; attempt <= kMostRays; ++attempt) {
    const Eigen::Vector3d direction(std::sin(attempt), std::cos(1.7 * attempt),
                                    std::sin(2.9 * attempt + 1));
    const Eigen::Vector3d p_WEnd = p_W + length * direction.normalized();
    const Element ray{{p_W, p_WEnd, p_WEnd}};
    const BoxTree ray_tree = BuildBoxTree({ray});
    CrossingCounter counter(outer, ray);
    Traverse({ray_tree, Eigen::Isometry3d::Identity(), tree, outer.X_WB}, 0, counter);
    if (!counter.grazed()) return counter.IsInside();
  }
  return true;
}

std::optional<Eigen::Vector3d> FindContained(const PlacedSolid& inner, const PlacedSolid& outer) {
  if (outer.solid.shells.empty()) return std::nullopt;
  const Eigen::Isometry3d X_OI = outer.X_WB.inverse() * inner.X_WB;
  const auto magnitude = [](const PlacedSolid& body) {
    return body.X_WB.translation().lpNorm<1>() + body.solid.tree.p_BCenter.lpNorm<1>() +
           body.solid.tree.radius;
  };
  const double rounding = kBoxRounding * (magnitude(inner) + magnitude(outer));

  const Eigen::Array3d center_O = outer.solid.shells_extent_B.center();
  const Eigen::Array3d half_O = outer.solid.shells_extent_B.sizes().array() / 2 + 2 * rounding;
  for (const Solid::Piece& piece : inner.solid.pieces) {
    // One coordinate of one vertex rules out most pieces.
    const auto is_beside = [&](int axis) {
      const double along = X_OI.linear().row(axis).dot(piece.extremes_B[0]) + X_OI(axis, 3);
      return std::abs(along - center_O[axis]) > half_O[axis];
    };
    if (is_beside(0) || is_beside(1) || is_beside(2)) continue;
    Eigen::AlignedBox3d extent_O;
    const auto may_fit = [&](const Eigen::AlignedBox3d& box) {
      return (extent_O.min().array() >= box.min().array() - rounding).all() &&
             (extent_O.max().array() <= box.max().array() + rounding).all();
    };
    const bool fits_all = std::ranges::all_of(piece.extremes_B, [&](const Eigen::Vector3d& p_I) {
      extent_O.extend(X_OI * p_I);
      return may_fit(outer.solid.shells_extent_B);
    });
    if (!fits_all || !std::ranges::any_of(outer.solid.shells, may_fit, &Solid::Shell::extent_B)) {
      continue;
    }
    Eigen::Vector3d p_W = PlaceVertex(inner.X_WB, piece.extremes_B[0]);
    if (Contains(outer, p_W)) return p_W;
  }
  return std::nullopt;
}

}  // namespace nearmiss::exact
