#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/settings/motion_settings.h"
#include "reports/record/run_record.h"

namespace nearmiss {

struct MotionUnit;

/// Gathers the scenarios' results. Units come in any order, and may be split between any number of
/// tallies; the result must be the same, bit for bit, and the size must not grow with the run.
class MotionTally {
 public:
  /// `settings` is null if the campaign has no motion.
  explicit MotionTally(const MotionSettings* settings);
  /// Starts from a saved state.
  explicit MotionTally(std::string_view saved);

  void Add(const MotionUnit& unit);

  [[nodiscard]] std::string Save() const;
  /// Adds another tally's saved state.
  void Merge(std::string_view saved);

  /// Sets `record.motion`, also if only some of the units were added.
  void Finish(PartRecord& record) const;

 private:
  std::shared_ptr<MotionRecord> motion_;  ///< Null if the campaign has no motion.
};

}  // namespace nearmiss
