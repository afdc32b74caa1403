#include "harness/prove/repair_objects.h"

#include <algorithm>

#include "base/supervision.h"
#include "model/io/campaign/object_table.h"
#include "oracles/fit/fit.h"
#include "oracles/fit/repair.h"

namespace nearmiss {
namespace {

/// Whether its table can be given another model. An object of a scene has no table.
bool CanRepair(const Body& body) {
  return body.kind != BodyKind::kLink && body.name.find('/') == std::string::npos;
}

/// The bodies before it have their bounds. A later one is left half, unless it will need none.
double RoomForObject(const Cell& cell, int body, const std::vector<double>& protrusions) {
  double least = kInfinity;
  for (const Pair& pair : cell.pairs) {
    if (pair.excluded || (pair.a != body && pair.b != body)) continue;
    const int index = pair.a + pair.b - body;
    const Body& other = cell.bodies[index];
    const double room = pair.margin - pair.clearance;
    const bool is_to_come = index > body && CanRepair(other) && other.model != other.truth;
    least = std::min(least, room - (is_to_come ? std::max(room / 2, 0.0) : protrusions[index]));
  }
  return least;
}

void TakeDefaultModel(const FitSettings& settings, Body& body) {
  body.model.clear();
  GiveOwnModel(body);
  Cell alone;
  alone.bodies = {body};
  // The other settings are for links.
  fit::FitModels(
      {settings.max_shapes, settings.max_faces, settings.least_gain, settings.round_excess}, alone);
  body.model = alone.bodies.front().model;
}

}  // namespace

std::vector<RepairedObject> RepairObjects(const FitSettings& settings, const Cell& read, Cell& cell,
                                          std::vector<double>& protrusions) {
  BeginStep("Repairing the obstacles and payloads");
  std::vector<RepairedObject> repaired;
  for (int index = 0; index < std::ssize(cell.bodies); ++index) {
    ThrowIfCancelled();
    Body& body = cell.bodies[index];
    if (!CanRepair(body) || read.bodies[index].fitted) continue;
    const double level = RoomForObject(cell, index, protrusions);
    if (level == kInfinity || (body.model == body.truth && level >= 0)) continue;
    const fit::ProtrusionGauge gauge(body.truth);
    protrusions[index] =
        body.model.empty() ? kInfinity : gauge.Measure(body.model, {.goal = level}).upper;
    if (protrusions[index] <= level) continue;

    RepairedObject& change = repaired.emplace_back(RepairedObject{body.name});
    if (body.model.empty() || std::ranges::any_of(body.model, IsMesh)) {
      TakeDefaultModel(settings, body);
      protrusions[index] = 0;
      change.has_default_model = body.fitted || level >= 0;
      change.is_fitted = body.fitted;
      if (change.has_default_model) continue;
    }
    const fit::Changes changes =
        fit::Repair(fit::SampledBody(body.truth), gauge, level, body.model);
    protrusions[index] = changes.protrusion;
    change = {body.name, false, changes.grown, changes.added, changes.greatest_growth};
  }
  return repaired;
}

}  // namespace nearmiss
