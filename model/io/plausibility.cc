#include "model/io/plausibility.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "model/geometry/mesh.h"

namespace nearmiss {
namespace {

// A mesh is suspect if it is this many times the robot's reach, and this many metres, across. An
// object of 30 mm is caught on an arm of 1 m, and a space station is not on an arm of 17 m.
constexpr double kDwarfingRatio = 25;
constexpr double kLeastSuspectExtent = 10;

}  // namespace

bool LooksLikeDegrees(double angle) {
  constexpr double kThreeTurns = 6 * std::numbers::pi;
  return std::abs(angle) > kThreeTurns + 0.1 && std::abs(angle) <= 720;
}

double LongestReach(const Cell& cell) {
  std::vector<double> reach(cell.links.size());
  for (std::size_t i = 1; i < reach.size(); ++i) {
    const Link& link = cell.links[i];
    if (link.parent != 0) reach[i] = reach[link.parent] + link.X_PJ.translation().norm();
    if (link.motion != Motion::kSlides) continue;
    reach[i] +=
        std::abs(link.multiplier) * (cell.joints[link.joint].upper - cell.joints[link.joint].lower);
  }
  return std::ranges::max(reach);
}

void WarnOfMillimetres(const std::vector<Shape>& shapes, double reach, const Place& place,
                       std::string_view remedy, Inputs& inputs) {
  const TriangleMesh* last = nullptr;
  for (const Shape& shape : shapes) {
    const auto* mesh = std::get_if<Mesh>(&shape.geometry);
    if (mesh == nullptr || std::exchange(last, mesh->data.get()) == mesh->data.get()) continue;
    const double extent = BoundsOf(mesh->data->vertices).diagonal().norm();
    if (extent < std::max(kLeastSuspectExtent, kDwarfingRatio * reach)) continue;
    inputs.Warn(
        place,
        Declared("units", {mesh->source},
                 fmt::format("\"{}\" is {:.0f} m across, on a robot that reaches {:.2g} m, so "
                             "it looks like millimetres; if it is, give it {}",
                             mesh->source, extent, reach, remedy)));
  }
}

}  // namespace nearmiss
