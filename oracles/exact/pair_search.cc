#include "oracles/exact/pair_search.h"

#include <cmath>

#include "oracles/exact/cgal/predicates.h"
#include "oracles/exact/containment.h"

namespace nearmiss::exact {
namespace {

// Of the radii and the distance. It covers adding and subtracting the radii.
constexpr double kRadiusRounding = 1e-15;

/// Whether each triangle seems to have corners on both sides of the other's plane. It only chooses
/// which test comes first.
bool StraddleEachOther(const Corners& a, const Corners& b) {
  const auto straddles = [](const Corners& corners, const Corners& face) {
    const Eigen::Vector3d normal = (face[1] - face[0]).cross(face[2] - face[0]);
    const auto [low, high] =
        std::minmax({normal.dot(corners[0]), normal.dot(corners[1]), normal.dot(corners[2])});
    const double level = normal.dot(face[0]);
    return low < level && level < high;
  };
  return straddles(a, b) && straddles(b, a);
}

class Search : public ElementVisitor {
 public:
  Search(const PlacedSolid& a, const PlacedSolid& b, const PairQuestion& question)
      : a_(a), b_(b), question_(question) {}

  /// Elements further apart than this cannot change the answer. Negative if none can.
  [[nodiscard]] double Bound(int tolerances = 1) const {
    const double tolerance = tolerances * question_.tolerance;
    if (answer_.distance == 0) return -1;
    // While a distance is wanted, contact is too, however little it would lower it.
    double bound =
        question_.measure_below > 0 && !IsEstimate()
            ? std::max(std::min(question_.measure_below, answer_.distance) - tolerance, 0.0)
            : -1;
    for (const Envelope envelope : kEnvelopes) {
      if (!answer_.within[envelope]) bound = std::max(bound, question_.thresholds[envelope]);
    }
    return bound;
  }

  double Visit(int element_a, int element_b) override {
    const Element a = a_.solid.Placed(element_a, a_.X_WB);
    const Element b = b_.solid.Placed(element_b, b_.X_WB);
    const std::array elements = {element_a, element_b};
    const bool may_cross = StraddleEachOther(a.core, b.core);
    if (may_cross && TryCrossing(elements, a.core, b.core)) return Bound();
    const double bound = Bound();
    const double radii = a.radius + b.radius;
    const double enough = radii > 0 ? (bound + radii) * (1 + kRadiusRounding) : bound;
    const Bracket core = BracketDistance(a.core, b.core, enough, p_WCoreB_ - p_WCoreA_);
    if (core.lower > enough) return bound;

    if (!may_cross && core.lower <= 0 && TryCrossing(elements, a.core, b.core)) return Bound();
    const double rounding = radii > 0 ? kRadiusRounding * (radii + core.upper) : 0;
    const double lower = core.lower - radii - rounding;
    const double upper = core.upper - radii + rounding;
    const auto [nominal, worst] = question_.thresholds;
    const auto in_doubt = [&](double limit) { return lower <= limit && limit < upper; };
    if (upper > 0 && (upper - lower > kDistanceTolerance || in_doubt(0) || in_doubt(nominal) ||
                      in_doubt(worst))) {
      const ExactComparison exact = CompareDistance(a, b, {0, nominal, worst});
      const double apart =
          std::max(exact.core_distance - radii, std::numeric_limits<double>::min());
      Record(elements, exact.within[0] ? 0 : apart, {exact.within[1], exact.within[2]}, exact.p_A,
             exact.p_B);
    } else {
      const double distance = upper > 0 ? (core.p_B - core.p_A).norm() - radii : 0;
      Record(elements, upper > 0 ? std::clamp(distance, lower, upper) : 0,
             {upper <= nominal, upper <= worst}, core.p_A, core.p_B);
    }
    return Bound();
  }

  /// Quicker than a visit if the cores do cross.
  bool TryCrossing(const std::array<int, 2>& elements) {
    return TryCrossing(elements, a_.solid.Placed(elements[0], a_.X_WB).core,
                       b_.solid.Placed(elements[1], b_.X_WB).core);
  }

  void CheckContainment() {
    std::optional<Eigen::Vector3d> p_W = FindContained(a_, b_);
    if (!p_W) p_W = FindContained(b_, a_);
    if (!p_W) return;
    Record({kNone, kNone}, 0, {true, true}, *p_W, *p_W);
    answer_.learnt.contained = true;
  }

  [[nodiscard]] PairAnswer Finish(bool searched, bool find_points) {
    answer_.searched = searched;
    answer_.is_estimate = IsEstimate();
    answer_.learnt.lower = std::max(0.0, std::min(Bound(), answer_.distance - question_.tolerance));
    for (const Envelope envelope : kEnvelopes) {
      const double threshold = question_.thresholds[envelope];
      if (answer_.within[envelope] && answer_.distance > threshold) answer_.distance = threshold;
      if (!answer_.within[envelope] && answer_.distance <= threshold) {
        answer_.distance = std::nextafter(threshold, kInfinity);
      }
    }
    if (find_points) FindPoints();
    return answer_;
  }

 private:
  [[nodiscard]] bool IsEstimate() const {
    return question_.takes_estimate && answer_.distance > 0 &&
           answer_.distance < question_.measure_below;
  }

  bool TryCrossing(const std::array<int, 2>& elements, const Corners& a, const Corners& b) {
    if (!Intersect(a, b)) return false;
    Record(elements, 0, {true, true}, a[0], a[0]);
    answer_.learnt.crossed = true;
    return true;
  }

  void Record(const std::array<int, 2>& elements, double distance, PerEnvelope<bool> within,
              const Eigen::Vector3d& p_WA, const Eigen::Vector3d& p_WB) {
    for (const Envelope envelope : kEnvelopes) answer_.within[envelope] |= within[envelope];
    if (distance >= answer_.distance) return;
    answer_.distance = distance;
    answer_.learnt.elements = elements;
    p_WCoreA_ = p_WA;
    p_WCoreB_ = p_WB;
  }

  /// Moves the nearest points from the cores out to the surfaces.
  void FindPoints() {
    answer_.p_WA = p_WCoreA_;
    answer_.p_WB = p_WCoreB_;
    const auto [element_a, element_b] = answer_.learnt.elements;
    if (element_a == kNone) return;
    const Element a = a_.solid.Placed(element_a, a_.X_WB);
    const Element b = b_.solid.Placed(element_b, b_.X_WB);
    if (answer_.learnt.crossed) {
      answer_.p_WA = answer_.p_WB = CommonPoint(a.core, b.core);
    } else if (a.radius + b.radius > 0) {
      const Eigen::Vector3d gap = p_WCoreB_ - p_WCoreA_;
      const double length = std::max(gap.norm(), a.radius + b.radius);
      answer_.p_WA += a.radius / length * gap;
      answer_.p_WB -= b.radius / length * gap;
    }
  }

  const PlacedSolid& a_;
  const PlacedSolid& b_;
  const PairQuestion& question_;
  PairAnswer answer_;
  Eigen::Vector3d p_WCoreA_ = Eigen::Vector3d::Zero();
  Eigen::Vector3d p_WCoreB_ = Eigen::Vector3d::Zero();
};

}  // namespace

PairAnswer SearchPair(const PlacedSolid& a, const PlacedSolid& b, const TreePair& trees,
                      const PairQuestion& question, const PairHint& hint, bool find_points) {
  Search search(a, b, question);
  if (hint.elements[0] != kNone && !(hint.crossed && search.TryCrossing(hint.elements))) {
    search.Visit(hint.elements[0], hint.elements[1]);
  }
  // A vertex inside a shell is a contact, whether or not the surfaces meet too.
  const bool may_contain = hint.lower <= 0;
  if (may_contain && hint.contained) search.CheckContainment();
  // A remembered bound has already spent one tolerance, and a little on rounding.
  const bool searched = hint.lower <= search.Bound(3);
  if (searched) Traverse(trees, search.Bound(), search);
  if (searched && may_contain && !hint.contained && search.Bound() >= 0) search.CheckContainment();
  return search.Finish(searched, find_points);
}

}  // namespace nearmiss::exact
