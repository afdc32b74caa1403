#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/tally/sample_block.h"

namespace nearmiss {

/// A sample's sampler, unit and place in the unit.
using RowOrigin = std::array<std::int64_t, 3>;
/// One row each.
using KeptRows = std::map<RowOrigin, SampleColumns>;

/// The rows of a log whose size is bounded: every witness, and a few of each sampler, outcome and
/// pair. Those are the ones with the lowest lots, so they are the same however the work is split.
class RowSample {
 public:
  /// Without `rows_per_group`, this keeps nothing.
  RowSample(std::int64_t rows_per_group, std::uint64_t seed)
      : rows_per_group_(rows_per_group), seed_(seed) {}

  /// The findings are those of a tally that has just taken the unit.
  void Add(const JudgedUnit& unit, const std::vector<Finding*>& findings);

  [[nodiscard]] std::string Save(const std::vector<Finding*>& findings) const;
  /// Adds another sample's saved state.
  void Merge(std::string_view saved);

  [[nodiscard]] KeptRows Rows(const std::vector<Finding*>& findings) const;

 private:
  /// The sampler, each envelope's outcome, whether a miss is masked, and the nearest pair.
  using Group = std::array<std::int32_t, 5>;
  struct Ticket {
    double lot;
    RowOrigin origin;
    auto operator<=>(const Ticket&) const = default;
  };

  /// Where the row goes; null if the group has enough with lower lots.
  [[nodiscard]] std::string* Admit(const Group& group, const Ticket& ticket);

  std::int64_t rows_per_group_;
  std::uint64_t seed_;
  std::map<Group, std::map<Ticket, std::string>> drawn_;
  std::map<RowOrigin, std::string> witnesses_;  ///< Former ones too.
};

}  // namespace nearmiss
