// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace nearmiss {

using Triangle = std::array<int, 3>;

/// A triangle soup. It may be open, overlap itself, and hold triangles of zero area.
struct TriangleMesh {
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Triangle> triangles;
};

// Primitives are centred on their frame's origin; capsules and cylinders lie along its z axis.

struct Sphere {
  double radius = 0;
  bool operator==(const Sphere&) const = default;
};

struct Capsule {
  double radius = 0;
  double length = 0;  ///< Between the centres of the two caps.
  bool operator==(const Capsule&) const = default;
};

struct Cylinder {
  double radius = 0;
  double length = 0;
  bool operator==(const Cylinder&) const = default;
};

struct Box {
  Eigen::Vector3d size = Eigen::Vector3d::Zero();  ///< Full side lengths.
  bool operator==(const Box& other) const { return size == other.size; }
};

struct Mesh {
  std::shared_ptr<const TriangleMesh> data;  ///< Scaled, with equal vertices welded.
  std::string source;                        ///< The file's name, for messages.
  bool solid = true;                         ///< False makes closed components mere surfaces.
  bool operator==(const Mesh&) const = default;
};

using Geometry = std::variant<Sphere, Capsule, Cylinder, Box, Mesh>;

/// Geometry G, fixed in the frame of body B.
struct Shape {
  Geometry geometry;
  Eigen::Isometry3d X_BG = Eigen::Isometry3d::Identity();

  bool operator==(const Shape& other) const {
    return geometry == other.geometry && X_BG.matrix() == other.X_BG.matrix();
  }
};

/// Lets std::visit take one lambda for each kind of geometry.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace nearmiss
