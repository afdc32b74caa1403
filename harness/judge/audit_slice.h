#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// One thread's share of the audit: it hands the auditor randomly chosen samples, as they were
/// logged, for as long as that keeps within the campaign's share of the thread's time.
class AuditSlice {
 public:
  explicit AuditSlice(const PreparedCell& prepared) : prepared_(prepared) {}

  /// The unit's number seeds the choice. @throws exact::AuditFailure if the auditor disagrees.
  void Consider(const JudgedUnit& unit, double other_seconds);

  [[nodiscard]] std::int64_t samples() const { return samples_; }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  const PreparedCell& prepared_;
  std::int64_t samples_ = 0;
  double seconds_ = 0;
};

}  // namespace nearmiss
