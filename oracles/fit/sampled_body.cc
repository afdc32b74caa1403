#include "oracles/fit/sampled_body.h"

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "base/named.h"
#include "base/stable_sort.h"
#include "model/geometry/mesh.h"
#include "oracles/fit/point_query.h"
#include "oracles/fit/shape_distance.h"

namespace nearmiss::fit {
namespace {

// Metres. Cylinders are sampled no finer; the proof then meets the real ones.
constexpr double kSampledCylinderTolerance = 50e-6;
constexpr double kVoxelCount = 150'000;
constexpr int kTipDirections = 60;
// Of 26 directions. A point in a deep pocket is out of any other body's reach too.
constexpr int kMostEscapesFromWithin = 4;

/// Calls `visit(point, normal)` about `count` times, evenly over the elements' surfaces. A
/// triangle's normal may face either way.
template <class Visit>
void SampleSurface(const std::vector<exact::Element>& elements, double count, Visit visit) {
  double area = 0;
  for (const exact::Element& element : elements) area += element.Area();
  FitRandom random(1);
  double due = 0.5;
  for (const exact::Element& element : elements) {
    const auto& [a, b, c] = element.core;
    due += count * (area > 0 ? element.Area() / area : 1 / static_cast<double>(elements.size()));
    while (due >= 1) {
      due -= 1;
      const double u = random.Next();
      const double v = random.Next();
      const Eigen::Vector3d normal = (b - a).cross(c - a).normalized();
      if (element.radius == 0) {
        const Eigen::Vector3d offset = u * (b - a) + v * (c - a);
        visit(Eigen::Vector3d(u + v <= 1 ? (a + offset).eval() : (b + c - a - offset).eval()),
              normal.isZero() ? random.Direction() : normal);
        continue;
      }
      const Eigen::Vector3d axis = (b - a).normalized();
      Eigen::Vector3d out = random.Direction();
      const bool on_cap = u * ((b - a).norm() + 2 * element.radius) < 2 * element.radius;
      if (!on_cap) out = (out - out.dot(axis) * axis).normalized();
      const double along = on_cap ? static_cast<double>(out.dot(axis) > 0) : v;
      visit(Eigen::Vector3d(a + along * (b - a) + element.radius * out), out);
    }
  }
}

}  // namespace

std::size_t FitRandom::Weighted(const std::vector<double>& weights) {
  double left = Next() * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t index = 0;
  while (index + 1 < weights.size() && (left -= weights[index]) >= 0) ++index;
  return index;
}

Eigen::Vector3d FitRandom::Direction() {
  const double z = 2 * Next() - 1;
  const double angle = 2 * std::numbers::pi * Next();
  const double across = std::sqrt(1 - z * z);
  return {across * std::cos(angle), across * std::sin(angle), z};
}

SampledBody::SampledBody(std::span<const Shape> truth) : solid_(truth, kSampledCylinderTolerance) {
  for (const exact::Element& element : solid_.tree.elements) {
    area_ += element.Area();
    for (const Eigen::Vector3d& p : element.core) {
      extent_.extend(Eigen::AlignedBox3d(p.array() - element.radius, p.array() + element.radius));
    }
  }
  bool is_open = false;
  for (std::size_t i = 0; i < solid_.shell_of.size(); ++i) {
    is_open = is_open || (solid_.shell_of[i] == kNone && solid_.tree.elements[i].radius == 0);
  }
  if (is_open && area_ > 0 && std::ranges::all_of(truth, IsSolid, &Shape::geometry)) FindWalledIn();
}

Eigen::Array3i SampledBody::VoxelOf(const Eigen::Vector3d& p) const {
  return ((p - extent_.min()).array() / voxel_).cast<int>().max(0).min(voxels_ - 1);
}

std::size_t SampledBody::IndexOf(const Eigen::Array3i& voxel) const {
  return (static_cast<std::size_t>(voxel.z()) * voxels_.y() + voxel.y()) * voxels_.x() + voxel.x();
}

void SampledBody::FindWalledIn() {
  const Eigen::Array3d sizes = extent_.sizes().cwiseMax(extent_.diagonal().norm() / 100);
  voxel_ = std::cbrt(sizes.prod() / kVoxelCount);
  voxels_ = (sizes / voxel_).ceil().cast<int>();
  std::vector<std::uint8_t> is_wall(voxels_.prod());
  SampleSurface(
      solid_.tree.elements, std::min(20 * area_ / (voxel_ * voxel_), 2e6),
      [&](const Eigen::Vector3d& p, const Eigen::Vector3d&) { is_wall[IndexOf(VoxelOf(p))] = 1; });
  escapes_.assign(is_wall.size(), 0);
  std::vector<std::uint8_t> is_lit(is_wall.size());
  for (int way = 0; way < 27; ++way) {
    const Eigen::Array3i step(way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1);
    if ((step == 0).all()) continue;
    const auto forwards = [&](int axis, int i) {
      return step[axis] < 0 ? voxels_[axis] - 1 - i : i;
    };
    for (int z = 0; z < voxels_.z(); ++z) {
      for (int y = 0; y < voxels_.y(); ++y) {
        for (int x = 0; x < voxels_.x(); ++x) {
          const Eigen::Array3i at(forwards(0, x), forwards(1, y), forwards(2, z));
          // Each ray steps along one axis at a time, or it would pass between diagonal walls.
          Eigen::Array3i from = at;
          bool lit = true;
          bool is_within = true;
          for (int axis = 0; axis < 3 && is_within && lit; ++axis) {
            if (step[axis] == 0) continue;
            from[axis] -= step[axis];
            is_within = from[axis] >= 0 && from[axis] < voxels_[axis];
            lit = !is_within || is_wall[IndexOf(from)] == 0;
          }
          lit = lit && (!is_within || is_lit[IndexOf(from)] != 0);
          is_lit[IndexOf(at)] = lit ? 1 : 0;
          escapes_[IndexOf(at)] += lit ? 1 : 0;
        }
      }
    }
  }
}

bool SampledBody::IsWalledIn(const Eigen::Vector3d& p) const {
  return !escapes_.empty() && extent_.contains(p) &&
         escapes_[IndexOf(VoxelOf(p))] <= kMostEscapesFromWithin;
}

std::vector<Eigen::Vector3d> SampledBody::PointsToCover(int count) const {
  // Each cell of a grid keeps its outermost point, which is a corner or on an edge if it has one.
  const double pitch = std::max({std::sqrt(area_ / count), 2 * radius() / count, 1e-9});
  std::vector<Eigen::Vector3d> points;
  std::unordered_map<std::uint64_t, std::size_t> slots;
  const Eigen::Vector3d middle = extent_.center();
  const auto offer = [&](const Eigen::Vector3d& p) {
    std::uint64_t cell = 0;
    for (const double offset : (p - extent_.min()).cwiseMax(0.0).eval()) {
      cell = cell << 21U | static_cast<std::uint64_t>(offset / pitch);
    }
    const auto [slot, is_new] = slots.try_emplace(cell, points.size());
    Eigen::Vector3d& best = is_new ? points.emplace_back(p) : points[slot->second];
    if ((p - middle).squaredNorm() > (best - middle).squaredNorm()) best = p;
  };
  for (const auto& [core, radius] : solid_.tree.elements) {
    for (int i = 0; i < 3 && radius == 0; ++i) {
      const Eigen::Vector3d edge = core[(i + 1) % 3] - core[i];
      const int steps = 1 + static_cast<int>(edge.norm() / pitch);
      for (int step = 0; step < steps; ++step) offer(core[i] + edge * step / steps);
    }
  }
  SampleSurface(solid_.tree.elements, 4.0 * count,
                [&](const Eigen::Vector3d& p, const Eigen::Vector3d&) { offer(p); });
  FitRandom random(2);
  for (int i = 0; i < std::min(count / 4, 15'000); ++i) {
    Eigen::Vector3d p = extent_.min();
    for (int axis = 0; axis < 3; ++axis) p[axis] += random.Next() * extent_.sizes()[axis];
    if (IsNear(solid_, p, 0)) points.push_back(p);
  }
  return points;
}

std::vector<Eigen::Vector3d> SampledBody::PointsOutside(std::span<const Shape> model, int cells,
                                                        double tolerance) const {
  struct Corner {
    Eigen::Vector3d p;
    double outside;
    int shape;
  };
  const ModelDistance distance(model);
  const double pitch = std::max({std::sqrt(area_ / cells), 2 * radius() / cells, 1e-9});
  std::map<std::array<int, 3>, Corner> furthest;
  const auto cell_of = [&](const Eigen::Vector3d& p) {
    const Eigen::Vector3i cell = ((p - extent_.min()) / pitch).cast<int>();
    return std::array{cell.x(), cell.y(), cell.z()};
  };
  const auto measure = [&](const Eigen::Vector3d& p) {
    const auto [outside, shape] = distance.Nearest(p);
    Corner corner{p, outside, shape};
    if (outside > 0) {
      Corner& kept = furthest.try_emplace(cell_of(p), corner).first->second;
      if (outside > kept.outside) kept = corner;
    }
    return corner;
  };
  std::vector<std::array<Corner, 3>> open;
  for (const auto& [core, rounding] : solid_.tree.elements) {
    if (rounding > 0) continue;
    // Most triangles lie within one shape.
    const Corner first = measure(core[0]);
    const ShapeDistance& own = distance.shapes()[first.shape];
    if (first.outside <= 0 && own.At(core[1]) <= 0 && own.At(core[2]) <= 0) continue;
    open.push_back({first, measure(core[1]), measure(core[2])});
    while (!open.empty()) {
      std::array<Corner, 3> t = open.back();
      open.pop_back();
      // A shape's distance is convex, so it is greatest at a corner.
      double most = kInfinity;
      for (const Corner& corner : t) {
        const ShapeDistance& shape = distance.shapes()[corner.shape];
        most = std::min(most, std::max({shape.At(t[0].p), shape.At(t[1].p), shape.At(t[2].p)}));
      }
      const auto known = furthest.find(cell_of(t[0].p));
      if (most <= tolerance + (known == furthest.end() ? 0 : 1.1 * known->second.outside)) continue;
      const auto side = [&](int i) { return (t[i].p - t[(i + 1) % 3].p).squaredNorm(); };
      const int longest = std::ranges::max({0, 1, 2}, {}, side);
      if (side(longest) < tolerance * tolerance) continue;
      std::ranges::rotate(t, t.begin() + longest);
      const Corner middle = measure((t[0].p + t[1].p) / 2);
      open.push_back({middle, t[2], t[0]});
      open.push_back({middle, t[1], t[2]});
    }
  }
  return Transformed(furthest, [](const auto& entry) { return entry.second.p; });
}

std::vector<Standoff> SampledBody::PointsAround(int count, double gap) const {
  std::vector<Standoff> points;
  SampleSurface(solid_.tree.elements, count,
                [&](const Eigen::Vector3d& on, const Eigen::Vector3d& normal) {
                  for (const double side : {gap, -gap}) {
                    const Eigen::Vector3d p = on + side * normal;
                    if (IsWalledIn(p) || IsNear(solid_, p, 0.8 * gap)) continue;
                    points.push_back({p, DistanceFrom(solid_, p)});
                  }
                });
  // Tips and corners have no area, and much space around them.
  FitRandom random(5);
  for (int tip = 0; tip < kTipDirections; ++tip) {
    const Eigen::Vector3d out = random.Direction();
    double highest = -kInfinity;
    Eigen::Vector3d furthest = Eigen::Vector3d::Zero();
    for (const exact::Element& element : solid_.tree.elements) {
      for (const Eigen::Vector3d& p : element.core) {
        if (p.dot(out) + element.radius <= highest) continue;
        highest = p.dot(out) + element.radius;
        furthest = p + (element.radius + gap) * out;
      }
    }
    points.push_back({furthest, gap});
  }
  return points;
}

std::vector<Standoff> SampledBody::Excesses(std::span<const Shape> model) const {
  const ModelDistance distance(model);
  const exact::Solid outline(model, 10 * kSampledCylinderTolerance);
  const double band = 1e-6 * radius() + 10 * kSampledCylinderTolerance;
  std::vector<Standoff> points;
  double furthest = 0;
  const auto offer = [&](const Eigen::Vector3d& p) {
    // Only points that come near the furthest so far are worth measuring.
    if (distance.At(p) < -band || IsWalledIn(p) || IsNear(solid_, p, 0.8 * furthest)) return;
    points.push_back({p, DistanceFrom(solid_, p)});
    furthest = std::max(furthest, points.back().gap);
  };
  for (const auto& [core, radius] : outline.tree.elements) {
    if (radius == 0) offer(core[0]);
  }
  SampleSurface(outline.tree.elements, 10'000 + 500.0 * static_cast<double>(model.size()),
                [&](const Eigen::Vector3d& p, const Eigen::Vector3d&) { offer(p); });
  StableSort(points, std::greater(), &Standoff::gap);
  return points;
}

}  // namespace nearmiss::fit
