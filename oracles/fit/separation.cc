#include "oracles/fit/separation.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "model/geometry/mesh.h"
#include "oracles/exact/oracle.h"
#include "oracles/fit/sure_alarm.h"
#include "oracles/fit/swept_hulls.h"

namespace nearmiss::fit {
namespace {

// While the budget is plentiful, the proof aims at this share of the least distance seen, so that
// the clearance which it reports says something.
constexpr double kAim = 0.5;
// A distance is measured only if it is this much below the least so far.
constexpr double kWorthMeasuring = 0.95;
// A box is then far narrower than rounding, or holds a touch that no centre will ever hit.
constexpr int kMostHalvings = 250;
constexpr double kOracleAccuracy = 1e-9;

/// How far the body's real surface may lie outside its triangles.
double Sag(const Body& body, double cylinder_tolerance) {
  const auto is_tessellated = [](const Shape& shape) {
    return std::holds_alternative<Cylinder>(shape.geometry) || !IsSolid(shape.geometry);
  };
  return std::ranges::any_of(body.truth, is_tessellated) ? cylinder_tolerance : 0;
}

/// The whole range, but only one turn of each joint whose further turns repeat all that matters.
JointBox OneTurn(const Cell& cell, const Pair& pair) {
  constexpr double kOverHalfATurn = 3.1416;
  std::vector<bool> repeats(cell.joints.size(), true);
  for (const Link& link : cell.links) {
    if (link.motion == Motion::kFixed) continue;
    if (link.motion == Motion::kSlides || std::abs(link.multiplier) != 1)
      repeats[link.joint] = false;
  }
  for (const int body : {pair.a, pair.b}) {
    for (const ActingError& acting : PoseErrorsOn(cell, cell.bodies[body].link)) {
      if (acting.error->joint != kNone) repeats[acting.error->joint] = false;
    }
  }
  JointBox box = WholeRange(cell);
  for (std::size_t j = 0; j < repeats.size(); ++j) {
    const double middle = (box.lower[j] + box.upper[j]) / 2;
    if (!repeats[j] || box.upper[j] - middle <= kOverHalfATurn) continue;
    box.lower[j] = middle - kOverHalfATurn;
    box.upper[j] = middle + kOverHalfATurn;
  }
  return box;
}

/// The boxes still to judge, the widest first. They keep only the joints that are searched.
class BoxQueue {
 public:
  explicit BoxQueue(const std::vector<int>& joints) : joints_(joints) {}

  void Push(const JointBox& box, int halvings) {
    for (const int j : joints_) ends_.insert(ends_.end(), {box.lower[j], box.upper[j]});
    halvings_.push_back(halvings);
  }

  /// Returns how often the box has been halved.
  int Pop(JointBox& box) {
    for (const int j : joints_) {
      for (double* end : {&box.lower[j], &box.upper[j]}) {
        *end = ends_.front();
        ends_.pop_front();
      }
    }
    const int halvings = halvings_.front();
    halvings_.pop_front();
    return halvings;
  }

  [[nodiscard]] bool empty() const { return halvings_.empty(); }
  [[nodiscard]] int NextHalvings() const { return halvings_.front(); }
  [[nodiscard]] double Share() const {
    double share = 0;
    for (const int halvings : halvings_) share += std::ldexp(1.0, -halvings);
    return share;
  }

 private:
  const std::vector<int>& joints_;
  std::deque<double> ends_;
  std::deque<int> halvings_;
};

}  // namespace

Separation Separator::Separate(int pair, Envelope envelope, const SeparationBudget& budget) const {
  return Search(nullptr, pair, envelope, budget);
}

Separation Separator::SeparateUnless(SureAlarm& alarm, int pair, Envelope envelope,
                                     const SeparationBudget& budget) const {
  const Separation found = Search(&alarm, pair, envelope, budget);
  return {
      .outcome = found.outcome, .q = found.q, .share_left = found.share_left, .boxes = found.boxes};
}

Separation Separator::Search(SureAlarm* alarm, int pair, Envelope envelope,
                             const SeparationBudget& budget) const {
  exact::Oracle oracle(exact_cell_, 0);
  PairBounds bounds(*exact_cell_, reaches_, pair);
  SweptHulls hulls(*exact_cell_, reaches_, pair);
  JointBox box = OneTurn(exact_cell_->cell, exact_cell_->cell.pairs[pair]);
  BoxQueue queue(bounds.joints());
  queue.Push(box, 0);

  const Cell& cell = exact_cell_->cell;
  const double sag = Sag(cell.bodies[cell.pairs[pair].a], exact_cell_->cylinder_tolerance) +
                     Sag(cell.bodies[cell.pairs[pair].b], exact_cell_->cylinder_tolerance);
  Separation result;
  double clearance = kInfinity;
  while (!queue.empty()) {
    if (result.boxes >= budget.boxes || queue.NextHalvings() > kMostHalvings || budget.is_late()) {
      result.share_left = queue.Share();
      return result;
    }
    const int halvings = queue.Pop(box);
    ++result.boxes;
    bounds.Take(box);
    const std::vector<double>& q = bounds.center();
    const double needed = exact_cell_->cell.pairs[pair].clearance +
                          (envelope == kWorstCase ? bounds.Deflection() : 0);
    const SureAlarm::Found alarms = alarm != nullptr ? alarm->In(bounds) : SureAlarm::Found();
    if (alarms.throughout) continue;
    const bool aims_high = alarm == nullptr && halvings > 0 && 4 * result.boxes < budget.boxes;
    const double aim = std::max(needed, aims_high ? kAim * result.least_seen : 0);
    if (halvings > 0 && (hulls.AreApart(bounds, aim + sag) ||
                         !oracle.IsWithin(q, pair, aim + sag + bounds.travel()))) {
      clearance = std::min(clearance, aim);
      continue;
    }
    if (!alarms.at_center &&
        (halvings == 0 ||
         oracle.IsWithin(q, pair, std::max(needed, kWorthMeasuring * result.least_seen)))) {
      const PairTruth truth = oracle.Measure(q, pair);
      if (truth.hazard[envelope] || truth.distance < result.least_seen) {
        result.least_seen = truth.distance;
        result.q = q;
      }
      if (truth.hazard[envelope]) {
        result.outcome = Separation::Outcome::kHazard;
        return result;
      }
    }
    const int j = bounds.widest_joint();
    if (j == kNone) {  // The bodies only deflect against each other, so there is nothing to halve.
      if (alarms.at_center || result.least_seen - sag - kOracleAccuracy <= needed) return result;
      clearance = result.least_seen - sag - kOracleAccuracy;
      break;
    }
    const double upper = std::exchange(box.upper[j], q[j]);
    queue.Push(box, halvings + 1);
    std::tie(box.lower[j], box.upper[j]) = std::pair(q[j], upper);
    queue.Push(box, halvings + 1);
  }
  result.outcome = Separation::Outcome::kApart;
  result.clearance = clearance;
  result.share_left = 0;
  return result;
}

double Separator::GreatestDeflection(int pair) const {
  PairBounds bounds(*exact_cell_, reaches_, pair);
  bounds.Take(WholeRange(exact_cell_->cell));
  return bounds.Deflection();
}

}  // namespace nearmiss::fit
