#pragma once

#include "harness/run/closing.h"
#include "reports/record/variation_record.h"

namespace nearmiss {

/// The run of one value of a variation. It ends with the verdict that a run of its own would have,
/// and leaves out the work that cannot change that.
class ValueRun {
 public:
  /// `job` must outlive this.
  ValueRun(std::string value, const Job& job);

  /// The shared streams add to it first.
  [[nodiscard]] RunTally& tally() { return tally_; }

  /// Does what is left after those: the samplers that steer by the checker, and the closing steps.
  /// `journal` is never written. Returns why it ended early, unless that was the time limit.
  [[nodiscard]] std::string Finish(const Journal& journal, const TimeLimit& limit);
  [[nodiscard]] bool is_finished() const { return is_finished_; }

  /// As it stands. Until it is finished it is not accepted, and `unfinished` says why.
  [[nodiscard]] VariedValue Row(const std::string& unfinished) const;

 private:
  [[nodiscard]] RunRecord Record(const std::string& problem) const;
  [[nodiscard]] bool IsRejectedByCounts() const;
  [[nodiscard]] bool IsRejectedByDeflection();

  std::string value_;
  const Job& job_;
  RunTally tally_;
  bool is_finished_ = false;
};

}  // namespace nearmiss
