#include "oracles/fit/shape_distance.h"

#include <algorithm>
#include <cmath>

#include "oracles/api/envelope.h"
#include "oracles/exact/cgal/closest_points.h"
#include "oracles/exact/cgal/convex_hull.h"

namespace nearmiss::fit {
namespace {

// Facets whose unit normals differ by less are one face. docs/proof.md charges this to the slack.
constexpr double kSameNormal = 1e-10;

/// (b - a) x (c - a), right to its last digits even for a sliver. Each product is split into two
/// doubles without error, and the twelve are summed as if in threefold precision.
Eigen::Vector3d AccurateNormal(const std::array<Eigen::Vector3d, 3>& corners) {
  Eigen::Vector3d normal;
  for (int axis = 0; axis < 3; ++axis) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    std::array<double, 12> terms{};
    std::size_t count = 0;
    const auto add_product = [&](double x, double y) {
      terms[count++] = x * y;
      terms[count++] = std::fma(x, y, -(x * y));
    };
    for (int i = 0; i < 3; ++i) {
      add_product(corners[i][u], corners[(i + 1) % 3][v]);
      add_product(-corners[i][v], corners[(i + 1) % 3][u]);
    }
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t i = 1; i < terms.size(); ++i) {
        const double sum = terms[i] + terms[i - 1];
        const double taken = sum - terms[i];
        terms[i - 1] = (terms[i] - (sum - taken)) + (terms[i - 1] - taken);
        terms[i] = sum;
      }
    }
    normal[axis] = 0;
    for (const double term : terms) normal[axis] += term;
  }
  return normal.stableNormalized();
}

/// Triangles that fill the hull of points in one plane.
std::vector<Triangle> FlatHull(TriangleMesh& mesh) {
  for (int axis = 0; axis < 3; ++axis) {
    const Eigen::Vector3d apex = mesh.vertices.front() + Eigen::Vector3d::Unit(axis);
    std::vector<Eigen::Vector3d> points = mesh.vertices;
    points.push_back(apex);
    std::optional<TriangleMesh> cone = exact::ConvexHull(points);
    if (!cone) continue;
    std::erase_if(cone->triangles, [&](const Triangle& triangle) {
      return std::ranges::any_of(triangle, [&](int i) { return cone->vertices[i] == apex; });
    });
    // The apex gives way to a point of the hull, so that the numbering stands.
    std::ranges::replace(cone->vertices, apex, Eigen::Vector3d(mesh.vertices.front()));
    mesh.vertices = cone->vertices;
    return cone->triangles;
  }
  const auto along = [](const Eigen::Vector3d& p) { return std::tuple(p.x(), p.y(), p.z()); };
  const auto [first, last] = std::ranges::minmax(mesh.vertices, {}, along);
  mesh.vertices = {first, last};
  return {{0, 1, 1}};
}

/// From a box about the origin, in two or three dimensions, given |p| less its half sides.
template <class Vector>
double FromBox(const Vector& beyond) {
  return beyond.cwiseMax(0.0).norm() + std::min(beyond.maxCoeff(), 0.0);
}

template <class Vector>
Vector AwayFromBox(const Vector& beyond) {
  Eigen::Index axis = 0;
  if (beyond.maxCoeff(&axis) > 0) return beyond.cwiseMax(0.0);
  return Vector::Unit(axis);
}

}  // namespace

ShapeDistance::ShapeDistance(const Shape& shape)
    : center_(shape.X_BG.translation()), R_BG_(shape.X_BG.linear()) {
  const auto add_faces = [&](int axis) {
    for (const double side : {-1.0, 1.0}) {
      const Eigen::Vector3d normal = side * R_BG_.col(axis);
      faces_.push_back({normal, normal.dot(center_) + half_[axis]});
    }
  };
  std::visit(Overloaded{[&](const Sphere& sphere) { radius_ = sphere.radius; },
                        [&](const Capsule& capsule) {
                          radius_ = capsule.radius;
                          half_.z() = capsule.length / 2;
                        },
                        [&](const Cylinder& cylinder) {
                          kind_ = Kind::kCylinder;
                          radius_ = cylinder.radius;
                          half_.z() = cylinder.length / 2;
                          add_faces(2);
                        },
                        [&](const Box& box) {
                          kind_ = Kind::kBox;
                          half_ = box.size / 2;
                          for (int axis = 0; axis < 3; ++axis) add_faces(axis);
                        },
                        [&](const Mesh& mesh) { TakeHull(*mesh.data, shape.X_BG); }},
             shape.geometry);
  if (kind_ != Kind::kHull) ball_radius_ = half_.norm() + radius_;
}

void ShapeDistance::TakeHull(const TriangleMesh& mesh, const Eigen::Isometry3d& X_BG) {
  kind_ = Kind::kHull;
  const std::optional<TriangleMesh> solid = exact::ConvexHull(mesh.vertices);
  TriangleMesh hull = solid.value_or(mesh);
  if (!solid) hull.triangles = FlatHull(hull);
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& p : hull.vertices) box.extend(vertices_.emplace_back(X_BG * p));
  center_ = box.center();
  for (const Eigen::Vector3d& p : vertices_) {
    ball_radius_ = std::max(ball_radius_, (p - center_).norm());
  }
  doubt_ = 3 * kSameNormal * extent();
  for (const auto& [a, b, c] : hull.triangles) {
    Facet& facet = facets_.emplace_back(Facet{{vertices_[a], vertices_[b], vertices_[c]}, -1});
    if (!solid) continue;
    // In the mesh's own frame, where the hull is exactly convex.
    const Eigen::Vector3d normal =
        R_BG_ * AccurateNormal({hull.vertices[a], hull.vertices[b], hull.vertices[c]});
    const auto same = std::ranges::find_if(faces_, [&](const HalfSpace& face) {
      return (face.normal - normal).squaredNorm() < kSameNormal * kSameNormal;
    });
    facet.face = static_cast<int>(same - faces_.begin());
    if (same == faces_.end()) faces_.push_back({normal, normal.dot(vertices_[a])});
  }
}

Eigen::Vector3d ShapeDistance::NearestOnHull(const Eigen::Vector3d& p) const {
  Eigen::Vector3d nearest = vertices_.front();
  double least_sq = (nearest - p).squaredNorm();
  const auto offer = [&](const Eigen::Vector3d& point) {
    const double distance_sq = (point - p).squaredNorm();
    if (distance_sq < least_sq) std::tie(nearest, least_sq) = std::pair(point, distance_sq);
  };
  for (const auto& [corners, face] : facets_) {
    if (face >= 0) {
      const double height = faces_[face].Excess(p);
      if (height < -doubt_ || height * height > least_sq) continue;
    }
    Eigen::Vector3d foot;
    if (exact::ProjectOntoFace<double>(p, corners, foot)) offer(foot);
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d edge = corners[(i + 1) % 3] - corners[i];
      offer(corners[i] + exact::UnitRatio(edge.dot(p - corners[i]), edge.squaredNorm()) * edge);
    }
  }
  return nearest;
}

const HalfSpace& ShapeDistance::HighestFace(const Eigen::Vector3d& p) const {
  return *std::ranges::max_element(faces_, {}, [&](const HalfSpace& h) { return h.Excess(p); });
}

double ShapeDistance::At(const Eigen::Vector3d& p) const { return AtMost(p, kInfinity); }

double ShapeDistance::AtMost(const Eigen::Vector3d& p, double limit) const {
  const Eigen::Vector3d offset = p - center_;
  switch (kind_) {
    case Kind::kRound: {
      const double along = std::clamp(offset.dot(R_BG_.col(2)), -half_.z(), half_.z());
      return (offset - along * R_BG_.col(2)).norm() - radius_;
    }
    case Kind::kBox:
      return FromBox<Eigen::Vector3d>((R_BG_.transpose() * offset).cwiseAbs() - half_);
    case Kind::kCylinder: {
      const Eigen::Vector3d p_G = R_BG_.transpose() * offset;
      return FromBox<Eigen::Vector2d>(
          {p_G.head<2>().norm() - radius_, std::abs(p_G.z()) - half_.z()});
    }
    case Kind::kHull:
      break;
  }
  if (const double from_ball = offset.norm() - ball_radius_; from_ball > limit) return from_ball;
  double height = -kInfinity;
  for (const HalfSpace& face : faces_) {
    height = std::max(height, face.Excess(p));
    if (height > limit) return height;
  }
  // Beside a sharp edge, a point can be well outside and barely above any face.
  return height < -doubt_ && !faces_.empty() ? height : (p - NearestOnHull(p)).norm();
}

Eigen::Vector3d ShapeDistance::Gradient(const Eigen::Vector3d& p) const {
  const Eigen::Vector3d p_G = R_BG_.transpose() * (p - center_);
  const Eigen::Vector3d signs = p_G.unaryExpr([](double x) { return std::copysign(1.0, x); });
  switch (kind_) {
    case Kind::kRound:
      return R_BG_ * (p_G - Eigen::Vector3d(0, 0, std::clamp(p_G.z(), -half_.z(), half_.z())));
    case Kind::kBox:
      return R_BG_ * AwayFromBox<Eigen::Vector3d>(p_G.cwiseAbs() - half_).cwiseProduct(signs);
    case Kind::kCylinder: {
      const double across = p_G.head<2>().norm();
      const auto away =
          AwayFromBox<Eigen::Vector2d>({across - radius_, std::abs(p_G.z()) - half_.z()});
      const Eigen::Vector2d out = away.x() * p_G.head<2>().normalized();
      return R_BG_ * Eigen::Vector3d(out.x(), out.y(), away.y() * signs.z());
    }
    case Kind::kHull:
      break;
  }
  return p - NearestOnHull(p);
}

double ShapeDistance::Support(const Eigen::Vector3d& normal) const {
  if (kind_ == Kind::kHull) {
    double support = -kInfinity;
    for (const Eigen::Vector3d& p : vertices_) support = std::max(support, normal.dot(p));
    return support;
  }
  const Eigen::Vector3d n_G = R_BG_.transpose() * normal;
  return normal.dot(center_) + n_G.cwiseAbs().dot(half_) +
         radius_ * (kind_ == Kind::kCylinder ? n_G.head<2>().norm() : 1);
}

HalfSpace ShapeDistance::Tangent(const Eigen::Vector3d& p) const {
  if (kind_ == Kind::kHull && !faces_.empty()) {
    if (const HalfSpace& face = HighestFace(p); face.Excess(p) <= 0) return face;
  }
  // The plane is placed by the support, so a poor gradient only makes it looser.
  const Eigen::Vector3d gradient = Gradient(p);
  const Eigen::Vector3d normal =
      gradient.norm() > 1e-150 ? gradient.normalized() : Eigen::Vector3d(R_BG_.col(0));
  return {normal, Support(normal)};
}

std::pair<double, int> ModelDistance::Nearest(const Eigen::Vector3d& p) const {
  std::pair nearest(kInfinity, -1);
  for (int i = 0; i < std::ssize(shapes_); ++i) {
    const double distance = shapes_[i].AtMost(p, nearest.first);
    if (distance < nearest.first) nearest = {distance, i};
  }
  return nearest;
}

}  // namespace nearmiss::fit
