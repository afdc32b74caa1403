#pragma once

#include "model/settings/acceptance_settings.h"
#include "reports/record/diagnosis.h"
#include "reports/tally/distributions.h"
#include "reports/tally/dominance.h"
#include "reports/tally/finding_tally.h"
#include "reports/tally/margin_tally.h"

namespace nearmiss {

/// Turns judged units into a record's statistics and findings. The result is the same in whatever
/// order the units come, and however they are split between tallies, but for each finding's
/// `sample`: that is its row only if one tally got them all in order.
class Tally {
 public:
  /// The record's cell and samplers must be filled in. It must outlive this.
  Tally(PartRecord& record, const AcceptanceSettings& acceptance, double checker_cap);

  void Add(const JudgedUnit& unit);

  void Save(nlohmann::json& state) const;
  /// Adds another tally's state.
  void Merge(const nlohmann::json& state);

  /// Completes the record's statistics and findings. Call it once.
  void Finish();

  [[nodiscard]] FindingTally& findings() { return findings_; }
  [[nodiscard]] Diagnosis& diagnosis() { return diagnosis_; }

 private:
  /// Whole metres and picometres. Unlike a sum of doubles, it does not depend on the order.
  using ExactSum = std::array<std::int64_t, 2>;
  static void AddTo(ExactSum& sum, const ExactSum& more);

  void AddSample(const JudgedUnit& unit, std::size_t i, Envelope envelope, Counts& counts);
  void AddDeflection(const Hazard& hazard);

  PartRecord& record_;
  Statistics& statistics_;
  FindingTally findings_;
  DominanceTally dominance_;
  DistributionTally distributions_;
  MarginTally margins_;
  Diagnosis diagnosis_;
  std::vector<ExactSum> deflections_;  ///< For each pair.
};

}  // namespace nearmiss
