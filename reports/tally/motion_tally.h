#pragma once

#include <memory>
#include <string>
#include <string_view>
#include "model/settings/campaign.h"
#include "reports/record/run_record.h"

namespace nearmiss {

struct MotionUnit;

/// Gathers the scenarios' results. Units come in any order, and may be split between any number of
/// tallies; the result must be the same, bit for bit, and the size must not grow with the run.
class MotionTally {
 public:
  /// The record's cell and samplers must be filled in. Both arguments must outlive this.
  MotionTally(const Campaign& campaign, const RunRecord& record);
  /// For a merge of shards, where there is no campaign: it starts from a saved state.
  MotionTally(std::string_view saved, const RunRecord& record);

  void Add(const MotionUnit& unit);

  [[nodiscard]] std::string Save() const;
  /// Adds another tally's saved state.
  void Merge(std::string_view saved);

  /// Sets `record.motion`, also if only some of the units were added.
  void Finish(RunRecord& record) const;

 private:
  std::shared_ptr<MotionRecord> motion_;  ///< Null if the campaign has no motion.
};

}  // namespace nearmiss
