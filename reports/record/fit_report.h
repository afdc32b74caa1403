#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/record/counts.h"
#include "reports/record/run_record.h"

namespace nearmiss {

struct FittedLink {
  int body = 0;
  int robot = 0;
  std::int64_t spheres = 0;
  std::int64_t capsules = 0;
  std::int64_t hulls = 0;
  std::int64_t others = 0;
  double excess = 0;  ///< How far the model stands out from the truth, by sampling.
  // Of a repair.
  std::int64_t grown = 0;
  std::int64_t added = 0;
  double greatest_growth = 0;

  [[nodiscard]] std::int64_t Shapes() const { return spheres + capsules + hulls + others; }
};

/// What `fit` made, and measured on the files that it wrote.
struct FitReport {
  bool is_repair = false;
  std::optional<double> tolerance;
  std::vector<std::string> robots;
  std::vector<FittedLink> links;
  PartRecord proven;  ///< Of the written campaign, with its proof.

  Counts counts;                           ///< Nominal, on random samples that the fit did not see.
  std::vector<std::int64_t> false_alarms;  ///< For each pair: those that it took part in.

  std::vector<int> exclusions_dropped;      ///< Pairs that the campaign excluded without a proof.
  std::vector<int> exclusions_beyond_srdf;  ///< Proven, but not between two links of one robot.

  [[nodiscard]] bool IsWithinTolerance() const;
  /// The pairs that raise false alarms, the most first.
  [[nodiscard]] std::vector<int> NoisyPairs() const;
};

}  // namespace nearmiss
