#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "samplers/sampler.h"

namespace nearmiss {

/// Assigns a cell's pairs to a sampler's units, evenly and in a shuffled order. Pairs that are out
/// of reach get a small share, which measures how near they come.
class PairSchedule {
 public:
  /// `pairs` is empty for all of them.
  PairSchedule(const SamplerContext& context, const std::vector<int>& pairs, std::int64_t units);

  [[nodiscard]] std::vector<int> PairsOf(std::int64_t unit) const;
  /// Says so if there are too few units to visit every pair.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct List {
    std::vector<int> pairs;
    std::int64_t per_unit = 0;
  };
  List near_;
  List far_;
  std::vector<std::string> warnings_;
};

/// Goes round a unit's pairs, and drops those that its first few tries all failed to reach.
class PairRounds {
 public:
  /// The more `queries` there are for each pair, the more tries it gets.
  PairRounds(const std::vector<int>& pairs, std::int64_t queries);

  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  /// Calls `reach(pair, tries_before)` for the next pair; it returns whether it made contact.
  void TryNext(const std::function<bool(int, int)>& reach);

 private:
  struct Turn {
    int pair;
    int tries = 0;
    bool reached = false;
  };
  std::vector<Turn> waiting_;
  std::size_t next_ = 0;
  std::int64_t most_tries_;
};

}  // namespace nearmiss
