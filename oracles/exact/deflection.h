#pragma once

#include <span>
#include <vector>

#include "oracles/exact/scene.h"

namespace nearmiss::exact {

/// The deflection bound δ, as docs/deflection.md derives it. An instance serves one thread.
class DeflectionBound {
 public:
  /// The scene must outlive this.
  explicit DeflectionBound(const Scene& scene);

  /// Takes up a configuration. The poses must stay valid until the next call.
  void Update(std::span<const double> q, std::span<const Eigen::Isometry3d> X_WL);

  [[nodiscard]] double ForPair(const Pair& pair);

  /// A cheap bound on the body's share of any pair's δ.
  [[nodiscard]] double AtMost(int body) const { return at_most_[body]; }

 private:
  /// Rotations that a link's flexure allows at this configuration.
  struct Give {
    double joint = 0;           ///< Radians, or metres for a sliding joint.
    double growth = 0;          ///< Metres that the parent's strain moves this link by.
    double root_curvature = 0;  ///< The boom's curvature is under the line between these two.
    double end_curvature = 0;
    double twist = 0;  ///< Radians along the whole boom.
  };

  /// The link whose joint moves the body directly, and the body's constant reach from its axis.
  [[nodiscard]] std::pair<int, double> OwnJoint(int body, const Reach& reach) const;
  [[nodiscard]] double JointLoad(int link) const;
  void BendBoom(int link);
  /// How far the body can move in the frame of `ancestor`. `reach(p_W, axis_W, slot)` gives its
  /// reach from a line or point; equal slots ask the same.
  template <class ReachFrom>
  [[nodiscard]] double Displacement(int body, int ancestor, ReachFrom reach) const;
  [[nodiscard]] double ExactDisplacement(int body, int ancestor);

  const Scene* scene_;
  std::vector<int> flexing_links_;
  std::vector<int> flexing_bodies_;
  std::vector<std::vector<int>>
      loaded_below_;                ///< For each link: itself and descendants, if loaded.
  std::vector<double> own_growth_;  ///< For each body.
  std::vector<std::pair<int, double>> own_joint_;  ///< For each body.
  std::vector<double> overhang_;    ///< For each body, from its own link's boom.

  std::span<const Eigen::Isometry3d> X_WL_;
  std::vector<Give> give_;
  std::vector<double> at_most_;
  std::vector<std::vector<double>> reaches_;  ///< For each body, those found so far, by slot.
};

}  // namespace nearmiss::exact
