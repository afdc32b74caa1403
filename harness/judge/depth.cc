
#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "base/supervision.h"
#include "harness/judge/witnesses.h"
#include "oracles/exact/containment.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/fit/point_query.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

// Metres: the oracle's nanometre for each of two distances, and the rounding of a point that is
// carried between frames.
constexpr double kDepthRounding = 1e-8;
// Metres. The search ends at this step; that costs tightness, and never truth.
constexpr double kFinestStep = 1e-6;
constexpr double kFirstStep = 4e-3;
constexpr std::size_t kMostSeeds = 64;
constexpr int kMostSteps = 400;
constexpr int kTriesAtAStep = 8;

/// How deep a point lies in a body. A ball of that radius about the point is part of the body. If
/// it is negative, the body is no further from the point than that.
class DepthField {
 public:
  explicit DepthField(const exact::Solid& solid) : solid_(solid), surface_(solid) {
    surface_.shells.clear();
    surface_.shells_extent_B.setEmpty();
    std::ranges::fill(surface_.shell_of, kNone);
    for (const exact::Element& element : solid.tree.elements) {
      if (element.radius > 0) rounds_.push_back(element);
      for (const Eigen::Vector3d& p : element.core) {
        extent_B_.extend(Eigen::Vector3d(p.array() + element.radius));
        extent_B_.extend(Eigen::Vector3d(p.array() - element.radius));
      }
    }
  }

  [[nodiscard]] double At(const Eigen::Vector3d& p_B) const {
    const Eigen::Isometry3d identity = Eigen::Isometry3d::Identity();
    const double gap = fit::DistanceFrom(surface_, p_B);
    double depth = gap > 0 && exact::Contains({solid_, identity}, p_B) ? gap : -gap;
    for (const exact::Element& round : rounds_) {
      const Eigen::Vector3d along = round.core[1] - round.core[0];
      const double share =
          along.isZero(0)
              ? 0
              : std::clamp((p_B - round.core[0]).dot(along) / along.squaredNorm(), 0.0, 1.0);
      depth = std::max(depth, round.radius - (p_B - round.core[0] - share * along).norm());
    }
    return depth;
  }

  /// Some corners of its elements that may lie in or near the other body O, in that one's frame.
  [[nodiscard]] std::vector<Eigen::Vector3d> CornersNear(const DepthField& other,
                                                         const Eigen::Isometry3d& X_OB) const {
    std::vector<Eigen::Vector3d> corners;
    for (const exact::Element& element : solid_.tree.elements) {
      for (const Eigen::Vector3d& p_B : element.core) {
        const Eigen::Vector3d p_O = X_OB * p_B;
        if (other.extent_B_.exteriorDistance(p_O) <= element.radius) corners.push_back(p_O);
      }
    }
    if (corners.size() <= kMostSeeds) return corners;
    std::vector<Eigen::Vector3d> spread;
    spread.reserve(kMostSeeds);
    for (std::size_t i = 0; i < kMostSeeds; ++i)
      spread.push_back(corners[i * corners.size() / kMostSeeds]);
    return spread;
  }

 private:
  const exact::Solid& solid_;
  exact::Solid surface_;
  std::vector<exact::Element> rounds_;
  Eigen::AlignedBox3d extent_B_;
};

/// The sum of one point's depths in A and B is a lower bound. This climbs to a good point.
double BoundDepth(const DepthField& a, const DepthField& b, const Eigen::Isometry3d& X_BA,
                  const Eigen::Vector3d& p_ACommon) {
  Eigen::Vector3d p_ABest = p_ACommon;
  double best = -kInfinity;
  const auto improves = [&](const Eigen::Vector3d& p_A) {
    const double sum = a.At(p_A) + b.At(X_BA * p_A);
    if (sum <= best) return false;
    best = sum;
    p_ABest = p_A;
    return true;
  };
  // The seeds lie on a surface, where a distance takes exact arithmetic, so they are moved off it.
  const Eigen::Vector3d off(1e-7, 2e-7, 3e-7);
  improves(p_ACommon + off);
  const Eigen::Isometry3d X_AB = X_BA.inverse();
  for (const Eigen::Vector3d& p_A : b.CornersNear(a, X_AB)) improves(p_A + off);
  for (const Eigen::Vector3d& p_B : a.CornersNear(b, X_BA)) improves(X_AB * p_B + off);

  RandomStream random(0, 0, 0);
  double step = std::max(best, kFirstStep);
  for (int steps = 0, tries = 0; steps < kMostSteps && step > kFinestStep; ++steps) {
    Eigen::Vector3d move;
    for (double& along : move) along = step * random.Between(-1, 1);
    if (improves(p_ABest + move) || improves(p_ABest - move)) {
      tries = 0;
    } else if (++tries == kTriesAtAStep) {
      tries = 0;
      step /= 2;
    }
  }
  return std::max(best - kDepthRounding, 0.0);
}

}  // namespace

void BoundDepths(const PreparedCell& prepared, const std::vector<Finding*>& findings) {
  const Cell& cell = prepared.campaign.cell;
  const auto solid_of = [&](int body) { return prepared.truth->solids[body].get(); };
  std::vector<Finding*> touching;
  std::map<const exact::Solid*, DepthField> fields;
  for (Finding* finding : findings) {
    if (finding->depth || finding->pair == kNone || finding->true_distance > 0 ||
        finding->poses.empty())
      continue;
    touching.push_back(finding);
    for (const int body : {cell.pairs[finding->pair].a, cell.pairs[finding->pair].b})
      fields.try_emplace(solid_of(body), *solid_of(body));
  }
  ParallelForEach(touching, [&](Finding* finding) {
    ThrowIfCancelled();
    const Pair& pair = cell.pairs[finding->pair];
    std::vector<Eigen::Isometry3d> X_WL;
    exact::PlaceLinks(cell, finding->q, X_WL);
    const Eigen::Isometry3d& X_WA = X_WL[cell.bodies[pair.a].link];
    const Eigen::Isometry3d& X_WB = X_WL[cell.bodies[pair.b].link];
    const auto& [x, y, z] = finding->points[0];
    finding->depth = BoundDepth(fields.at(solid_of(pair.a)), fields.at(solid_of(pair.b)),
                                X_WB.inverse() * X_WA, X_WA.inverse() * Eigen::Vector3d(x, y, z));
  });
}

}  // namespace nearmiss
