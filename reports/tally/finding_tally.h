#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <tuple>
#include <vector>

#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Groups misses into findings, and keeps the worst configuration of each.
class FindingTally {
 public:
  /// The cell must outlive this. `waived` holds identifiers.
  FindingTally(const CellRecord& cell, std::size_t samplers, std::set<std::string> waived);

  /// `first_row` is the place of the unit's first sample in the log.
  void Add(const JudgedUnit& unit, std::int64_t first_row);

  /// A failure at a configuration that is no sample. It adds to no count, but is a finding.
  void AddUnsampledFailure(std::vector<double> q, std::string how);

  void Save(nlohmann::json& state) const;
  /// Adds another tally's state.
  void Merge(const nlohmann::json& state);

  /// For the harness to measure. A new witness has no `poses`.
  [[nodiscard]] std::vector<Finding*> InPlace();

  /// The most severe first.
  [[nodiscard]] std::vector<Finding> Findings() const;
  [[nodiscard]] const WaivableCounts& waivable() const { return waivable_; }

 private:
  const Finding& AddMiss(const JudgedUnit& unit, const Miss& miss, std::int64_t first_row);
  /// Adds the counts, and takes the witness if it is worse.
  Finding& Absorb(Finding more);

  const CellRecord& cell_;
  std::size_t samplers_;
  std::set<std::string> waived_;
  std::map<std::tuple<Envelope, int, Cause>, Finding> findings_;
  WaivableCounts waivable_;
};

}  // namespace nearmiss
