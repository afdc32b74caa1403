#include "harness/prove/enclosure.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/fit/protrusion.h"
#include "oracles/fit/shape_distance.h"

namespace nearmiss {
namespace {

constexpr int kMostRefinements = 3;

/// The bodies that have one truth and one model.
struct LikeBodies {
  const Body* first;
  std::vector<Shape> solids;
  std::optional<fit::ProtrusionGauge> gauge = {};
  std::optional<fit::Protrusion> protrusion = {};
  std::optional<double> goal = {};
};

/// The first of the bodies that have this one's truth and model.
std::size_t FirstAlike(const std::vector<Body>& bodies, const Body& body) {
  const auto is_alike = [&](const Body& other) {
    return other.fitted == body.fitted && other.truth == body.truth && other.model == body.model;
  };
  return std::ranges::find_if(bodies, is_alike) - bodies.begin();
}

std::string NoteOn(const PreparedCell& prepared, const LikeBodies& alike) {
  if (prepared.HasShapesOfItsOwn(*alike.first)) return "the checker has shapes of its own";
  if (alike.first->model.empty()) return "it has no model";
  if (alike.solids.size() < alike.first->model.size()) {
    const CheckerSettings& checker = prepared.campaign.checker;
    return checker.kind->meshes == MeshUse::kSurface
               ? "its meshes do not count: to " + checker.kind->describe(checker) +
                     " they are only surfaces"
               : "its meshes do not count: the checker may take them for surfaces";
  }
  return alike.protrusion->tight ? "" : "a loose bound; raise proof.patches";
}

/// Asks for finer bounds if these leave it open whether their sum fits the room.
void SetGoals(LikeBodies& a, LikeBodies& b, double room) {
  if (a.solids.empty() || b.solids.empty()) return;
  const auto lower_goal = [](LikeBodies& alike, double goal) {
    alike.goal = std::min(alike.goal.value_or(goal), goal);
  };
  if (!a.protrusion) {
    // At most 0, so that a model which encloses its truth is seen to.
    for (LikeBodies* alike : {&a, &b}) lower_goal(*alike, std::min(room / 2, 0.0));
    return;
  }
  const double spare = room - a.protrusion->lower - b.protrusion->lower;
  if (a.protrusion->upper + b.protrusion->upper <= room || spare <= 0) return;
  for (LikeBodies* alike : {&a, &b}) {
    const double goal = alike->protrusion->lower + spare / 2;
    if (alike->protrusion->tight && alike->protrusion->upper > goal) lower_goal(*alike, goal);
  }
}

void Refine(LikeBodies& alike, std::int64_t patches) {
  if (alike.solids.empty() || (alike.protrusion && !alike.goal)) return;
  if (!alike.gauge) alike.gauge.emplace(alike.first->truth);
  fit::Protrusion found = alike.gauge->Measure(
      alike.solids, {.goal = std::exchange(alike.goal, {}), .patches = patches});
  if (const std::optional<fit::Protrusion>& earlier = alike.protrusion) {
    found.upper = std::min(found.upper, earlier->upper);
    if (earlier->lower > found.lower)
      std::tie(found.lower, found.p_B) = std::pair(earlier->lower, earlier->p_B);
  }
  alike.protrusion = found;
}

/// No pair's margin counts for more than this.
double GreatestSureMargin(const PreparedCell& prepared) {
  const CheckerAbilities abilities = prepared.checker->abilities();
  if (abilities.flags_pairs) return kInfinity;
  // A bare distance meets the checker's margin; one that names the nearest pair, that pair's.
  const Cell& cell = prepared.campaign.cell;
  const double own = prepared.campaign.checker.margin;
  const std::vector<double> q = ZeroPose(cell);
  CheckerAnswers answers;
  answers.Reset(1, cell.pairs.size());
  if (abilities.is_live) prepared.checker->Clone()->Check({q, q.size()}, kInfinity, answers);
  const Reading& answer = answers.at(0, kNominal);
  if (abilities.is_live && answer.pair == kNone && !std::isnan(answer.distance)) return own;
  return std::min(own, std::ranges::min(cell.pairs, {}, &Pair::margin).margin);
}

}  // namespace

std::vector<Shape> SolidsOf(const PreparedCell& prepared, const Body& body) {
  if (prepared.HasShapesOfItsOwn(body)) return {};
  std::vector<Shape> solids = body.model;
  if (prepared.campaign.checker.kind->meshes != MeshUse::kSolidHull) {
    std::erase_if(solids, IsMesh);
  }
  return solids;
}

std::vector<BodyProof> BoundProtrusions(const PreparedCell& prepared,
                                        std::span<const PerEnvelope<double>> rooms) {
  const Cell& cell = prepared.checked_cell();
  std::vector<LikeBodies> groups;
  std::vector<std::size_t> group_of;
  for (const Body& body : cell.bodies) {
    const std::size_t first = FirstAlike(cell.bodies, body);
    const bool is_new = first >= group_of.size();
    group_of.push_back(is_new ? groups.size() : group_of[first]);
    if (is_new) groups.push_back({&body, SolidsOf(prepared, body)});
  }
  const std::int64_t patches = prepared.campaign.proof.patches;
  for (int round = 0; round <= kMostRefinements; ++round) {
    for (std::size_t i = 0; i < cell.pairs.size(); ++i) {
      const Pair& pair = cell.pairs[i];
      if (pair.excluded) continue;
      for (const double room : rooms[i]) {
        SetGoals(groups[group_of[pair.a]], groups[group_of[pair.b]], room);
      }
    }
    ParallelForEach(groups, [&](LikeBodies& alike) { Refine(alike, patches); });
  }

  std::vector<BodyProof> bodies(cell.bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const LikeBodies& alike = groups[group_of[i]];
    if (const std::optional<fit::Protrusion>& found = alike.protrusion) {
      bodies[i] = {
          found->upper, found->lower, {found->p_B.x(), found->p_B.y(), found->p_B.z()}, ""};
    }
    bodies[i].note = NoteOn(prepared, alike);
  }
  return bodies;
}

void AddProtrusions(const PreparedCell& prepared, std::vector<BodyRecord>& records) {
  constexpr fit::ProtrusionQuestion kCoarse{.tolerance = 2e-4, .patches = 20'000};
  BeginStep("Bounding how far the truth stands out of the model");
  const std::vector<Body>& bodies = prepared.campaign.cell.bodies;
  ParallelFor(bodies.size(), [&](std::size_t index) {
    const Body& body = bodies[index];
    if (body.fitted || body.model.empty() || prepared.HasShapesOfItsOwn(body) ||
        FirstAlike(bodies, body) != index)
      return;
    const fit::Protrusion found =
        body.model == body.truth ? fit::Protrusion()
                                 : fit::ProtrusionGauge(body.truth, prepared.truth->solids[index])
                                       .Measure(body.model, kCoarse);
    records[index].least_protrusion = found.lower;
    if (found.lower >= kLeastProtrusion) {
      records[index].p_BFarthest = {found.p_B.x(), found.p_B.y(), found.p_B.z()};
      records[index].nearest_shape = fit::ModelDistance(body.model).Nearest(found.p_B).second;
    }
    if (SolidsOf(prepared, body).size() == body.model.size())
      records[index].most_protrusion = found.upper;
  });
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    const BodyRecord& first = records[FirstAlike(bodies, bodies[index])];
    records[index].least_protrusion = first.least_protrusion;
    records[index].most_protrusion = first.most_protrusion;
    records[index].p_BFarthest = first.p_BFarthest;
    records[index].nearest_shape = first.nearest_shape;
  }
  // That bound says nothing of a body's second model.
  for (const auto& entry : prepared.campaign.notes.self_models)
    records[entry.first].most_protrusion.reset();
}

MarginNeeds::MarginNeeds(const PreparedCell& prepared, const fit::Separator& separator)
    : margins(prepared.campaign.cell.pairs.size()), needs(margins.size()), rooms(margins.size()) {
  const Cell& cell = prepared.campaign.cell;
  const CheckerSettings& checker = prepared.campaign.checker;
  // The runtime checker takes its own rounding off every distance that it gives.
  if (!checker.kind->subtracts_rounding)
    checker_rounding = prepared.campaign.proof.checker_rounding;
  const bool is_covered = (checker.envelope && !checker.IsUsersOwn()) || !HasDeflection(cell);
  const double most = GreatestSureMargin(prepared);
  ParallelFor(cell.pairs.size(), [&](int index) {
    const Pair& pair = cell.pairs[index];
    const double need = pair.clearance + checker_rounding - checker.skin;
    margins[index] = std::min(pair.margin, most);
    needs[index] = {need, need + (is_covered ? 0 : separator.GreatestDeflection(index))};
    rooms[index] = {margins[index] - needs[index][kNominal],
                    margins[index] - needs[index][kWorstCase]};
  });
}

}  // namespace nearmiss
