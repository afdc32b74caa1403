#pragma once

#include "harness/judge/prepared_cell.h"
#include "oracles/fit/shape_distance.h"
#include "reports/record/diagnosis.h"
#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Describes misses that the model's shapes do not explain, so that reports/fixes can find what
/// they share. An instance serves one thread.
class ClueFinder {
 public:
  /// `prepared` must outlive this.
  explicit ClueFinder(const PreparedCell& prepared);

  /// Adds a few of the unit's. Those of one unit are often much alike.
  void Add(const JudgedUnit& unit, Diagnosis& diagnosis);

 private:
  [[nodiscard]] Encounter Describe(std::span<const double> q, const Miss& miss);
  [[nodiscard]] const fit::ModelDistance& DistanceTo(int body);

  const PreparedCell& prepared_;
  exact::Oracle model_oracle_;
  std::map<int, fit::ModelDistance> distances_;
};

}  // namespace nearmiss
