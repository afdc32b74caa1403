#pragma once

#include <cstdint>
#include <functional>

#include "oracles/api/envelope.h"
#include "oracles/fit/pair_bounds.h"

namespace nearmiss::fit {

class SureAlarm;

/// Whether a pair can be a hazard anywhere within the joints' limits.
struct Separation {
  enum class Outcome : std::uint8_t { kApart, kHazard, kUndecided };

  Outcome outcome = Outcome::kUndecided;
  double clearance = 0;           ///< If it is apart: the true distance is always above this.
  double least_seen = kInfinity;  ///< The least true distance that was measured.
  std::vector<double> q;          ///< Where that was, or the hazard.
  double share_left = 1;          ///< If it is undecided: of the joints between the two bodies.
  std::int64_t boxes = 0;
};

struct SeparationBudget {
  std::int64_t boxes = 0;
  std::function<bool()> is_late = [] { return false; };
};

/// Branch and bound over the joints between a pair's bodies. Callable from many threads.
class Separator {
 public:
  explicit Separator(std::shared_ptr<const exact::ExactCell> exact_cell)
      : exact_cell_(std::move(exact_cell)), reaches_(FindReaches(*exact_cell_)) {}

  [[nodiscard]] Separation Separate(int pair, Envelope envelope,
                                    const SeparationBudget& budget) const;

  /// The same search, over only the configurations in which the alarm is not sure. So kApart says
  /// that every hazard raises it, and kHazard gives one that may not. No distances are reported.
  [[nodiscard]] Separation SeparateUnless(SureAlarm& alarm, int pair, Envelope envelope,
                                          const SeparationBudget& budget) const;

  /// The pair's δ is no greater in any configuration.
  [[nodiscard]] double GreatestDeflection(int pair) const;

 private:
  [[nodiscard]] Separation Search(SureAlarm* alarm, int pair, Envelope envelope,
                                  const SeparationBudget& budget) const;

  std::shared_ptr<const exact::ExactCell> exact_cell_;
  Reaches reaches_;
};

}  // namespace nearmiss::fit
