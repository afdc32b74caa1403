// SPDX-License-Identifier: MIT
#pragma once

#include <optional>
#include <vector>

#include "model/cell/monitor_settings.h"
#include "oracles/runtime/convex.h"
#include "oracles/runtime/mechanism.h"
#include "oracles/runtime/monitor/spatial_hash.h"

namespace nearmiss::runtime {

/// What a monitor knows of its cell beforehand. Immutable, so monitors may share it.
struct Layout {
  Layout(const Cell& cell, MonitorSettings given);

  enum class Role : std::uint8_t { kRobot, kObstacle, kFreePayload, kSpare, kZone };

  /// The cell's bodies, then the spare obstacles, then the zones. Shapes are in the body's frame B.
  /// In the monitor, a "part" is always one of these.
  struct Part {
    Role role = Role::kSpare;
    int robot = kNone;
    Mechanism::Mount mount = {};
    std::vector<Convex> shapes = {};
    CapsuleBound bound_B = {};
    CapsuleBound truth_B = {};
    double strain = 0;
    Mechanism::Allowance allowance = {};  ///< Against something rigid in the world.
    int flexing = kNone;                  ///< Into the mechanism's flexing bodies.
    int mover = kNone;                    ///< Into `movers`.
    bool is_hashed = false;
    std::vector<int> watches = {};
    double pose_turn = 0;  ///< The most that all its pose errors turn it.
  };

  /// A pair that may need checking.
  struct Watch {
    int a;
    int b;
    int pair = kNone;
    std::optional<double> deflection = {};
  };

  /// The allowance between two movers; only a cell with a free payload has them all.
  [[nodiscard]] const Mechanism::Allowance& Between(int mover_a, int mover_b) const;

  MonitorSettings settings;
  std::vector<Joint> joints;
  std::vector<bool> passive;
  std::size_t robots;
  std::size_t first_spare;
  std::size_t first_zone;
  std::size_t first_between;  ///< Into the mechanism's allowances.
  Mechanism mechanism;
  std::vector<int> depths;  ///< For each frame.
  int deepest = 0;

  std::vector<Part> parts;
  std::vector<Watch> watches;
  std::vector<int> movers;
  std::vector<int> moving_watches;
  /// For each mover and hashed part, their watch or kNone.
  std::vector<std::vector<int>> still_watches;
  SpatialHash hash;
  double widest_still_allowance = 0;  ///< Of the hashed parts, or of a rule.
  double widest_warning = 0;

 private:
  void AddParts(const Cell& cell);
  void AddWatch(const Watch& watch);
  void AddWatches(const Cell& cell);
  void HashStillParts();
};

}  // namespace nearmiss::runtime
