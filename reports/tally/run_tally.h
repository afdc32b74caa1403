#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "reports/tally/judged_unit.h"
#include "reports/tally/plan.h"
#include "reports/tally/row_sample.h"

namespace nearmiss {

struct MotionUnit;
struct UntestedPair;

/// What the work cost.
struct Effort {
  /// Of each session, by name. Ranks share one; shards and resumptions have their own.
  std::map<std::string, double> wall_seconds;
  int threads = 0;  ///< The most in one process.
  int processes = 0;
  std::int64_t audited_samples = 0;
  double oracle_seconds = 0;
  double checker_seconds = 0;
  double audit_seconds = 0;
  double other_seconds = 0;
};

/// How a run ended.
struct Ending {
  std::string problem;  ///< Empty if it did all its work, or reached its time limit.
  bool audited_witnesses = false;
};

/// Every tally of a run. Each process keeps one for its own units, and their sum is the run's.
class RunTally {
 public:
  /// The plan must outlive this.
  explicit RunTally(const Plan& plan);
  ~RunTally();

  void Add(int part, const JudgedUnit& unit);
  void Add(int part, const MotionUnit& unit);
  /// A failure of the checker outside the samples, as in the study of a witness.
  void AddUnsampledFailure(int part, std::vector<double> q, std::string how);

  [[nodiscard]] std::string Save() const;
  /// @throws std::runtime_error if the bytes are not the state of a RunTally with this plan.
  void Merge(std::string_view saved);

  [[nodiscard]] std::int64_t UnitsDone(int part, int sampler) const;
  [[nodiscard]] std::int64_t SamplesDone(int part, int sampler) const;
  [[nodiscard]] bool HasWorkLeft() const;
  [[nodiscard]] std::int64_t NominalMisses() const;

  /// A part's findings, for the harness to measure.
  [[nodiscard]] std::vector<Finding*> Findings(int part);
  /// For each part, its rows if its log is bounded.
  [[nodiscard]] std::vector<KeptRows> SampledRows();
  /// Null until the closing steps make one.
  [[nodiscard]] std::shared_ptr<const ProofRecord>& Proof(int part);
  /// Copies, the most severe first.
  [[nodiscard]] std::vector<Finding> RankedFindings(int part) const;
  /// Keeps the studies that were added to those copies.
  void KeepStudies(int part, const std::vector<Finding>& studied);
  /// The excluded pairs that no sample showed to be a hazard, and that no search has decided. The
  /// verdict waits for these. It forgets their earlier searches, which may have been shorter.
  [[nodiscard]] std::vector<int> BeginSearchOfExclusions(int part);
  /// Those, and the pairs that no sample came near, less the ones that a search has decided.
  [[nodiscard]] std::vector<int> PairsToSearch(int part) const;
  void AddSearchedPairs(int part, const std::map<int, UntestedPair>& results);
  /// The studies alone, for the journal. Loading passes over those whose witness has changed.
  [[nodiscard]] std::string SaveStudies();
  void LoadStudies(std::string_view saved);

  /// The record of the whole run, with its verdict. Call it last, and once.
  [[nodiscard]] RunRecord Close(const Ending& ending);

  Effort effort;
  /// If the auditor ever disagreed with the oracle, no later work can make the run complete.
  std::string audit_failure;
  /// A stop or the time limit cut the closing steps short. Resuming finishes them.
  bool lacks_audit = false;
  bool lacks_exclusions = false;
  bool lacks_studies = false;

 private:
  struct Part;

  const Plan& plan_;
  std::vector<std::unique_ptr<Part>> parts_;
};

}  // namespace nearmiss
