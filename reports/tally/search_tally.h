#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/settings/search_settings.h"
#include "reports/record/search_record.h"
#include "reports/tally/judged_unit.h"
#include "samplers/sampler.h"

namespace nearmiss {

/// Gathers coverage. Units come in any order, and may be split between any number of
/// tallies; the result must be the same, bit for bit, and the size must not grow with the run.
class SearchTally {
 public:
  /// The record's cell and samplers must be filled in. It must outlive this.
  SearchTally(const Cell& cell, const SearchSettings& settings, const Samplers& samplers,
              const PartRecord& record);
  /// Starts from a saved state.
  SearchTally(std::string_view saved, const PartRecord& record);

  void Add(const JudgedUnit& unit);

  [[nodiscard]] std::string Save() const;
  /// Adds another tally's saved state.
  void Merge(std::string_view saved);

  [[nodiscard]] std::vector<int> PairsNeverNear() const { return search_.PairsNeverNear(); }
  [[nodiscard]] const PairCoverage& CoverageOf(int pair) const { return search_.pairs[pair]; }

  /// Sets `record.search`, also if only some of the units were added.
  void Finish(PartRecord& record) const;

 private:
  /// Sums of replicates' mantissas, and of their squares, by binary exponent. Being integers, they
  /// do not depend on the order.
  using ExactSums = std::map<int, std::array<std::int64_t, 2>>;

  void AddJoints(const JudgedUnit& unit);
  void AddPairs(const JudgedUnit& unit);
  void AddNotes(const SearchNotes& notes, int sampler);

  const PartRecord* record_;
  SearchRecord search_;
  std::vector<ExactSums> sums_;  // For each sampler.
};

}  // namespace nearmiss
