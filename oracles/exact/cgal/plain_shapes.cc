#include "oracles/exact/cgal/plain_shapes.h"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "base/supervision.h"
#include "model/geometry/mesh.h"
#include "oracles/exact/cgal/place_vertex.h"

namespace nearmiss::exact {
namespace {

using Layout = PlainShapes::Layout;
using FacetRun = std::span<PlainShapes::Facet>;

constexpr int kMostFacetsInALeaf = 6;

void AddShape(const Shape& shape, int index, double cylinder_tolerance, Layout& layout) {
  const int first = static_cast<int>(layout.vertices.size());
  const auto add_facet = [&](const Triangle& corners) {
    layout.facets.push_back({{first + corners[0], first + corners[1], first + corners[2]},
                             static_cast<int>(layout.pieces.size())});
  };
  if (const auto mesh = Triangles(shape.geometry, cylinder_tolerance)) {
    for (const Eigen::Vector3d& p_G : mesh->vertices) {
      layout.vertices.push_back(PlaceVertex(shape.X_BG, p_G));
    }
    for (const Component& component : FindComponents(*mesh)) {
      for (const int triangle : component.triangles) add_facet(mesh->triangles[triangle]);
      layout.pieces.push_back({index, layout.facets.back().corners[0], 0,
                               component.closed && IsSolid(shape.geometry), component.oriented});
    }
    return;
  }
  const auto* capsule = std::get_if<Capsule>(&shape.geometry);
  const Capsule round = capsule ? *capsule : Capsule{std::get<Sphere>(shape.geometry).radius, 0};
  for (const double z : {-round.length / 2, round.length / 2}) {
    layout.vertices.push_back(PlaceVertex(shape.X_BG, {0, 0, z}));
  }
  add_facet({0, 1, 1});
  layout.pieces.push_back({index, first, round.radius});
}

/// Any axes at right angles would do; the principal ones make the block snug.
Eigen::Matrix3d SnugAxes(const Layout& layout, FacetRun facets) {
  const Eigen::Vector3d origin = layout.vertices[facets.front().corners[0]];
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  Eigen::Matrix3d squares = Eigen::Matrix3d::Zero();
  for (const PlainShapes::Facet& facet : facets) {
    for (const int corner : facet.corners) {
      const Eigen::Vector3d p = layout.vertices[corner] - origin;
      sum += p;
      squares.noalias() += p * p.transpose();
    }
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(squares -
                       sum * sum.transpose() / (3.0 * static_cast<double>(facets.size())));
  Eigen::Matrix3d axes = solver.eigenvectors();
  axes.col(0) = axes.col(1).cross(axes.col(2));
  // A unit quaternion's matrix is orthogonal to rounding, whatever the solver made of a tie.
  axes = Eigen::Quaterniond(axes).normalized().toRotationMatrix();
  return axes.allFinite() ? axes : Eigen::Matrix3d::Identity();
}

PlainShapes::Block BlockAround(const Layout& layout, FacetRun facets) {
  const Eigen::Matrix3d axes = SnugAxes(layout, facets);
  Eigen::AlignedBox3d extent;
  for (const PlainShapes::Facet& facet : facets) {
    const double radius = layout.pieces[facet.piece].radius;
    for (const int corner : facet.corners) {
      const Eigen::Array3d p = axes.transpose() * layout.vertices[corner];
      extent.extend(Eigen::AlignedBox3d(p - radius, p + radius));
    }
  }
  return {axes * extent.center(), axes, extent.sizes() / 2};
}

/// Reorders the facets, and returns how many make the first half. It splits between shapes first.
int Halve(const Layout& layout, FacetRun facets, const Eigen::Matrix3d& axes) {
  const auto shape_of = [&](const PlainShapes::Facet& f) { return layout.pieces[f.piece].shape; };
  const int middle_shape = (shape_of(facets.front()) + shape_of(facets.back())) / 2;
  if (middle_shape < shape_of(facets.back())) {
    return static_cast<int>(std::ranges::upper_bound(facets, middle_shape, {}, shape_of) -
                            facets.begin());
  }
  const auto middle_of = [&](const PlainShapes::Facet& facet) -> Eigen::Vector3d {
    const auto [i, j, k] = facet.corners;
    return layout.vertices[i] + layout.vertices[j] + layout.vertices[k];
  };
  Eigen::AlignedBox3d middles;
  for (const PlainShapes::Facet& facet : facets)
    middles.extend(axes.transpose() * middle_of(facet));
  Eigen::Index widest = 0;
  middles.sizes().maxCoeff(&widest);
  const auto half = std::ssize(facets) / 2;
  std::ranges::nth_element(facets, facets.begin() + half, {}, [&](const PlainShapes::Facet& facet) {
    return axes.col(widest).dot(middle_of(facet));
  });
  return static_cast<int>(half);
}

void BuildNodes(Layout& layout) {
  if (layout.facets.empty()) return;
  const PlainShapes::Block unset{Eigen::Vector3d::Zero(), Eigen::Matrix3d::Zero(),
                                 Eigen::Vector3d::Zero()};
  layout.nodes.push_back({unset, 0, static_cast<int>(layout.facets.size())});
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    ThrowIfCancelled();
    const int first = layout.nodes[index].first;
    const int count = layout.nodes[index].count;
    const FacetRun facets = std::span(layout.facets).subspan(first, count);
    layout.nodes[index].block = BlockAround(layout, facets);
    if (count <= kMostFacetsInALeaf) continue;
    const int half = Halve(layout, facets, layout.nodes[index].block.axes);
    layout.nodes[index].halves = static_cast<int>(layout.nodes.size());
    layout.nodes.push_back({unset, first, half});
    layout.nodes.push_back({unset, first + half, count - half});
  }
  layout.nodes.shrink_to_fit();
  const PlainShapes::Block& root = layout.nodes.front().block;
  layout.extent = root.center.norm() + root.half.norm();
}

}  // namespace

const PlainShapes::Layout& PlainShapes::layout() const {
  std::call_once(laid_out_, [this] {
    Layout layout;
    for (int index = 0; index < std::ssize(shapes_); ++index) {
      AddShape(shapes_[index], index, cylinder_tolerance_, layout);
    }
    BuildNodes(layout);
    layout_ = std::move(layout);
  });
  return layout_;
}

}  // namespace nearmiss::exact
