#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "model/geometry/open_mesh.h"

namespace nearmiss {

// The cell, as a log keeps it.

struct JointRecord {
  std::string name;
  bool slides = false;  ///< Its values are metres, not radians.
  double lower = 0;
  double upper = 0;
};

/// x, y, z, then a unit quaternion as x, y, z, w.
using PoseRecord = std::array<double, 7>;

/// A shape to draw, in its body's frame. Capsules and cylinders lie along z.
struct DisplayShape {
  std::string kind;              ///< sphere, capsule, cylinder, box or mesh.
  std::array<double, 3> size{};  ///< A box's sides, or else radius and length.
  int mesh = -1;                 ///< Into `CellRecord::meshes`.
  PoseRecord pose{};
};

/// Simplified, for display only.
struct DisplayMesh {
  std::vector<float> vertices;           ///< x, y, z of each.
  std::vector<std::uint32_t> triangles;  ///< Three vertices of each.
};

struct BodyRecord {
  std::string name;
  std::string kind;  ///< link, obstacle or payload.
  bool moves = false;
  bool fitted = false;
  bool hollow = false;         ///< `solid = false` applies to some of it.
  std::int64_t triangles = 0;  ///< Of the truth, before it was simplified.
  std::vector<OpenMesh> open_meshes;
  PoseRecord pose{};  ///< In the world, at the zero pose.
  std::vector<DisplayShape> truth;
  std::vector<DisplayShape> model;
  // How far the truth stands out of the model. Each is empty if it is not known.
  std::optional<double> least_protrusion;
  std::optional<double> most_protrusion;
  std::array<double, 3> p_BFarthest{};  ///< The point that stands out furthest.
  int nearest_shape = -1;               ///< Of the model, to that point; -1 if it is not known.
  int parent = -1;                      ///< The body that carries it, which is an earlier one.
};

/// Metres. Less than this is the rounding of a file's figures.
constexpr double kLeastProtrusion = 1e-6;

struct PairRecord {
  std::array<int, 2> bodies{};
  int pair_class = 0;  ///< Into kPairClasses.
  bool excluded = false;
  std::string reason;  ///< For the exclusion or the rule.
  double margin = 0;
  double clearance = 0;
  std::optional<double> deflection;  ///< A rule's δ.
};

constexpr std::array<const char*, 4> kPairClasses = {"self", "arm to arm", "environment",
                                                     "payload"};

struct AllowedRecord {
  std::array<int, 2> bodies{};
  std::string reason;
};

/// One deflection term of one link or body, to compare campaigns by. Larger is a wider envelope.
struct DeflectionTerm {
  std::string name;
  double value = 0;
};

struct CellRecord {
  std::vector<JointRecord> joints;
  std::vector<BodyRecord> bodies;
  std::vector<PairRecord> pairs;
  std::vector<AllowedRecord> allowed;
  std::vector<DeflectionTerm> deflection_terms;
  std::vector<DisplayMesh> meshes;
  /// Of each piece of the truth, by its name, to compare runs by. An older log has none.
  std::map<std::string, std::string> digests;

  /// Empty for the pair of a failure.
  [[nodiscard]] std::array<std::string, 2> BodyNames(int pair) const;
};

}  // namespace nearmiss
