#pragma once

#include <memory>

#include "harness/judge/prepared_cell.h"

namespace nearmiss {

struct MotionTools;
struct MotionUnit;

/// The scenarios of a part, cut into units of work that take about a second at most. A unit is a
/// pure function of the campaign and its number, timings apart.
class Scenarios {
 public:
  /// `prepared` must outlive this.
  explicit Scenarios(const PreparedCell& prepared);

  /// Zero without scenarios.
  [[nodiscard]] std::int64_t units() const;
  /// Whether the results also hold for `other`, which is another checker in the same phase. A
  /// monitor's depend on what its checker makes of the model.
  [[nodiscard]] bool HoldFor(const CheckerSettings& other) const;

  /// Callable from many threads. @throws exact::AuditFailure if the auditor disagrees with the
  /// oracle, and another std::runtime_error if the run cannot go on.
  [[nodiscard]] std::shared_ptr<const MotionUnit> Run(std::int64_t unit) const;

 private:
  std::shared_ptr<const MotionTools> tools_;  ///< Null without scenarios.
};

}  // namespace nearmiss
