#pragma once

#include "harness/judge/judge.h"
#include "tests/search/planted_faults/faults.h"

namespace nearmiss::test {

/// The index of the campaign's first sampler of this kind.
[[nodiscard]] int SamplerOfKind(const Campaign& campaign, std::string_view kind);

/// A sweep's are its samples alone.
[[nodiscard]] std::int64_t QueriesOf(const JudgedUnit& unit);

/// The unit's samples in which this checker misses a pair. If it names no pairs, a miss that an
/// alarm masks does not count.
[[nodiscard]] std::vector<std::size_t> MissesOf(Checker& checker, const JudgedUnit& unit);

/// One sampler, run unit by unit.
class Trial {
 public:
  /// `prepared` must outlive this.
  Trial(const PreparedCell& prepared, std::string_view kind);

  [[nodiscard]] bool IsOver() const { return next_ == sampler_->units(); }
  [[nodiscard]] JudgedUnit Next();
  [[nodiscard]] std::int64_t queries() const { return queries_; }
  /// Runs up to this many more units, and returns whether one of them had a miss.
  bool Catches(std::int64_t units = std::numeric_limits<std::int64_t>::max());

 private:
  int index_;
  std::unique_ptr<Sampler> sampler_;
  Judge judge_;
  std::int64_t next_ = 0;
  std::int64_t queries_ = 0;
};

/// The queries of the smallest cut of the default mix, in its own proportions, that has a miss.
/// Empty if the whole of it has none.
[[nodiscard]] std::optional<std::int64_t> QueriesOfTheMix(const PreparedCell& prepared);

}  // namespace nearmiss::test
