#include "oracles/fit/protrusion.h"

#include <algorithm>
#include <numeric>

#include "base/supervision.h"
#include "base/transformed.h"
#include "oracles/exact/cgal/convex_hull.h"
#include "oracles/exact/containment.h"
#include "oracles/fit/patch_bounds.h"
#include "oracles/fit/point_query.h"

// Branch and bound on f, the signed distance from the model's nearest shape. Over a solid, f peaks
// on the surface or at a local maximum within, so the inside is searched for those alone.

namespace nearmiss::fit {
namespace {

using TruthShape = ProtrusionGauge::TruthShape;

// Of the coordinates' size. docs/proof.md adds up what it covers.
constexpr double kRelativeSlack = 1e-9;
// Metres. A true cylinder is replaced with a prism around it that stands off by no more.
constexpr double kPrismStandoff = 10e-6;
constexpr int kMostCuts = 1000;
constexpr std::size_t kSeedsPerShape = 300;

/// Whether the model's shape is the very same as the truth's, or exactly its hull.
bool IsCopyOf(const Shape& model, const Shape& truth) {
  if (model == truth) return true;
  const auto* hull = std::get_if<Mesh>(&model.geometry);
  const auto* mesh = std::get_if<Mesh>(&truth.geometry);
  if (hull == nullptr || mesh == nullptr || hull->source != mesh->source ||
      model.X_BG.matrix() != truth.X_BG.matrix()) {
    return false;
  }
  const std::vector<Eigen::Vector3d>& own = hull->data->vertices;
  return std::ranges::all_of(
      exact::HullVertices(mesh->data->vertices),
      [&](const Eigen::Vector3d& p) { return std::ranges::find(own, p) != own.end(); });
}

Capsule AsCapsule(const Geometry& round) {
  const auto* sphere = std::get_if<Sphere>(&round);
  return sphere != nullptr ? Capsule{sphere->radius, 0} : std::get<Capsule>(round);
}

std::array<Eigen::Vector3d, 2> EndsOf(const Shape& round) {
  const Eigen::Vector3d half(0, 0, AsCapsule(round.geometry).length / 2);
  return {round.X_BG * half, round.X_BG * (-half).eval()};
}

class PeakSearch {
 public:
  PeakSearch(const std::vector<TruthShape>& truth_shapes, std::span<const Shape> model,
             const ProtrusionQuestion& question)
      : model_(model), question_(question), all_(model.size()) {
    std::iota(all_.begin(), all_.end(), 0);
    double extent = 0;
    for (const ShapeDistance& shape : model_.shapes()) extent = std::max(extent, shape.extent());
    for (const TruthShape& truth_shape : truth_shapes) {
      extent = std::max(extent, truth_shape.solid ? truth_shape.solid->tree.p_BCenter.norm() +
                                                        truth_shape.solid->tree.radius
                                                  : ShapeDistance(truth_shape.shape).extent());
    }
    slack_ = kRelativeSlack * extent;
    result_.lower = -kInfinity;
  }

  /// Tries a few of the true shape's points, so that the search starts from a good lower bound.
  void Seed(const TruthShape& truth_shape) {
    if (truth_shape.solid) {
      const std::vector<exact::Element>& elements = truth_shape.solid->tree.elements;
      for (std::size_t i = 0; i < elements.size(); i += 1 + elements.size() / kSeedsPerShape) {
        for (const Eigen::Vector3d& p : elements[i].core) Offer(p, model_.At(p));
      }
      return;
    }
    for (const Eigen::Vector3d& end : EndsOf(truth_shape.shape)) {
      const ShapeDistance& nearest = model_.shapes()[model_.Nearest(end).second];
      const Eigen::Vector3d p =
          end + AsCapsule(truth_shape.shape.geometry).radius * nearest.Tangent(end).normal;
      Offer(p, model_.At(p));
    }
  }

  /// A proven bound on f over the true shape.
  double Bound(const TruthShape& truth_shape) {
    truth_shape_ = &truth_shape;
    bound_ = -kInfinity;
    if (truth_shape.solid) {
      SearchSurface();
      SearchShells();
    } else {
      SearchRound();
    }
    return bound_ + slack_;
  }

  [[nodiscard]] const Protrusion& result() const { return result_; }

 private:
  enum class Region : std::uint8_t { kSurface, kShell, kRound };

  struct Open {
    Patch patch;
    PatchBounds bounds;
    bool operator<(const Open& other) const { return bounds.upper < other.bounds.upper; }
  };

  void Offer(const Eigen::Vector3d& p, double distance) {
    if (distance > result_.lower) std::tie(result_.lower, result_.p_B) = std::pair(distance, p);
  }

  /// How far above the lower bound a patch may reach, and be left alone. The surface gets half, so
  /// that what is cut away inside is known to be clear of it.
  [[nodiscard]] double Leeway() const {
    const double to_goal = question_.goal.value_or(kInfinity) - result_.lower - 2 * slack_;
    const double leeway = std::max(question_.tolerance, 100 * slack_);
    return (to_goal > 20 * slack_ ? std::min(to_goal / 2, leeway) : leeway) /
           (region_ == Region::kSurface ? 2 : 1);
  }
  [[nodiscard]] double Level() const { return result_.lower + Leeway(); }

  /// Whether one shape alone settles the hull of the points, grown by `radius`.
  bool SettleByOneShape(std::span<const Eigen::Vector3d> points, double radius = 0) {
    const double limit = Level() - radius;
    for (std::size_t tried = 0; tried < all_.size(); ++tried) {
      double highest = -kInfinity;
      const bool holds = std::ranges::all_of(points, [&](const Eigen::Vector3d& p) {
        highest = std::max(highest, model_.shapes()[likely_].AtMost(p, limit));
        return highest <= limit;
      });
      if (holds) {
        bound_ = std::max(bound_, highest + radius);
        return true;
      }
      likely_ = (likely_ + 1) % all_.size();
    }
    return false;
  }

  void SearchSurface() {
    region_ = Region::kSurface;
    for (const exact::Element& element : truth_shape_->solid->tree.elements) {
      if (!SettleByOneShape(element.core)) Examine(Patch(element.core), all_);
    }
    Drain();
    surface_bound_ = bound_;
  }

  void SearchShells() {
    region_ = Region::kShell;
    const exact::Solid& solid = *truth_shape_->solid;
    std::vector<std::vector<Eigen::Vector3d>> vertices(solid.shells.size());
    for (std::size_t i = 0; i < solid.shell_of.size(); ++i) {
      if (solid.shell_of[i] == kNone) continue;
      for (const Eigen::Vector3d& p : solid.tree.elements[i].core) {
        vertices[solid.shell_of[i]].push_back(p);
      }
    }
    for (std::size_t shell = 0; shell < vertices.size(); ++shell) {
      if (SettleByOneShape(vertices[shell])) continue;
      Examine(Patch(solid.shells[shell].extent_B, identity_), all_);
    }
    Drain();
  }

  void SearchRound() {
    region_ = Region::kRound;
    const auto [radius, length] = AsCapsule(truth_shape_->shape.geometry);
    if (SettleByOneShape(EndsOf(truth_shape_->shape), radius)) return;
    round_.emplace(truth_shape_->shape);
    const Eigen::Vector3d half(radius, radius, radius + length / 2);
    Examine(Patch(Eigen::AlignedBox3d(-half, half), truth_shape_->shape.X_BG), all_);
    Drain();
  }

  void Examine(Patch patch, const std::vector<int>& shapes) {
    ThrowIfCancelled();
    if (patch.corners().empty()) return;
    ++examined_;
    PatchBounds bounds(model_, patch, shapes, slack_);
    if (region_ == Region::kSurface) {
      Offer(bounds.highest_corner, bounds.at_highest_corner);
      Offer(bounds.center, bounds.rivals.front().at_center);
    } else if (region_ == Region::kRound) {
      if (patch.Span(round_->Tangent(bounds.center)).first > slack_) return;
      for (const Eigen::Vector3d& p : {bounds.highest_corner, bounds.center}) {
        const Eigen::Vector3d inside = p - std::max(round_->At(p), 0.0) * round_->Tangent(p).normal;
        Offer(inside, model_.At(inside));
      }
    } else if (bounds.upper > Level() && !MayHoldHollow(patch, bounds)) {
      return;
    }
    if (bounds.upper <= Level()) {
      bound_ = std::max(bound_, bounds.upper);
      return;
    }
    open_.push_back({std::move(patch), std::move(bounds)});
    std::push_heap(open_.begin(), open_.end());
  }

  /// Whether a local maximum of f may lie both in the patch and in the solid.
  bool MayHoldHollow(const Patch& patch, const PatchBounds& bounds) {
    if (RisesThroughout(model_, bounds, slack_)) return false;
    const double at_center = bounds.rivals.front().at_center;
    if (at_center <= result_.lower) return true;
    if (exact::Contains({*truth_shape_->solid, identity_}, bounds.center)) {
      Offer(bounds.center, at_center);
      return true;
    }
    // A patch that the surface does not meet is outside with its centre.
    return !ExceedsThroughout(model_, patch, bounds, surface_bound_ + 2 * slack_) &&
           IsNear(*truth_shape_->solid, bounds.center, bounds.radius + slack_);
  }

  /// Divides the highest patch, until none is above the level.
  void Drain() {
    while (!open_.empty()) {
      ThrowIfCancelled();
      std::pop_heap(open_.begin(), open_.end());
      const Open top = std::move(open_.back());
      open_.pop_back();
      const bool is_settled = top.bounds.upper <= Level();
      if (is_settled || examined_ > question_.patches || top.patch.cuts() > kMostCuts) {
        result_.tight = result_.tight && is_settled;
        bound_ = std::max(bound_, top.bounds.upper);
        open_.clear();
      } else {
        Divide(top.patch, top.bounds);
      }
    }
  }

  void Divide(const Patch& patch, const PatchBounds& bounds) {
    const std::vector<int> shapes = Transformed(bounds.rivals, &PatchBounds::Rival::shape);
    if (region_ == Region::kRound && patch.corners().size() < 16) {
      const Eigen::Vector3d outermost =
          std::ranges::max(patch.corners(), {}, [&](const Patch::Corner& corner) {
            return round_->At(corner.p);
          }).p;
      if (round_->At(outermost) > std::max(bounds.upper - Level(), Leeway()) / 2) {
        HalfSpace skin = round_->Tangent(outermost);
        skin.offset += slack_;
        Examine(patch.Split(skin)[0], shapes);
        return;
      }
    }
    // Among many shapes, halving separates them sooner than their faces would.
    const bool is_crowded = shapes.size() > 4 && patch.cuts() < 30;
    const std::optional<HalfSpace> cut =
        is_crowded ? std::nullopt
                   : FaceCut(model_, patch, bounds, Level() - Leeway() / 4, Leeway() / 8);
    for (Patch& truth_shape : patch.Split(cut ? *cut : patch.Bisector()))
      Examine(std::move(truth_shape), shapes);
  }

  const Eigen::Isometry3d identity_ = Eigen::Isometry3d::Identity();
  ModelDistance model_;
  ProtrusionQuestion question_;
  std::vector<int> all_;
  double slack_ = 0;
  Protrusion result_;
  std::int64_t examined_ = 0;
  std::size_t likely_ = 0;  ///< The shape that settled the last triangle.

  // Of the current true shape.
  const TruthShape* truth_shape_ = nullptr;
  Region region_ = Region::kSurface;
  std::optional<ShapeDistance> round_;
  std::vector<Open> open_;
  double bound_ = 0;
  double surface_bound_ = 0;
};

}  // namespace

ProtrusionGauge::ProtrusionGauge(std::span<const Shape> truth,
                                 const std::shared_ptr<const exact::Solid>& whole) {
  if (whole && truth.size() == 1 && std::holds_alternative<Mesh>(truth.front().geometry)) {
    truth_shapes_.push_back({truth.front(), whole});
    return;
  }
  truth_shapes_.reserve(truth.size());
  for (const Shape& shape : truth) {
    Shape around = shape;
    if (auto* cylinder = std::get_if<Cylinder>(&around.geometry))
      cylinder->radius += kPrismStandoff;
    const bool is_round = std::holds_alternative<Sphere>(shape.geometry) ||
                          std::holds_alternative<Capsule>(shape.geometry);
    truth_shapes_.push_back(
        {shape, is_round ? nullptr
                         : std::make_shared<exact::Solid>(std::span(&around, 1), kPrismStandoff)});
  }
}

Protrusion ProtrusionGauge::Measure(std::span<const Shape> model,
                                    const ProtrusionQuestion& question) const {
  std::vector<const TruthShape*> copied;
  std::vector<const TruthShape*> others;
  for (const TruthShape& truth_shape : truth_shapes_) {
    const auto is_copy = [&](const Shape& shape) { return IsCopyOf(shape, truth_shape.shape); };
    (std::ranges::any_of(model, is_copy) ? copied : others).push_back(&truth_shape);
  }
  PeakSearch search(truth_shapes_, model, question);
  double upper = -kInfinity;
  for (const TruthShape* truth_shape : others) search.Seed(*truth_shape);
  for (const TruthShape* truth_shape : others) upper = std::max(upper, search.Bound(*truth_shape));
  // No point lies outside its own copy, and that takes no rounding to show.
  for (const TruthShape* truth_shape : copied) search.Seed(*truth_shape);
  for (const TruthShape* truth_shape : copied) {
    const bool is_settled = search.result().lower > -question.tolerance;
    upper = std::max(upper, is_settled ? 0 : std::min(search.Bound(*truth_shape), 0.0));
  }
  Protrusion result = search.result();
  result.upper = upper;
  result.lower = std::min(result.lower, upper);
  return result;
}

}  // namespace nearmiss::fit
