#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <tuple>
#include <vector>

#include "reports/tally/judged_unit.h"

namespace nearmiss {

/// Finds the dominant pairs, and the counts without them, in one pass over the random samples.
class DominanceTally {
 public:
  explicit DominanceTally(std::size_t pairs);

  void Add(const JudgedUnit& unit);
  void Save(nlohmann::json& state) const;
  /// Adds another tally's state.
  void Merge(const nlohmann::json& state);
  void Finish(Statistics& statistics) const;

 private:
  /// The hazardous and the flagged pairs of a sample. Pairs that cannot be dominant are lumped
  /// together, so that there are few different patterns.
  struct Pattern {
    std::vector<int> hazards;
    std::vector<int> alarms;
    bool lumped_miss = false;  ///< A lumped pair is a hazard and is not flagged.
    bool operator<(const Pattern& other) const {
      return std::tie(hazards, alarms, lumped_miss) <
             std::tie(other.hazards, other.alarms, other.lumped_miss);
    }
  };
  struct PairTotals {
    PerEnvelope<std::int64_t> hazards{};
    PerEnvelope<std::int64_t> alarms{};
  };

  void ChooseCandidates();
  void Lump(Pattern& pattern) const;

  std::int64_t samples_ = 0;
  std::vector<PairTotals> totals_;
  std::vector<bool> is_candidate_;
  bool has_candidates_ = true;
  bool has_chosen_ = false;
  PerEnvelope<std::map<Pattern, std::int64_t>> patterns_;
};

}  // namespace nearmiss
