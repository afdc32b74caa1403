#pragma once

#include <memory>

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

struct MotionUnit;

/// A campaign's scenarios, cut into units of work that take about a second at most. A unit is a
/// pure function of the campaign and its number, timings apart.
class Scenarios {
 public:
  /// `prepared` must outlive this.
  explicit Scenarios(const PreparedCell& prepared);

  /// Zero without scenarios.
  [[nodiscard]] std::int64_t units() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Callable from many threads. @throws std::runtime_error if the run cannot go on.
  [[nodiscard]] std::shared_ptr<const MotionUnit> Run(std::int64_t unit) const;

  /// The tables that all units share.
  struct Shared;

 private:
  std::shared_ptr<const Shared> shared_;  ///< Null without scenarios.
};

/// The identifiers of the motions that `replay` can repeat.
[[nodiscard]] std::vector<std::string> MotionWitnessIds(const PartRecord& record);

struct MotionReplay {
  std::string text;
  bool stands = false;  ///< At least one fault is still there.
};

[[nodiscard]] MotionReplay ReplayMotions(const PreparedCell& prepared, const PartRecord& record,
                                         const std::vector<std::string>& ids);

}  // namespace nearmiss
