#pragma once

#include "harness/judge/prepared_cell.h"
#include "oracles/api/probe.h"
#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Answers a directed sampler's questions, on one thread.
class OracleProbe final : public Probe {
 public:
  /// All must outlive this.
  OracleProbe(const PreparedCell& prepared, exact::Oracle& oracle, Checker& checker);
  ~OracleProbe() override;

  /// Called with each sample that the unit's sampler takes.
  void Observe(std::span<const double> q, const Truth& truth);
  void NoteUnclosed();

  /// What the unit learnt, if anything. The next unit starts afresh.
  [[nodiscard]] std::shared_ptr<const SearchNotes> EndUnit();

  [[nodiscard]] PairTruth Measure(std::span<const double> q, int pair) override;
  [[nodiscard]] bool IsHazard(std::span<const double> q, Envelope envelope) override;
  [[nodiscard]] Reading Nearest(std::span<const double> q, Envelope envelope) override;
  [[nodiscard]] std::optional<std::vector<double>> HazardBetween(std::span<const double> from,
                                                                 std::span<const double> to,
                                                                 Envelope envelope,
                                                                 std::int64_t steps) override;
  [[nodiscard]] std::int64_t queries() const override;
  [[nodiscard]] Checker& checker() override { return checker_; }
  [[nodiscard]] Eigen::Vector3d OutOfModel(int body, const Eigen::Vector3d& p_BP) override;
  void NoteFalseAlarm(Envelope envelope, FalseAlarm alarm) override;
  void NoteEstimate(double probability) override;

 private:
  struct State;
  const PreparedCell& prepared_;
  exact::Oracle& oracle_;
  Checker& checker_;
  std::unique_ptr<State> state_;
};

}  // namespace nearmiss
