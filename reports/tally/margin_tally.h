#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Counts samples by the margin at which they would alarm, for the margin curves.
class MarginTally {
 public:
  /// Margins are evenly spaced up to the cap, and further apart beyond it.
  explicit MarginTally(double checker_cap);

  void Add(const JudgedUnit& unit);
  /// Its state lies in the same object as a DistributionTally's.
  void Save(nlohmann::json& state) const;
  /// Adds another tally's state.
  void Merge(const nlohmann::json& state);
  void Finish(bool counts_masked, Statistics& statistics) const;

 private:
  /// Samples by the first of `margins_` that is enough; the last bin is for none.
  using Bins = std::vector<std::int64_t>;

  [[nodiscard]] std::size_t BinOf(double distance) const;
  [[nodiscard]] MarginCurve Curve(Envelope envelope, bool counts_masked) const;

  double checker_cap_;
  std::vector<double> margins_;
  std::size_t within_cap_;        ///< How many of them are.
  PerEnvelope<Bins> hazards_;     ///< For an alarm.
  PerEnvelope<Bins> every_pair_;  ///< For an alarm on every hazardous pair.
  PerEnvelope<Bins> clear_;       ///< All beyond the cap are in the last bin.
  PerEnvelope<Bins> far_clear_;   ///< A weighted share of those beyond the cap.
  PerEnvelope<double> safe_margin_ = {-kInfinity, -kInfinity};
  bool lacks_distances_ = false;  ///< Some answer was a bare yes or no.
  bool is_partly_older_ = false;  ///< It holds an earlier release's counts, which end at the cap.
};

}  // namespace nearmiss
