#pragma once

#include <limits>
#include <map>
#include <optional>

#include "reports/log/journal.h"

namespace nearmiss {

/// One sampler's work from several sources, in pieces, in the order of the pieces' first units.
class MergedWork {
 public:
  static constexpr std::int64_t kNoUnit = std::numeric_limits<std::int64_t>::max();

  MergedWork(WorkSources& sources, int part, int sampler);

  /// The unit `marked`, and any unit with rows, comes after all earlier units and before all later
  /// ones. Elsewhere pieces may interleave, so that a merge of shards takes no time for each unit.
  /// @throws std::runtime_error if a unit comes twice.
  [[nodiscard]] std::optional<SampleBlock> Next(std::int64_t marked);

 private:
  void Refill(std::size_t source);
  [[nodiscard]] SampleBlock Begin();

  WorkSources& sources_;
  /// By their next units: each source's next run, and what is left of the runs that have begun.
  std::multimap<std::int64_t, std::pair<std::size_t, SampleBlock>> waiting_;
  std::multimap<std::int64_t, UnitRun> begun_;
  std::int64_t latest_ = -1;    ///< The first unit of the last piece.
  std::int64_t furthest_ = -1;  ///< The last unit of any run that has begun.
  std::int64_t stride_ = 0;
  std::int64_t mixed_until_ = -1;  ///< Beyond this unit, all runs that have begun have `stride_`.
};

}  // namespace nearmiss
