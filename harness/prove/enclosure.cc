#include "harness/prove/enclosure.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <utility>

#include "model/settings/proof_settings.h"
#include "oracles/fit/protrusion.h"

namespace nearmiss {
namespace {

constexpr int kMostRefinements = 3;

/// The bodies that have one truth and one model.
struct Twins {
  const Body* first;
  std::vector<Shape> solids;
  std::optional<fit::ProtrusionGauge> gauge = {};
  std::optional<fit::Protrusion> protrusion = {};
  std::optional<double> goal = {};
};

/// A model that we fitted is never the one in a user's checker.
bool HasShapesOfItsOwn(const PreparedCell& prepared, const Body& body) {
  return !prepared.checker->abilities().uses_model ||
         (body.fitted && prepared.campaign.checker.IsUsersOwn());
}

std::vector<Shape> SolidsOf(const PreparedCell& prepared, const Body& body) {
  if (HasShapesOfItsOwn(prepared, body)) return {};
  std::vector<Shape> solids = body.model;
  if (prepared.campaign.checker.kind != CheckerKind::kRuntime) {
    std::erase_if(solids, [](const Shape& s) { return std::holds_alternative<Mesh>(s.geometry); });
  }
  return solids;
}

std::string NoteOn(const PreparedCell& prepared, const Twins& twins) {
  if (HasShapesOfItsOwn(prepared, *twins.first)) return "the checker has shapes of its own";
  if (twins.first->model.empty()) return "it has no model";
  if (twins.solids.size() < twins.first->model.size()) {
    return prepared.campaign.checker.kind == CheckerKind::kFcl
               ? "its meshes do not count: to FCL they are only surfaces"
               : "its meshes do not count: the checker may take them for surfaces";
  }
  return twins.protrusion->tight ? "" : "a loose bound; raise proof.patches";
}

/// Asks for finer bounds if these leave it open whether their sum fits the room.
void SetGoals(Twins& a, Twins& b, double room) {
  if (a.solids.empty() || b.solids.empty()) return;
  const auto lower_goal = [](Twins& twins, double goal) {
    twins.goal = std::min(twins.goal.value_or(goal), goal);
  };
  if (!a.protrusion) {
    // At most 0, so that a model which encloses its truth is seen to.
    for (Twins* twins : {&a, &b}) lower_goal(*twins, std::min(room / 2, 0.0));
    return;
  }
  const double spare = room - a.protrusion->lower - b.protrusion->lower;
  if (a.protrusion->upper + b.protrusion->upper <= room || spare <= 0) return;
  for (Twins* twins : {&a, &b}) {
    const double goal = twins->protrusion->lower + spare / 2;
    if (twins->protrusion->tight && twins->protrusion->upper > goal) lower_goal(*twins, goal);
  }
}

void Refine(Twins& twins, std::int64_t patches) {
  if (twins.solids.empty() || (twins.protrusion && !twins.goal)) return;
  if (!twins.gauge) twins.gauge.emplace(twins.first->truth);
  fit::Protrusion found = twins.gauge->Measure(
      twins.solids, {.goal = std::exchange(twins.goal, {}), .patches = patches});
  if (const std::optional<fit::Protrusion>& earlier = twins.protrusion) {
    found.upper = std::min(found.upper, earlier->upper);
    if (earlier->lower > found.lower)
      std::tie(found.lower, found.p_B) = std::pair(earlier->lower, earlier->p_B);
  }
  twins.protrusion = found;
}

}  // namespace

std::vector<BodyProof> BoundProtrusions(const PreparedCell& prepared,
                                        std::span<const PerEnvelope<double>> rooms) {
  const Cell& cell = prepared.campaign.cell;
  std::vector<Twins> groups;
  std::vector<std::size_t> group_of;
  for (const Body& body : cell.bodies) {
    const auto same = std::ranges::find_if(groups, [&](const Twins& twins) {
      return twins.first->truth == body.truth && twins.first->model == body.model &&
             twins.first->fitted == body.fitted;
    });
    group_of.push_back(same - groups.begin());
    if (same == groups.end()) groups.push_back({&body, SolidsOf(prepared, body)});
  }
  const std::int64_t patches = ProofSettingsOf(prepared.campaign).patches;
  for (int round = 0; round <= kMostRefinements; ++round) {
    for (std::size_t i = 0; i < cell.pairs.size(); ++i) {
      const Pair& pair = cell.pairs[i];
      if (pair.excluded) continue;
      for (const double room : rooms[i]) {
        SetGoals(groups[group_of[pair.a]], groups[group_of[pair.b]], room);
      }
    }
    tbb::parallel_for_each(groups, [&](Twins& twins) { Refine(twins, patches); });
  }

  std::vector<BodyProof> bodies(cell.bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Twins& twins = groups[group_of[i]];
    if (const std::optional<fit::Protrusion>& found = twins.protrusion) {
      bodies[i] = {
          found->upper, found->lower, {found->p_B.x(), found->p_B.y(), found->p_B.z()}, ""};
    }
    bodies[i].note = NoteOn(prepared, twins);
  }
  return bodies;
}

}  // namespace nearmiss
