#pragma once

#include <span>
#include <vector>

#include "oracles/api/truth.h"
#include "oracles/exact/deflection.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/pair_search.h"

namespace nearmiss::exact {

/// Metres. The accuracy of a measured distance, which is subtracted from every lower bound.
constexpr double kMeasuringError = 1e-9;

/// A cell at one configuration, with three bounds on a pair's distance, from the cheapest to the
/// tightest.
class PosedPairs {
 public:
  /// `exact_cell` must outlive this.
  explicit PosedPairs(const ExactCell& exact_cell);

  void Pose(std::span<const double> q, bool with_deflection);

  /// These are 0 without deflection.
  [[nodiscard]] double DeflectionAtMost(const Pair& pair) const;
  [[nodiscard]] double Deflection(const Pair& pair);

  /// A lower bound from the bodies' balls or, if that is not above `enough`, their boxes.
  [[nodiscard]] double OuterGap(const Pair& pair, double enough) const;

  /// A lower bound from the meshes. It reaches `enough`, or most of the way from `level` to the
  /// distance; or else it is at most `level`, and says nothing.
  [[nodiscard]] double RoughGap(const Pair& pair, double level, double enough) const;

  [[nodiscard]] PairAnswer Search(const Pair& pair, const PairQuestion& question,
                                  bool find_points = false) const;

 private:
  [[nodiscard]] PlacedSolid Placed(int body) const;
  [[nodiscard]] TreePair Trees(const Pair& pair) const;

  const ExactCell& exact_cell_;
  bool flexes_;
  bool deflects_ = false;
  DeflectionBound deflection_;
  std::vector<Eigen::Isometry3d> X_WL_;
  std::vector<Eigen::Vector3d> p_WCenter_;
};

}  // namespace nearmiss::exact
