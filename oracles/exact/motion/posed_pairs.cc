#include "oracles/exact/motion/posed_pairs.h"

#include <algorithm>

#include "oracles/exact/containment.h"
#include "oracles/exact/element_distance.h"

namespace nearmiss::exact {
namespace {

// Of the way from the level to the distance. Proving the rest would visit every facet of a curved
// face, to lengthen a step by little.
constexpr double kRoughShare = 0.75;
// Metres. Generous, since it costs nothing here.
constexpr double kOuterRounding = 1e-6;

class RoughSearch : public ElementVisitor {
 public:
  RoughSearch(const PlacedSolid& a, const PlacedSolid& b, double level, double enough)
      : a_(a), b_(b), level_(level), bound_(enough) {}

  double Visit(int element_a, int element_b) override {
    const Element a = a_.solid.Placed(element_a, a_.X_WB);
    const Element b = b_.solid.Placed(element_b, b_.X_WB);
    const double radii = a.radius + b.radius;
    const Bracket core = BracketDistance(a.core, b.core, bound_ + radii, direction_);
    const double gap = core.lower - radii;
    if (gap > bound_) return bound_;
    direction_ = core.p_B - core.p_A;
    bound_ = gap > level_ ? level_ + kRoughShare * (gap - level_) : -1;
    return bound_;
  }

  [[nodiscard]] double bound() const { return bound_; }

 private:
  const PlacedSolid& a_;
  const PlacedSolid& b_;
  double level_;
  double bound_;
  Eigen::Vector3d direction_ = Eigen::Vector3d::Zero();
};

}  // namespace

PosedPairs::PosedPairs(const ExactCell& exact_cell)
    : exact_cell_(exact_cell),
      flexes_(HasDeflection(exact_cell.cell)),
      deflection_(exact_cell),
      p_WCenter_(exact_cell.cell.bodies.size()) {}

void PosedPairs::Pose(std::span<const double> q, bool with_deflection) {
  PlaceLinks(exact_cell_.cell, q, X_WL_);
  deflects_ = flexes_ && with_deflection;
  if (deflects_) deflection_.Update(q, X_WL_);
  for (std::size_t body = 0; body < p_WCenter_.size(); ++body) {
    if (!exact_cell_.solids[body]) continue;
    p_WCenter_[body] =
        X_WL_[exact_cell_.cell.bodies[body].link] * exact_cell_.solids[body]->tree.p_BCenter;
  }
}

double PosedPairs::DeflectionAtMost(const Pair& pair) const {
  if (!deflects_) return 0;
  return pair.deflection.value_or(deflection_.AtMost(pair.a) + deflection_.AtMost(pair.b));
}

double PosedPairs::Deflection(const Pair& pair) {
  return deflects_ ? deflection_.ForPair(pair) : 0;
}

double PosedPairs::OuterGap(const Pair& pair, double enough) const {
  const double balls = (p_WCenter_[pair.a] - p_WCenter_[pair.b]).norm() - kOuterRounding -
                       exact_cell_.solids[pair.a]->tree.radius -
                       exact_cell_.solids[pair.b]->tree.radius;
  return balls > enough ? balls : std::max(balls, RootGap(Trees(pair)));
}

double PosedPairs::RoughGap(const Pair& pair, double level, double enough) const {
  const PlacedSolid a = Placed(pair.a);
  const PlacedSolid b = Placed(pair.b);
  const TreePair trees = Trees(pair);
  RoughSearch search(a, b, level, enough);
  Traverse(trees, enough, search);
  if (search.bound() <= 0) return -1;
  if (RootGap(trees) <= 0 && (FindContained(a, b) || FindContained(b, a))) return -1;
  return search.bound() - kMeasuringError;
}

PairAnswer PosedPairs::Search(const Pair& pair, const PairQuestion& question,
                              bool find_points) const {
  return SearchPair(Placed(pair.a), Placed(pair.b), Trees(pair), question, {}, find_points);
}

PlacedSolid PosedPairs::Placed(int body) const {
  return {*exact_cell_.solids[body], X_WL_[exact_cell_.cell.bodies[body].link]};
}

TreePair PosedPairs::Trees(const Pair& pair) const { return {Placed(pair.a), Placed(pair.b)}; }

}  // namespace nearmiss::exact
