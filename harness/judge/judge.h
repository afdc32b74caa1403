#pragma once

#include "harness/judge/oracle_probe.h"
#include "harness/judge/prepared_cell.h"
#include "harness/judge/watched_checker.h"
#include "reports/tally/judged_unit.h"
#include "samplers/sampler.h"

namespace nearmiss {

class Diagnoser;

/// Puts configurations to the oracle and the checker, and explains each miss. An instance serves
/// one thread.
class Judge final : private SampleSink {
 public:
  /// `prepared` must outlive this.
  explicit Judge(const PreparedCell& prepared);
  ~Judge() override;

  /// The result depends on the arguments alone, latencies apart.
  [[nodiscard]] JudgedUnit JudgeUnit(const Sampler& sampler, int sampler_index, std::int64_t unit);
  [[nodiscard]] JudgedUnit JudgeOne(std::span<const double> q);
  /// A sample for each wrong answer that `checker()` has given since the last unit.
  [[nodiscard]] JudgedUnit JudgeEarlierAnswers();
  void ForgetEarlierAnswers() { static_cast<void>(watched_.TakeExchanges()); }

  // JudgeUnit in two steps, so that checkers can share the first, and units the second.

  /// The samples and the oracle's answers.
  [[nodiscard]] JudgedUnit Sample(const Sampler& sampler, int sampler_index, std::int64_t unit);
  /// What the answers are needed for. Each does less than the last, and gives the same counts.
  enum class Need : std::uint8_t { kReport, kVerdict, kCounts };
  /// Puts the units to the checker as one batch. For more than counts, it explains each miss. One
  /// that is milder than an earlier miss of its finding may have only a bound for its distance, so
  /// no unit may be counted without those that were checked before it.
  void Check(std::span<JudgedUnit> units, Need need = Need::kReport);

  [[nodiscard]] exact::Oracle& oracle() { return oracle_; }
  [[nodiscard]] Checker& checker() { return watched_; }
  [[nodiscard]] double oracle_seconds() const { return oracle_seconds_; }
  [[nodiscard]] double checker_seconds() const { return checker_seconds_; }

 private:
  PerEnvelope<bool> Take(std::span<const double> q, SampleTag tag) override;
  bool IsHazard(std::span<const double> q, Envelope envelope) override;
  void NoteUnclosed() override { probe_.NoteUnclosed(); }
  Probe* probe() override { return &probe_; }

  void Begin(int sampler_index);
  PerEnvelope<bool> TakeAsGiven(std::span<const double> q, SampleTag tag);
  void CheckAlone(JudgedUnit& unit);
  void KeepWrongAnswers(bool every_one);
  [[nodiscard]] std::vector<std::pair<int, Envelope>> MissedIn(std::span<const double> q,
                                                               const CheckerAnswers& answers,
                                                               std::size_t row);
  void KeepWorse(JudgedUnit& unit, std::size_t i, const CheckerAnswers& other) const;
  void AskChecker(std::span<JudgedUnit> units);
  void UncapDistances(JudgedUnit& unit);
  void MeasureFarSamples(JudgedUnit& unit);
  void CheckSingly(JudgedUnit& unit);
  void FindMisses(JudgedUnit& unit, std::size_t i, Need need);
  [[nodiscard]] Miss ExplainMiss(const JudgedUnit& unit, std::size_t i, Envelope envelope,
                                 const Hazard& hazard);
  [[nodiscard]] PerEnvelope<double> AskDistance(const JudgedUnit& unit, const Miss& miss);
  [[nodiscard]] double MarginOfFlagged(const JudgedUnit& unit, std::size_t i, Envelope envelope,
                                       int pair);
  [[nodiscard]] Cause CauseOf(std::span<const double> q, const Hazard& hazard, Envelope envelope);
  [[nodiscard]] bool IsAlarmInsideMargin(const JudgedUnit& unit, std::size_t i);

  const PreparedCell& prepared_;
  const Cell& cell_;
  bool flexes_;
  exact::Oracle oracle_;
  exact::Oracle model_oracle_;
  exact::Oracle verdict_oracle_;  ///< It measures no distance.
  std::unique_ptr<Checker> checker_;
  CheckerAbilities abilities_;
  WatchedChecker watched_;
  OracleProbe probe_;
  std::unique_ptr<Diagnoser> diagnoser_;  ///< Made for the first sampled unit.
  CheckerAnswers scratch_;
  JudgedUnit unit_;  ///< The one being sampled.
  /// By finding, and by whether the miss was renamed.
  std::map<std::tuple<Envelope, int, Cause, bool>, double> worst_distances_;
  double oracle_seconds_ = 0;
  double checker_seconds_ = 0;
};

}  // namespace nearmiss
