#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "oracles/external/isolated_checker.h"

namespace nearmiss {

/// Stands between a search and the checker, so that a failure which the search provokes is not
/// lost just because the search makes no sample of it.
class WatchedChecker final : public Checker {
 public:
  /// The checker must outlive this.
  explicit WatchedChecker(Checker& checker) : checker_(checker) {}

  [[nodiscard]] std::unique_ptr<Checker> Clone() const override { return checker_.Clone(); }
  [[nodiscard]] CheckerAbilities abilities() const override { return checker_.abilities(); }
  PerEnvelope<double> PairDistance(std::span<const double> q, int pair) override {
    return checker_.PairDistance(q, pair);
  }

  void Check(Configurations q, double distance_cap, CheckerAnswers& answers) override {
    checker_.Check(q, distance_cap, answers);
    for (const auto& [row, how] : answers.failures())
      failures_.push_back({{q[row].begin(), q[row].end()}, how});
  }

  [[nodiscard]] std::vector<external::CheckerFailure> TakeFailures() {
    return std::exchange(failures_, {});
  }

 private:
  Checker& checker_;
  std::vector<external::CheckerFailure> failures_;
};

}  // namespace nearmiss
