#include "samplers/landmarks.h"

#include <algorithm>
#include <numbers>
#include <unordered_map>

#include "base/stable_sort.h"
#include "model/geometry/mesh.h"
#include "model/geometry/out_of_reach.h"

namespace nearmiss {
namespace {

constexpr int kSurfacePoints = 512;
constexpr int kDirections = 96;
constexpr std::size_t kMostVertices = 4000;
constexpr std::size_t kMostPeaks = 24;
// Of a cylinder's radius, which gives it some 32 sides. The points only steer.
constexpr double kFacetShare = 0.005;
// Metres. A model's cylinders are tessellated too, so less than this may not be a protrusion.
constexpr double kLeastHeight = 1e-5;

/// The i-th of kDirections, spread evenly along a Fibonacci spiral.
Eigen::Vector3d SpreadDirection(int i) {
  const double z = 1 - (2 * i + 1.0) / kDirections;
  const double angle = i * std::numbers::pi * (3 - std::sqrt(5.0));
  return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
}

/// A body's truth in its frame, as triangles and capsules. A sphere is a capsule of no length.
class BodySurface {
 public:
  explicit BodySurface(const Body& body) {
    for (const Shape& shape : body.truth) {
      const auto* cylinder = std::get_if<Cylinder>(&shape.geometry);
      if (const auto* sphere = std::get_if<Sphere>(&shape.geometry)) {
        AddCapsule({sphere->radius, 0}, shape.X_BG);
      } else if (const auto* capsule = std::get_if<Capsule>(&shape.geometry)) {
        AddCapsule(*capsule, shape.X_BG);
      } else {
        AddMesh(
            *Triangles(shape.geometry, cylinder != nullptr ? kFacetShare * cylinder->radius : 0),
            shape.X_BG);
      }
    }
  }

  [[nodiscard]] double area() const { return area_; }

  /// `share` of the way through the area.
  [[nodiscard]] SurfacePoint At(double share, RandomStream& random) const {
    const Patch& patch =
        *std::ranges::lower_bound(patches_, share * area_, {}, &Patch::area_so_far);
    const Eigen::Vector3d& start = points_[patch.corners[0]];
    const Eigen::Vector3d u = points_[patch.corners[1]] - start;
    const Eigen::Vector3d v = points_[patch.corners[2]] - start;
    const double s = random.Next();
    const double t = random.Next();
    if (patch.radius == 0) {
      const Eigen::Vector3d n = u.cross(v);
      return {start + std::sqrt(s) * ((1 - t) * u + t * v),
              n.isZero(0) ? random.Direction() : n.stableNormalized()};
    }
    Eigen::Vector3d n = random.Direction();
    double along = n.dot(u) > 0 ? 1 : 0;
    if (s * (u.norm() + 2 * patch.radius) < u.norm()) {
      n = u.cross(n).normalized();
      along = t;
    }
    return {start + along * u + patch.radius * n, n};
  }

  /// Where vertices are dense, the outermost in each cell of a grid stands for the rest.
  [[nodiscard]] std::vector<Eigen::Vector3d> Vertices(const Eigen::AlignedBox3d& extent) const {
    std::vector<Eigen::Vector3d> kept = points_;
    const auto height = [&](const Eigen::Vector3d& p) { return (p - extent.center()).norm(); };
    for (double side = extent.diagonal().norm() / 512; kept.size() > kMostVertices; side *= 1.4) {
      std::unordered_map<std::int64_t, std::size_t> slots;
      std::vector<Eigen::Vector3d> fewer;
      for (const Eigen::Vector3d& p : kept) {
        const Eigen::Vector3d cell = (p - extent.min()) / std::max(side, kLeastHeight);
        const auto key =
            cell.cast<std::int64_t>().dot(Eigen::Matrix<std::int64_t, 3, 1>(1, 1 << 10, 1 << 20));
        const auto [slot, is_new] = slots.emplace(key, fewer.size());
        if (is_new) fewer.push_back(p);
        if (height(p) > height(fewer[slot->second])) fewer[slot->second] = p;
      }
      kept = std::move(fewer);
    }
    return kept;
  }

 private:
  struct Patch {
    Triangle corners;
    double radius;
    double area_so_far;
  };

  void AddCapsule(const Capsule& capsule, const Eigen::Isometry3d& X_BG) {
    const int first = static_cast<int>(points_.size());
    const Eigen::Vector3d end_G(0, 0, capsule.length / 2);
    points_.insert(points_.end(), {X_BG * -end_G, X_BG * end_G});
    for (int i = 0; i < kDirections; ++i) {
      const Eigen::Vector3d n_G = SpreadDirection(i);
      points_.push_back(X_BG * (capsule.radius * n_G + (n_G.z() > 0 ? 1 : -1) * end_G));
    }
    area_ += 2 * std::numbers::pi * capsule.radius * (2 * capsule.radius + capsule.length);
    patches_.push_back({{first, first + 1, first + 1}, capsule.radius, area_});
  }

  void AddMesh(const TriangleMesh& mesh, const Eigen::Isometry3d& X_BG) {
    const int first = static_cast<int>(points_.size());
    for (const Eigen::Vector3d& p_G : mesh.vertices) points_.push_back(X_BG * p_G);
    const std::vector<Eigen::Vector3d>& p = mesh.vertices;
    double volume = 0;  // Negative if the triangles are wound inwards.
    for (const auto& [a, b, c] : mesh.triangles) {
      volume += (p[a] - p[0]).dot((p[b] - p[0]).cross(p[c] - p[0]));
    }
    for (auto [a, b, c] : mesh.triangles) {
      if (volume < 0) std::swap(b, c);
      area_ += (p[b] - p[a]).cross(p[c] - p[a]).norm() / 2;
      patches_.push_back({{first + a, first + b, first + c}, 0, area_});
    }
  }

  std::vector<Eigen::Vector3d> points_;
  std::vector<Patch> patches_;
  double area_ = 0;
};

/// The highest points, none within `apart` of a higher one. Each `n_B` is as long as it is high.
std::vector<SurfacePoint> Peaks(std::vector<SurfacePoint> raised, double apart) {
  StableSort(raised, {},
             [](const SurfacePoint& surface_point) { return -surface_point.n_B.squaredNorm(); });
  std::vector<SurfacePoint> peaks;
  for (const SurfacePoint& surface_point : raised) {
    if (peaks.size() == kMostPeaks || !(surface_point.n_B.norm() > kLeastHeight)) break;
    const auto hides = [&](const SurfacePoint& peak) {
      return (peak.p_B - surface_point.p_B).norm() < apart;
    };
    if (std::ranges::none_of(peaks, hides))
      peaks.push_back({surface_point.p_B, surface_point.n_B.normalized()});
  }
  return peaks;
}

std::vector<SurfacePoint> FindExtremes(const std::vector<Eigen::Vector3d>& vertices) {
  std::vector<SurfacePoint> extremes;
  for (int i = 0; i < kDirections; ++i) {
    const Eigen::Vector3d n = SpreadDirection(i);
    const Eigen::Vector3d& p =
        *std::ranges::max_element(vertices, {}, [&](const Eigen::Vector3d& v) { return n.dot(v); });
    const auto known = std::ranges::find(extremes, p, &SurfacePoint::p_B);
    if (known == extremes.end()) {
      extremes.push_back({p, n});
    } else {
      known->n_B += n;
    }
  }
  for (SurfacePoint& surface_point : extremes) surface_point.n_B.normalize();
  return extremes;
}

/// A point's height is a mean over the tangent planes around it, so that a flat face or a plain
/// corner has none, and a pin or a bolt head has its own.
std::vector<SurfacePoint> FindBumps(const std::vector<Eigen::Vector3d>& vertices,
                                    const Landmarks& marks) {
  const double width_sq = 4 * marks.spacing * marks.spacing + kLeastHeight * kLeastHeight;
  std::vector<SurfacePoint> raised;
  for (const Eigen::Vector3d& p : vertices) {
    double total = 0;
    double height = 0;
    Eigen::Vector3d up = Eigen::Vector3d::Zero();
    for (const SurfacePoint& surface_point : marks.surface) {
      const Eigen::Vector3d offset = p - surface_point.p_B;
      const double closeness = width_sq / (offset.squaredNorm() + width_sq);
      const double weight = closeness * closeness * closeness * closeness;
      total += weight;
      height += weight * surface_point.n_B.dot(offset);
      up += weight * surface_point.n_B;
    }
    if (height > 0) raised.push_back({p, height / total * up.normalized()});
  }
  return Peaks(std::move(raised), marks.spacing);
}

Landmarks FindLandmarks(const Body& body) {
  const BodySurface body_surface(body);
  const Eigen::AlignedBox3d extent = TrueExtent(body);
  Landmarks marks;
  marks.center_B = extent.center();
  Eigen::Vector3d sides = extent.sizes();
  marks.long_axis_B =
      Eigen::Vector3d::Unit(std::max_element(sides.begin(), sides.end()) - sides.begin());
  std::sort(sides.begin(), sides.end());
  marks.size = std::max(sides[1] / 2, 100 * kLeastHeight);
  marks.spacing = std::sqrt(body_surface.area() / kSurfacePoints);
  RandomStream random(0, 0, 0);
  for (int i = 0; i < kSurfacePoints; ++i) {
    marks.surface.push_back(body_surface.At((i + 0.5) / kSurfacePoints, random));
  }
  const std::vector<Eigen::Vector3d> vertices = body_surface.Vertices(extent);
  marks.extremes = FindExtremes(vertices);
  marks.bumps = FindBumps(vertices, marks);
  return marks;
}

}  // namespace

const SurfacePoint& PickEarly(const std::vector<SurfacePoint>& surface_points,
                              RandomStream& random) {
  return surface_points[random.Below(1 + random.Below(surface_points.size()))];
}

SurfacePoint Landmarks::Pick(RandomStream& random) const {
  const std::size_t kind = random.Below(4);
  if (kind == 0 && !bumps.empty()) return PickEarly(bumps, random);
  if (kind == 1) return extremes[random.Below(extremes.size())];
  SurfacePoint surface_point = surface[random.Below(surface.size())];
  surface_point.p_B += spacing / 2 * surface_point.n_B.cross(random.Direction());
  return surface_point;
}

const Landmarks& LandmarkCache::Of(int body) const {
  Entry& entry = entries_[body];
  std::call_once(entry.landmarks_found,
                 [&] { entry.landmarks = FindLandmarks(cell_.bodies[body]); });
  return entry.landmarks;
}

const std::vector<SurfacePoint>& LandmarkCache::Protrusions(int body, Probe& probe) const {
  const Landmarks& marks = Of(body);
  Entry& entry = entries_[body];
  std::call_once(entry.protrusions_found, [&] {
    const Body& described = cell_.bodies[body];
    if (described.model.empty() || described.model == described.truth) return;
    std::vector<Eigen::Vector3d> points = BodySurface(described).Vertices(TrueExtent(described));
    for (const SurfacePoint& surface_point : marks.surface) points.push_back(surface_point.p_B);
    std::vector<SurfacePoint> outside;
    outside.reserve(points.size());
    for (const Eigen::Vector3d& p_B : points) outside.push_back({p_B, probe.OutOfModel(body, p_B)});
    entry.protrusions = Peaks(std::move(outside), marks.size / 4);
  });
  return entry.protrusions;
}

}  // namespace nearmiss
