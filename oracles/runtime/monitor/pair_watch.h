// SPDX-License-Identifier: MIT
#pragma once

#include <span>
#include <vector>

#include "oracles/runtime/monitor/response.h"
#include "oracles/runtime/monitor/tracker.h"

namespace nearmiss::runtime {

/// One measurement of a pair.
struct Gauged {
  Approach approach;
  Horizons ahead{};      ///< The least distance less allowance over each horizon.
  bool closing = false;  ///< Some two shapes are inside the danger distance, and closing.
  const Thresholds* thresholds = nullptr;
};

/// Decides which pairs need measuring, and measures them. A pair's last distance, less all that it
/// has travelled since, bounds its distance now; it is measured once that bound comes into range.
class PairWatch {
 public:
  /// Both must outlive this.
  PairWatch(const Layout& layout, const Tracker& tracker);

  /// Call it for each part whose mount changed.
  void Remount(int part_index);

  /// Every pair that is within twice its warning distance, or whose inflated distance is within
  /// `spare` of it. The result lasts until the next call.
  std::span<const Gauged> Refresh(bool swept, double spare);
  [[nodiscard]] int measured() const { return measured_; }

  /// Calls `visit(gauged, speed)` for each checked pair whose distance less allowance may be at
  /// most `within(thresholds, speed)`. `speed` bounds how fast it can close.
  template <class Within, class Visit>
  void ForEachWithin(bool swept, Within within, Visit visit) {
    for (int index = 0; index < std::ssize(states_); ++index) {
      const State& state = states_[index];
      if (state.thresholds == nullptr || state.is_zone) continue;
      const Outlook outlook = OutlookOf(state);
      const double range = within(*state.thresholds, outlook.speed) + outlook.allowance;
      Gauged gauged;
      if (outlook.lower <= range && Measure(index, outlook, range, swept, gauged)) {
        visit(gauged, outlook.speed);
      }
    }
  }

 private:
  struct State {
    const Thresholds* thresholds = nullptr;  ///< Null if it is not checked just now.
    double credit = 0;  ///< The last distance, plus both odometers at that time.
    int travel_a = 0;
    int travel_b = 0;
    Mechanism::Allowance allowance;
    int held_a = kNone;  ///< Parts whose held allowance is added.
    int held_b = kNone;
    int top_frame = 0;
    bool is_zone = false;
  };

  struct Outlook {
    double lower;
    double allowance;
    double speed;
  };

  /// A mover's pairs with the hashed parts near it.
  struct Neighbourhood {
    double valid_until = -kInfinity;  ///< Of its odometer plus its range.
    std::vector<int> parts;
  };

  void Configure(int index);
  [[nodiscard]] Outlook OutlookOf(const State& state) const;
  void Consider(int index, bool swept, double spare);
  void RefreshNeighbours(int mover, double spare);
  /// False if the pair is further apart than `range`.
  bool Measure(int index, const Outlook& outlook, double range, bool swept, Gauged& gauged);
  void Record(int index, const Outlook& outlook, const Convex& a, const Convex& b,
              const Approach& found, bool swept, Gauged& gauged) const;
  [[nodiscard]] double GapAhead(int index, const Convex& a, const Convex& b, const Approach& now,
                                std::size_t horizon) const;
  [[nodiscard]] double ClosingSpeed(const Approach& approach) const;

  const Layout& layout_;
  const Tracker& tracker_;
  std::vector<State> states_;
  std::vector<Neighbourhood> neighbourhoods_;
  std::vector<int> loose_;  ///< Still parts that are present, and not where the hash has them.
  std::vector<Gauged> near_;
  int measured_ = 0;
};

}  // namespace nearmiss::runtime
