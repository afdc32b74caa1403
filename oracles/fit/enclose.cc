#include "oracles/fit/enclose.h"

#include <algorithm>
#include <utility>

#include "base/supervision.h"
#include "oracles/exact/cgal/convex_hull.h"
#include "oracles/fit/polygon_clip.h"
#include "oracles/runtime/bounds.h"

namespace nearmiss::fit {
namespace {

// Metres. Corners of the polytope that are closer than this are one; far below kFitClearance.
constexpr double kSameCorner = 1e-9;

double Volume(const TriangleMesh& hull) {
  double volume = 0;
  const Eigen::Vector3d& apex = hull.vertices.front();
  for (const auto& [a, b, c] : hull.triangles) {
    volume +=
        (hull.vertices[a] - apex).dot((hull.vertices[b] - apex).cross(hull.vertices[c] - apex));
  }
  return volume / 6;
}

/// An intersection of half-spaces, each of which holds all the points.
class Polytope {
 public:
  Polytope(const std::vector<Eigen::Vector3d>& points, const runtime::BoxBound& box)
      : points_(points), center_(box.X_FO.translation()), span_(4 * box.half.norm() + 1e-3) {
    for (int axis = 0; axis < 3; ++axis) {
      Cut(box.X_FO.linear().col(axis));
      Cut(-box.X_FO.linear().col(axis));
    }
  }

  /// Adds the supporting plane with this unit normal.
  void Cut(const Eigen::Vector3d& normal) {
    HalfSpace cut{normal, -std::numeric_limits<double>::infinity()};
    for (const Eigen::Vector3d& p : points_) {
      cut.offset = std::max(cut.offset, normal.dot(p) + kFitClearance);
    }
    const Eigen::Vector3d middle = center_ - cut.Excess(center_) * normal;
    const Eigen::Vector3d u = span_ * normal.unitOrthogonal();
    const Eigen::Vector3d v = normal.cross(u);
    Polygon face = {middle + u, middle + v, middle - u, middle - v};
    for (const HalfSpace& other : cuts_) face = Clip(face, other);
    for (Polygon& other : faces_) other = Clip(other, cut);
    cuts_.push_back(cut);
    faces_.push_back(std::move(face));
  }

  [[nodiscard]] std::vector<Eigen::Vector3d> Corners() const {
    std::vector<Eigen::Vector3d> corners;
    for (const Polygon& face : faces_) {
      for (const Eigen::Vector3d& p : face) {
        const auto is_same = [&](const Eigen::Vector3d& q) { return (p - q).norm() < kSameCorner; };
        if (std::ranges::none_of(corners, is_same)) corners.push_back(p);
      }
    }
    return corners;
  }

 private:
  const std::vector<Eigen::Vector3d>& points_;
  Eigen::Vector3d center_;
  double span_;
  std::vector<HalfSpace> cuts_;
  std::vector<Polygon> faces_;
};

/// The plane of a face of the hull.
struct FacePlane : HalfSpace {
  bool is_supporting = false;

  /// Moves it out to the farthest vertex, since a sliver's normal is noise.
  void Support(const std::vector<Eigen::Vector3d>& vertices) {
    if (std::exchange(is_supporting, true)) return;
    for (const Eigen::Vector3d& p : vertices) offset = std::max(offset, normal.dot(p));
  }
};

std::vector<FacePlane> FacePlanes(const TriangleMesh& hull) {
  std::vector<FacePlane> planes;
  for (const auto& [a, b, c] : hull.triangles) {
    const Eigen::Vector3d& p = hull.vertices[a];
    const Eigen::Vector3d normal = (hull.vertices[b] - p).cross(hull.vertices[c] - p).normalized();
    planes.push_back({{normal, normal.dot(p)}});
  }
  return planes;
}

/// Starts from a box, and cuts off whichever corner stands furthest above a face of the true hull.
TriangleMesh OuterHull(const std::vector<Eigen::Vector3d>& points, std::vector<FacePlane> planes,
                       const runtime::BoxBound& box, int max_faces) {
  Polytope polytope(points, box);
  for (int faces = 6; faces < max_faces; ++faces) {
    ThrowIfCancelled();
    const HalfSpace* deepest = nullptr;
    double depth = 10 * kFitClearance;
    for (const Eigen::Vector3d& corner : polytope.Corners()) {
      for (FacePlane& plane : planes) {
        // Doing this for every face would take the square of a fine mesh's size.
        if (plane.Excess(corner) > depth) plane.Support(points);
        if (plane.Excess(corner) > depth)
          std::tie(deepest, depth) = std::pair(&plane, plane.Excess(corner));
      }
    }
    if (deepest == nullptr) break;
    polytope.Cut(deepest->normal);
  }
  return exact::ConvexHull(polytope.Corners()).value();
}

/// Without repeats, and each moved by a nanometre. Clipped points are coplanar by the hundred,
/// which sends CGAL to its slow, exact arithmetic.
std::vector<Eigen::Vector3d> Shaken(std::vector<Eigen::Vector3d> points) {
  std::ranges::sort(points, {},
                    [](const Eigen::Vector3d& p) { return std::tuple(p.x(), p.y(), p.z()); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  std::uint32_t state = 1;
  for (Eigen::Vector3d& p : points) {
    for (double& coordinate : p) {
      state = state * 1664525U + 1013904223U;
      coordinate += kSameCorner * (state * 0x1p-32 - 0.5);
    }
  }
  return points;
}

}  // namespace

Shape RoundShape(const Eigen::Vector3d& center, const Eigen::Vector3d& half, double radius) {
  Shape shape{Sphere{radius}};
  shape.X_BG.translation() = center;
  if (half.isZero(0)) return shape;
  const Eigen::Vector3d z = half.normalized();
  const Eigen::Vector3d x = z.unitOrthogonal();
  shape.X_BG.linear() << x, z.cross(x), z;
  shape.geometry = Capsule{radius, 2 * half.norm()};
  return shape;
}

Shape Enclose(const std::vector<Eigen::Vector3d>& points, const FitSettings& settings) {
  ThrowIfCancelled();
  const std::optional<TriangleMesh> hull = exact::ConvexHull(Shaken(points));
  const std::vector<Eigen::Vector3d>& corners = hull ? hull->vertices : points;
  std::vector<runtime::Ball> balls;
  balls.reserve(corners.size());
  for (const Eigen::Vector3d& p : corners) balls.push_back({p});
  TriangleMesh outer = OuterHull(corners, hull ? FacePlanes(*hull) : std::vector<FacePlane>(),
                                 runtime::EnclosingBox(balls), settings.max_faces);

  const runtime::CapsuleBound capsule = runtime::EnclosingCapsule(balls);
  const runtime::CapsuleBound sphere{capsule.center, Eigen::Vector3d::Zero(), capsule.ball_radius};
  for (const runtime::CapsuleBound& round : {sphere, capsule}) {
    // A boom's capsule is not charged for its caps, which end in the joints.
    const bool is_boom = round.half.norm() >= kBoomSlenderness * round.radius;
    const double caps = is_boom ? runtime::Volume({.radius = round.radius}) : 0;
    if (runtime::Volume(round) - caps <= (1 + settings.round_excess) * Volume(outer)) {
      return RoundShape(round.center, round.half, round.radius + kFitClearance);
    }
  }
  return {Mesh{std::make_shared<TriangleMesh>(std::move(outer)), "fitted hull"}};
}

}  // namespace nearmiss::fit
