#include "oracles/fit/hybrid.h"

#include <algorithm>
#include <map>

#include "model/geometry/mesh.h"
#include "oracles/api/envelope.h"
#include "oracles/fit/decompose.h"
#include "oracles/fit/enclose.h"
#include "oracles/fit/grow.h"
#include "oracles/fit/growing_hull.h"

namespace nearmiss::fit {
namespace {

// Metres: the spare room, and the prism that the proof puts around a cylinder.
constexpr double kPrimitiveRoom = kSpareRoom + 20e-6;

std::vector<Shape> FitPieces(std::span<const Shape> truth, const FitSettings& settings) {
  std::vector<Shape> model;
  for (Shape shape : truth) {
    if (const auto* mesh = std::get_if<Mesh>(&shape.geometry)) {
      for (const auto& points : Decompose(*mesh, settings)) {
        const Shape piece = Enclose(points, settings);
        model.push_back({piece.geometry, shape.X_BG * piece.X_BG});
      }
      continue;
    }
    const auto* cylinder = std::get_if<Cylinder>(&shape.geometry);
    if (cylinder != nullptr && cylinder->length >= 2 * kBoomSlenderness * cylinder->radius &&
        cylinder->radius < settings.tolerance.value_or(kInfinity) && settings.round_excess > 0) {
      shape.geometry = Capsule{cylinder->radius, cylinder->length};
    }
    model.push_back(Grown(shape, kPrimitiveRoom));
  }
  return model;
}

/// Points whose hull holds the shape.
std::vector<Eigen::Vector3d> PointsHolding(const Shape& shape) {
  constexpr double kCoarse = 0.02;  // Of the radius.
  const auto prism = [&](double radius, double length) {
    return Tessellate(Cylinder{(1 + kCoarse) * radius, length}, kCoarse * radius).vertices;
  };
  const auto around_capsule = [&](double radius, double length) {
    // The corners of a polygon around the cap's outline, each swept about the axis.
    std::vector<Eigen::Vector3d> points;
    for (const double angle : {0.19635, 0.58905, 0.98175, 1.37445}) {
      const double out = 1.02 * radius;
      for (const auto& p : prism(out * std::cos(angle), length + 2 * out * std::sin(angle))) {
        points.push_back(p);
      }
    }
    return points;
  };
  std::vector<Eigen::Vector3d> points =
      std::visit(Overloaded{[&](const Sphere& s) { return around_capsule(s.radius, 0); },
                            [&](const Capsule& c) { return around_capsule(c.radius, c.length); },
                            [&](const Cylinder& c) { return prism(c.radius, c.length); },
                            [](const Box& box) { return Tessellate(box).vertices; },
                            [](const Mesh& mesh) { return mesh.data->vertices; }},
                 shape.geometry);
  for (Eigen::Vector3d& p : points) p = shape.X_BG * p;
  return points;
}

}  // namespace

std::vector<Shape> FitHybrid(std::span<const Shape> truth, const SampledBody& body,
                             FitSettings settings) {
  std::vector<Shape> model = FitPieces(truth, settings);
  for (int round = 0; settings.tolerance && round < 3; ++round) {
    const std::vector<Standoff> excesses = body.Excesses(model);
    if (excesses.empty() || excesses.front().gap <= *settings.tolerance) break;
    settings.least_gain /= 5;
    if (round > 0) settings.round_excess = 0;
    model = FitPieces(truth, settings);
  }
  return model;
}

void MergeShapes(std::vector<Shape>& model, int most, const FitSettings& settings) {
  if (std::ssize(model) <= most) return;
  struct Group {
    std::vector<Eigen::Vector3d> points;
    std::optional<Shape> whole;  ///< While it is still one of the model's shapes.
    double volume = 0;
  };
  std::map<int, Group> groups;
  Eigen::AlignedBox3d extent;
  for (const Shape& shape : model) {
    const Group& group = groups[static_cast<int>(groups.size())] = {PointsHolding(shape), shape};
    for (const Eigen::Vector3d& p : group.points) extent.extend(p);
  }
  const auto volume = [&](const Group& a, const Group& b) {
    GrowingHull hull(extent.diagonal().norm());
    for (const Group* group : {&a, &b}) {
      for (const Eigen::Vector3d& p : group->points) hull.Add(p);
    }
    return hull.volume();
  };
  for (auto& entry : groups) entry.second.volume = volume(entry.second, {});
  std::map<std::pair<int, int>, double> joined;
  for (int next = static_cast<int>(groups.size()); std::ssize(groups) > most; ++next) {
    std::pair best(kInfinity, std::pair(0, 0));
    for (auto a = groups.begin(); a != groups.end(); ++a) {
      for (auto b = std::next(a); b != groups.end(); ++b) {
        const auto [entry, is_new] = joined.try_emplace({a->first, b->first});
        if (is_new) entry->second = volume(a->second, b->second);
        best = std::min(best, {entry->second - a->second.volume - b->second.volume, entry->first});
      }
    }
    Group both{{}, {}, joined.at(best.second)};
    for (const int id : {best.second.first, best.second.second}) {
      std::ranges::copy(groups.at(id).points, std::back_inserter(both.points));
      groups.erase(id);
    }
    groups[next] = std::move(both);
  }
  model.clear();
  for (const auto& [id, group] : groups) {
    model.push_back(group.whole ? *group.whole : Enclose(group.points, settings));
  }
}

}  // namespace nearmiss::fit
