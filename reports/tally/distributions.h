#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Gathers what the report plots, in bins, so that its size does not grow with the run.
class DistributionTally {
 public:
  /// Distances are binned up to these caps.
  DistributionTally(std::vector<JointRecord> joints, double oracle_cap, double checker_cap);

  void Add(const JudgedUnit& unit);
  void Save(nlohmann::json& state) const;
  /// Adds another tally's state.
  void Merge(const nlohmann::json& state);
  void Finish(Statistics& statistics) const;

 private:
  void AddToStrip(const JudgedUnit& unit, std::size_t i);
  void AddDistances(const Reading& truth, const Reading& answer);
  void AddLatency(double seconds);

  std::vector<JointRecord> joints_;
  double oracle_cap_;
  double checker_cap_;
  std::vector<SweepStrip> strips_;
  DistanceGrid grid_;
  std::optional<double> overstatement_;
  Latency latency_;
  double total_latency_ = 0;
};

}  // namespace nearmiss
