#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/diagnosis.h"
#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Tries each change that a fix may propose, by itself, with the runtime checker: a body's model
/// enlarged until it holds the truth, or an excluded pair checked. An instance serves one thread.
class FixTrial {
 public:
  explicit FixTrial(const PreparedCell& prepared);

  /// Counts the alarms that each change adds to the unit's clear samples.
  void CountNewAlarms(const JudgedUnit& unit, Diagnosis& diagnosis);
  /// Counts the unit's misses that each enlargement removes.
  void CountRemovedMisses(const JudgedUnit& unit, Diagnosis& diagnosis);

 private:
  struct Change {
    int pair;
    int enlarged;  ///< A body; kNone if the pair is excluded, and would be checked.
  };

  void Check(const JudgedUnit& unit, const std::vector<std::size_t>& samples);

  std::vector<Change> changes_;       ///< For each pair of `checker_`.
  std::unique_ptr<Checker> checker_;  ///< Null if there is nothing to try.
  CheckerAnswers answers_;
};

}  // namespace nearmiss
