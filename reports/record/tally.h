#pragma once

#include "model/cell/campaign.h"
#include "reports/record/distributions.h"
#include "reports/record/dominance.h"
#include "reports/record/finding_tally.h"

namespace nearmiss {

/// Turns judged units into a record's statistics and findings. Units must come in the log's order,
/// which makes the result the same on any number of threads.
class Tally {
 public:
  /// The record's cell and samplers must be filled in. It must outlive this.
  Tally(RunRecord& record, const AcceptanceSettings& acceptance, double checker_cap);

  void Add(const JudgedUnit& unit);

  /// Completes the record's statistics and findings. Call it once.
  void Finish();

  [[nodiscard]] const WaivableCounts& waivable() const { return findings_.waivable(); }

 private:
  void AddSample(const JudgedUnit& unit, std::size_t i, Envelope envelope, Counts& counts);
  void AddDeflection(const Hazard& hazard);

  RunRecord& record_;
  Statistics& statistics_;
  FindingTally findings_;
  DominanceTally dominance_;
  DistributionTally distributions_;
};

}  // namespace nearmiss
