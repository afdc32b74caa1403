#pragma once

#include <string>
#include <string_view>
#include "model/cell/campaign.h"
#include "reports/record/judged_unit.h"

namespace nearmiss {

/// Gathers coverage. Units come in any order, and may be split between any number of
/// tallies; the result must be the same, bit for bit, and the size must not grow with the run.
class SearchTally {
 public:
  /// The record's cell and samplers must be filled in. Both arguments must outlive this.
  SearchTally(const Campaign& campaign, const RunRecord& record);
  /// For a merge of shards, where there is no campaign: it starts from a saved state.
  SearchTally(std::string_view saved, const RunRecord& record);

  void Add(const JudgedUnit& unit);

  [[nodiscard]] std::string Save() const;
  /// Adds another tally's saved state.
  void Merge(std::string_view saved);

  /// Sets `record.search`, also if only some of the units were added.
  void Finish(RunRecord& record) const;
};

}  // namespace nearmiss
