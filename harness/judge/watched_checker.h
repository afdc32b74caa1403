#pragma once

#include <memory>
#include <utility>
#include <vector>
#include "oracles/api/checker.h"

namespace nearmiss {

/// Stands between a search and the checker, so that a wrong answer which the search provokes is not
/// lost just because the search makes no sample of it, or because a second answer is right.
class WatchedChecker final : public Checker {
 public:
  struct Exchange {
    std::vector<double> q;
    CheckerAnswers answers;
  };

  /// The checker must outlive this.
  explicit WatchedChecker(Checker& checker) : checker_(checker) {}

  [[nodiscard]] std::unique_ptr<Checker> Clone() const override { return checker_.Clone(); }
  [[nodiscard]] CheckerAbilities abilities() const override { return checker_.abilities(); }
  PerEnvelope<double> PairDistance(std::span<const double> q, int pair) override {
    return checker_.PairDistance(q, pair);
  }

  void Check(Configurations q, double distance_cap, CheckerAnswers& answers) override {
    checker_.Check(q, distance_cap, answers);
    exchanges_.push_back({{q.values.begin(), q.values.end()}, answers});
  }

  /// Those since the last call.
  [[nodiscard]] std::vector<Exchange> TakeExchanges() { return std::exchange(exchanges_, {}); }

 private:
  Checker& checker_;
  std::vector<Exchange> exchanges_;
};

}  // namespace nearmiss
