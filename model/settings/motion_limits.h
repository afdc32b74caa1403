#pragma once

#include <cstdint>
#include <optional>

namespace nearmiss {

/// `[acceptance.motion]`, with the campaign file's defaults. No limit allows a contact.
struct MotionLimits {
  std::int64_t max_missed_thresholds = 0;
  std::int64_t min_threats = 1;
  std::optional<double> max_needless_stop_rate;
  std::optional<double> min_warning_lead;
  std::optional<double> min_clearance;
  std::optional<double> max_mean_cycle_time;
  std::optional<double> max_worst_cycle_time;
  std::optional<double> min_replan_success;
  double replan_deadline = 0.5;
};

/// What a scenario that tests the checker asks of it, with the campaign file's defaults.
struct CheckerLimits {
  std::int64_t min_contacts = 1;
  std::optional<double> min_lead;
  bool require_proof = false;  ///< That the planner's step is safe.
};

}  // namespace nearmiss
