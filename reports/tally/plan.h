#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/record/run_record.h"

namespace nearmiss {

/// Stands for the scenarios where a sampler's index is expected.
constexpr int kScenarios = -1;

/// One checker in one phase, before any work.
struct PlannedPart {
  PartRecord record;

  double checker_cap = 0;
  std::int64_t most_studies = std::numeric_limits<std::int64_t>::max();  ///< Of its findings.
  std::string search;  ///< The state of an empty SearchTally.
  std::int64_t scenario_units = 0;
  std::string motion;  ///< The state of an empty MotionTally.
};

/// All that it takes to turn stored work into a log and a verdict, without the campaign's files.
struct Plan {
  std::vector<PlannedPart> parts;
  bool is_shard = false;

  // A journal adds to the log in its folder only if they have one `run`, and it is the later one.
  std::string run;
  std::int64_t generation = 0;

  [[nodiscard]] const PartRecord& first() const { return parts.front().record; }
  /// Of the whole campaign.
  [[nodiscard]] std::int64_t Units(int part, int sampler) const;
  /// This shard has that unit, and every `shard.count`th after it.
  [[nodiscard]] std::int64_t FirstUnit(int sampler) const;
  [[nodiscard]] std::int64_t UnitsOfShard(int part, int sampler) const;
  /// Sets the shard of every part.
  void SetShard(const std::optional<Shard>& shard);
};

/// A name that no other run has.
[[nodiscard]] std::string NewRunName();

[[nodiscard]] std::string SavePlan(const Plan& plan);
/// @throws std::runtime_error if the bytes are no plan.
[[nodiscard]] Plan LoadPlan(std::string_view bytes);

}  // namespace nearmiss
