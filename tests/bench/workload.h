#pragma once

#include <vector>

#include "harness/judge/prepared_cell.h"
#include "tests/bench/contest.h"
#include "tests/bench/peers.h"

namespace nearmiss::bench {

/// Uniform configurations of one campaign's cell, the same for every contender.
struct Workload {
  Workload(Campaign read, std::size_t count);

  [[nodiscard]] Configurations configurations() const {
    return {q, prepared.campaign.cell.joints.size()};
  }
  [[nodiscard]] const Cell& cell() const { return prepared.campaign.cell; }
  [[nodiscard]] double cap() const { return prepared.campaign.oracle.distance_cap; }
  [[nodiscard]] double tolerance() const { return prepared.campaign.oracle.cylinder_tolerance; }

  PreparedCell prepared;
  std::vector<double> q;
  std::vector<Poses> poses;
};

// Each adds its benchmarks and ratios. The workload must outlive the contest's run.
void AddOracleBenchmarks(const Workload& workload, Contest& contest);
void AddCheckerBenchmarks(const Workload& workload, Contest& contest);
void AddSplineBenchmarks(const Workload& workload, Contest& contest);
void AddCampaignBenchmarks(const Workload& workload, std::int64_t sweep_bases, Contest& contest);
/// `file` and `overrides` are those that the workload was read from.
void AddWholeRunBenchmark(const Workload& workload, const std::string& file,
                          const std::vector<std::string>& overrides, Contest& contest);

/// Prints the time and memory that the oracle needs for one mesh of about this size, and FCL's
/// time.
void CompareLoading(std::size_t triangles);

/// Prints how the peers' answers compare with ours, and returns whether the auditor upholds the
/// oracle, and the exact solids the runtime checker, wherever they differ.
[[nodiscard]] bool CheckAgreement(const Workload& workload);

/// Has the auditor re-judge close pairs, half of them bisected to within a micrometre of contact.
/// @throws exact::AuditFailure if it disagrees.
void AuditClosePairs(const PreparedCell& prepared, std::int64_t queries);

}  // namespace nearmiss::bench
