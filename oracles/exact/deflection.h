#pragma once

#include <optional>
#include <span>
#include <vector>

#include "oracles/exact/exact_cell.h"
#include "oracles/exact/pose_change.h"

namespace nearmiss::exact {

/// The deflection bound δ, as docs/deflection.md derives it. An instance serves one thread.
class DeflectionBound {
 public:
  /// `exact_cell` must outlive this.
  explicit DeflectionBound(const ExactCell& exact_cell);

  /// Takes up a configuration and its poses, which must stay valid until the next call. What has
  /// not moved is not worked out again; the results are the same to the last bit.
  void Update(std::span<const double> q, std::span<const Eigen::Isometry3d> X_WL);

  [[nodiscard]] double ForPair(const Pair& pair);

  /// Each pose error's share of the pair's δ, for each of the two bodies that it moves.
  [[nodiscard]] std::vector<std::pair<ActingError, double>> PoseErrorShares(const Pair& pair);

  /// A cheap bound on the body's share of any pair's δ.
  [[nodiscard]] double AtMost(int body) const { return at_most_[body]; }

  /// A closer bound on the δ of a pair without an override, whose bodies' links meet at `ancestor`.
  [[nodiscard]] double AtMost(const Pair& pair, int ancestor) const {
    return AtMostBelow(pair.a, ancestor) + AtMostBelow(pair.b, ancestor);
  }

 private:
  /// Rotations that a link's flexure allows at this configuration.
  struct Give {
    double joint = 0;           ///< Radians, or metres for a sliding joint.
    double growth = 0;          ///< Metres that the parent's strain moves this link by.
    double root_curvature = 0;  ///< The boom's curvature is under the line between these two.
    double end_curvature = 0;
    double twist = 0;  ///< Radians along the whole boom.
  };

  /// What a link bends or turns about.
  enum Pivot { kBoomRoot, kBoomEnd, kBoomAxis, kJointAxis, kPivotCount };

  /// How a body B lies to a link L at or above it. Only the joints between the two go into it.
  struct Level {
    int link;
    Eigen::Isometry3d X_BL;
    std::array<std::optional<double>, kPivotCount> reaches = {};
  };

  /// A pose error of the link that is `level` above a body's own.
  struct BodyError {
    ActingError acting;
    std::size_t level;
    std::optional<double> reach = {};  ///< Of the body, from the error's point.
  };

  /// A point of the link, and a unit vector along the line through it, or zero.
  [[nodiscard]] static std::pair<Eigen::Vector3d, Eigen::Vector3d> PointAndAxis(const Link& link,
                                                                                Pivot pivot);
  /// The link whose joint moves the body directly, and the body's constant reach from its axis.
  [[nodiscard]] std::pair<int, double> OwnJoint(int body, const Reach& reach) const;
  [[nodiscard]] double JointLoad(int link) const;
  void BendBoom(int link);
  /// Returns whether the link's give may have changed.
  bool UpdateGive(int index);
  /// How far the body can move in the frame of `ancestor`. `reach(link, level, pivot)` gives its
  /// reach from a pivot of the link that is `level` above its own. `note(level, displacement)` is
  /// told how far it can move in the frame of each link on the way.
  template <class ReachFrom, class Note>
  double Displacement(int body, int ancestor, ReachFrom reach, Note note) const;
  [[nodiscard]] double AtMostBelow(int body, int ancestor) const;
  [[nodiscard]] Level& LevelOf(int body, std::size_t level);
  [[nodiscard]] double ExactShare(int body, BodyError& error);
  [[nodiscard]] double ExactDisplacement(int body, int ancestor);

  const ExactCell* exact_cell_;
  std::vector<int> flexing_links_;
  std::vector<int> flexing_bodies_;
  std::vector<std::vector<int>>
      loaded_below_;                ///< For each link: itself and descendants, if loaded.
  std::vector<double> own_growth_;  ///< For each body.
  std::vector<std::pair<int, double>> own_joint_;  ///< For each body.
  std::vector<double> overhang_;                   ///< For each body, from its own link's boom.
  std::vector<std::vector<BodyError>> errors_;     ///< For each body.

  PoseChange change_;
  bool is_first_ = true;
  std::span<const Eigen::Isometry3d> X_WL_;
  std::vector<Give> give_;
  std::vector<double> at_most_;
  std::vector<int> depths_;  ///< For each link, how many are above it.
  /// For each flexing body, the same bound in the frame of each link from its own upwards.
  std::vector<std::vector<double>> at_most_by_level_;
  std::vector<char> give_changed_;                      ///< For each link, by the last update.
  std::vector<std::optional<Eigen::Isometry3d>> X_LP_;  ///< For each link, once it is needed.
  std::vector<std::vector<Level>> levels_;              ///< For each body, those needed so far.
};

}  // namespace nearmiss::exact
