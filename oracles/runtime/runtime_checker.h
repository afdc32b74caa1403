// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Core>
#include <memory>
#include <optional>
#include <span>

#include "oracles/api/checker.h"

namespace nearmiss::runtime {

/// How the bodies A and B of a pair lie. PA is A's nearest or deepest point, and PB is B's.
struct Contact {
  int pair = kNone;
  double distance = 0;   ///< The separation, or minus the depth of the deepest two shapes.
  double allowance = 0;  ///< What the worst case subtracts; at least δ.
  Eigen::Vector3d p_WPA;
  Eigen::Vector3d p_WPB;
  Eigen::Vector3d n_W;  ///< Of unit length. Moving B along it separates them fastest.
  Eigen::Vector3d p_APA;
  Eigen::Vector3d n_A;
  Eigen::Vector3d p_BPB;
  Eigen::Vector3d n_B;
};

/// The answer for one configuration.
struct Status {
  PerEnvelope<Reading> readings;
  std::optional<Contact> nearest;  ///< Of the nominal reading's pair, if it has one.
};

/// The fast checker, on each body's model. It takes the convex hull of a mesh. Touching is an
/// alarm. Its distances never exceed the true ones for its shapes, and fall short by under 0.05 mm.
///
/// An instance serves one thread; copies share the model. No query locks, and none allocates once
/// the `answers` have grown to the batch's size. Queries throw std::invalid_argument for a
/// configuration of the wrong size, or with a value that is NaN or beyond kLargestJointValue.
class RuntimeChecker final : public Checker {
 public:
  /// With `envelope`, worst-case answers subtract an allowance for the cell's deflection terms.
  RuntimeChecker(const Cell& cell, bool envelope);
  RuntimeChecker(const RuntimeChecker& other);
  RuntimeChecker& operator=(const RuntimeChecker&) = delete;
  ~RuntimeChecker() override;

  /// One configuration.
  [[nodiscard]] Status Check(std::span<const double> q, double distance_cap);

  /// A batch, vectorised across its configurations.
  void Check(Configurations q, double distance_cap, CheckerAnswers& answers) override;

  /// A batch, yes or no, which is quicker. `alarms` has one entry for each configuration.
  void Screen(Configurations q, Envelope envelope, std::span<bool> alarms);

  /// One pair, even if it is excluded. Empty if one of its bodies has no model.
  [[nodiscard]] std::optional<Contact> Measure(std::span<const double> q, int pair);

  [[nodiscard]] PerEnvelope<double> PairDistance(std::span<const double> q, int pair) override;
  [[nodiscard]] PerEnvelope<double> PairDistanceAbove(std::span<const double> q, int pair,
                                                      double floor) override;
  [[nodiscard]] std::unique_ptr<Checker> Clone() const override;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace nearmiss::runtime
