#include "oracles/fit/sure_alarm.h"

namespace nearmiss::fit {
namespace {

// Of the distance of a shape or a point from its body's origin, as for the protrusion.
constexpr double kDistanceSlack = 1e-9;

}  // namespace

SureAlarm::SureAlarm(const Cell& cell, int pair, double limit)
    : pair_(pair),
      limit_(limit),
      links_{cell.bodies[cell.pairs[pair].a].link, cell.bodies[cell.pairs[pair].b].link},
      models_{ModelDistance(cell.bodies[cell.pairs[pair].a].model),
              ModelDistance(cell.bodies[cell.pairs[pair].b].model)},
      guide_(cell, false) {}

SureAlarm::Found SureAlarm::In(const PairBounds& bounds) {
  Found found;
  const std::optional<runtime::Contact> contact = guide_.Measure(bounds.center(), pair_);
  if (!contact) return found;
  // Two shapes are no further apart than the sum of their signed distances from any one point.
  for (const double share : {0.5, 0.0, 1.0}) {
    const Eigen::Vector3d p_W = contact->p_WPA + share * (contact->p_WPB - contact->p_WPA);
    double sum = 4 * bounds.slack();
    for (const int side : {0, 1}) {
      const Eigen::Vector3d p_B = bounds.X_WL()[links_[side]].inverse() * p_W;
      const auto [distance, shape] = models_[side].Nearest(p_B);
      sum += distance + kDistanceSlack * (p_B.norm() + models_[side].shapes()[shape].extent());
    }
    found.at_center = found.at_center || sum <= limit_;
    found.throughout = found.throughout || sum + bounds.TravelOf(p_W) <= limit_;
  }
  return found;
}

}  // namespace nearmiss::fit
