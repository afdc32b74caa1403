#pragma once

#include <string>
#include <vector>

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

// `motion` is a part's, and null if it has none. `criteria` are its requirements table.

/// The identifiers of all the motions that the record keeps.
[[nodiscard]] std::vector<std::string> MotionWitnessIds(const MotionRecord* motion);
/// Of those that count against one of its criteria.
[[nodiscard]] std::vector<std::string> FaultyMotionIds(const MotionRecord* motion,
                                                       const std::vector<Criterion>& criteria);

struct MotionReplay {
  std::string text;
  bool stands = false;  ///< At least one fault is still there, or is not shown to be mended.
};

/// Each of `ids` is one of the record's.
[[nodiscard]] MotionReplay ReplayMotions(const PreparedCell& prepared, const PartRecord& record,
                                         const std::vector<std::string>& ids);

/// Names the failed criteria on motion that no kept motion stands for, such as the cycle time.
[[nodiscard]] MotionReplay UnreplayedMotionCriteria(const MotionRecord* motion,
                                                    const std::vector<Criterion>& criteria);

}  // namespace nearmiss
