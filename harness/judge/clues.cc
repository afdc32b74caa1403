#include "harness/judge/clues.h"

#include <algorithm>
#include <numbers>

#include "oracles/exact/exact_cell.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

constexpr std::size_t kCluesInAUnit = 4;
// A stream of random numbers, far from those of the samplers.
constexpr std::uint64_t kClueStream = 0xC10E'0000;
// Code that fails on parallel axes does so within far less, and chance puts few axes this close.
constexpr double kParallelAngle = std::numbers::pi / 180;

const char* KindOf(const Shape& shape) {
  return std::array{"a sphere", "a capsule", "a cylinder", "a box", "a mesh"}.at(
      shape.geometry.index());
}

std::vector<Eigen::Vector3d> AxesOf(const Shape& shape, const Eigen::Isometry3d& X_WB) {
  const Eigen::Matrix3d R_WG = X_WB.linear() * shape.X_BG.linear();
  if (std::holds_alternative<Sphere>(shape.geometry)) return {};
  if (std::holds_alternative<Box>(shape.geometry) || std::holds_alternative<Mesh>(shape.geometry))
    return {R_WG.col(0), R_WG.col(1), R_WG.col(2)};
  return {R_WG.col(2)};
}

/// Whether a shape of body B lies inside one of body A. The distance from a shape is convex, so the
/// inner one's extreme points decide.
bool IsInside(const Shape& inner, const fit::ShapeDistance& outer, const Eigen::Isometry3d& X_AB) {
  if (const Mesh* mesh = std::get_if<Mesh>(&inner.geometry)) {
    const Eigen::Isometry3d X_AG = X_AB * inner.X_BG;
    return std::ranges::all_of(mesh->data->triangles, [&](const auto& triangle) {
      return std::ranges::all_of(triangle, [&](auto corner) {
        return outer.At(X_AG * mesh->data->vertices[corner]) <= 0;
      });
    });
  }
  if (outer.At(X_AB * inner.X_BG.translation()) > 0) return false;
  const exact::Solid solid({&inner, 1}, 1e-3);
  return std::ranges::all_of(solid.tree.elements, [&](const exact::Element& element) {
    return std::ranges::all_of(element.core, [&](const Eigen::Vector3d& p_B) {
      return outer.At(X_AB * p_B) + element.radius <= 0;
    });
  });
}

}  // namespace

ClueFinder::ClueFinder(const PreparedCell& prepared)
    : prepared_(prepared), model_oracle_(prepared.model, 0) {}

const fit::ModelDistance& ClueFinder::DistanceTo(int body) {
  return distances_.try_emplace(body, prepared_.model->cell.bodies[body].model).first->second;
}

Encounter ClueFinder::Describe(std::span<const double> q, const Miss& miss) {
  Encounter encounter{{q.begin(), q.end()}};
  if (miss.cause != Cause::kChecker) return encounter;
  const Cell& cell = prepared_.model->cell;
  const int pair = prepared_.model_pairs[miss.pair];
  const Body& a = cell.bodies[cell.pairs[pair].a];
  const Body& b = cell.bodies[cell.pairs[pair].b];
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, q, X_WL);
  const Eigen::Isometry3d& X_WA = X_WL[a.link];
  const Eigen::Isometry3d& X_WB = X_WL[b.link];
  model_oracle_.Forget();
  const PairTruth nearest = model_oracle_.Measure(q, pair);
  const fit::ModelDistance& to_a = DistanceTo(cell.pairs[pair].a);
  const fit::ModelDistance& to_b = DistanceTo(cell.pairs[pair].b);
  const int i = to_a.Nearest(X_WA.inverse() * nearest.p_WA).second;
  const int j = to_b.Nearest(X_WB.inverse() * nearest.p_WB).second;

  const auto [first, second] = std::minmax<std::string>({KindOf(a.model[i]), KindOf(b.model[j])});
  encounter.shapes = first + " and " + second;
  encounter.contained = IsInside(b.model[j], to_a.shapes()[i], X_WA.inverse() * X_WB) ||
                        IsInside(a.model[i], to_b.shapes()[j], X_WB.inverse() * X_WA);
  for (const Eigen::Vector3d& u_W : AxesOf(a.model[i], X_WA)) {
    for (const Eigen::Vector3d& v_W : AxesOf(b.model[j], X_WB))
      encounter.parallel = encounter.parallel || u_W.cross(v_W).norm() < kParallelAngle;
  }
  return encounter;
}

void ClueFinder::Add(const JudgedUnit& unit, Diagnosis& diagnosis) {
  std::vector<const Miss*> misses;
  for (const Miss& miss : unit.misses) {
    if (miss.cause != Cause::kChecker && miss.cause != Cause::kUnknown) continue;
    // The nominal miss stands for the worst case's.
    const auto is_same = [&](const Miss* other) {
      return other->sample == miss.sample && other->pair == miss.pair;
    };
    const auto of_sample = std::ranges::lower_bound(misses, miss.sample, {}, &Miss::sample);
    if (std::none_of(of_sample, misses.end(), is_same)) misses.push_back(&miss);
  }
  if (misses.empty()) return;
  RandomStream random(prepared_.campaign.seed, kClueStream + unit.sampler, unit.number);
  for (std::size_t taken = 0; taken < kCluesInAUnit && !misses.empty(); ++taken) {
    std::swap(misses[random.Below(misses.size())], misses.back());
    const Miss& miss = *misses.back();
    misses.pop_back();
    Clue clue{.lot = random.Below(std::size_t{1} << 52U),
              .pair = miss.pair,
              .missed = Describe(unit.configurations()[miss.sample], miss),
              .short_allowance = miss.short_allowance,
              .contradicted = !unit.lacks_distances && miss.checker_distance <= miss.margin};
    std::vector<std::size_t> caught;
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const auto is_the_pair = [&](const Hazard& hazard) { return hazard.pair == miss.pair; };
      if (unit.checker.IsFlagged(i, miss.envelope, miss.pair) &&
          std::ranges::any_of(unit.HazardsOf(i), is_the_pair))
        caught.push_back(i);
    }
    if (!caught.empty())
      clue.caught = Describe(unit.configurations()[caught[random.Below(caught.size())]], miss);
    diagnosis.clues.push_back(std::move(clue));
  }
}

}  // namespace nearmiss
