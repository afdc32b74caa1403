// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "model/cell/response_level.h"

namespace nearmiss {

// The initialisers on this page are the campaign file's defaults.

/// The distances at or below which each level begins. None is above the one before.
struct Thresholds {
  double warn = 0.030;
  double slow = 0.015;
  double danger = 0.0075;
  double stop = 0.003;

  /// In the proportions of the defaults, with `warn` the sum of the error budgets.
  [[nodiscard]] static Thresholds FromBudget(double control, double model, double numeric) {
    const double sum = control + model + numeric;
    return {sum, sum / 2, sum / 4, sum / 10};
  }

  [[nodiscard]] double Of(Level level) const {
    return std::array{warn, warn, slow, danger, stop}[static_cast<std::size_t>(level)];
  }
};

enum class CheckClass : std::uint8_t { kSelf, kArmToArm, kEnvironment };
inline constexpr std::array kCheckClassNames = {"self", "arm_to_arm", "environment"};

/// Each body's robot, or its holder's, or kNone.
[[nodiscard]] constexpr CheckClass ClassOf(int robot_a, int robot_b) {
  if (robot_a == kNone || robot_b == kNone) return CheckClass::kEnvironment;
  return robot_a == robot_b ? CheckClass::kSelf : CheckClass::kArmToArm;
}

struct ClassSettings {
  bool enabled = true;
  Thresholds thresholds;
};

/// A box that only one of `robots` may occupy at a time.
struct Zone {
  std::string name;
  Shape box_W;
  std::vector<int> robots;
};

/// A joint's limits, in radians or metres and seconds.
struct JointDrive {
  double speed = 0.5;
  double acceleration = 2;
  double braking = 6;  ///< In an emergency stop.
};

/// How the robots follow commands.
struct DriveSettings {
  std::vector<JointDrive> joints;  ///< One for each joint.
  double reaction = 0.02;          ///< From a cycle's answer to its effect.
  /// Seconds. After an emergency stop each joint swings by this times the speed that it had.
  double swing = 0;
  double swing_period = 1;
  double swing_damping = 0.1;
  double noise = 0;  ///< The most that a robot joint's reading is off.
};

enum class Inflation : std::uint8_t { kOff, kSpeed, kSwept };

struct MonitorSettings {
  double cycle = 0.02;
  std::array<ClassSettings, kCheckClassNames.size()> classes;
  std::map<int, Thresholds> rules;  ///< By pair; they replace the class's thresholds.
  double hysteresis = 0.005;
  bool envelope = true;
  bool alarm_only = false;
  double slow_speed = 0.25;  ///< Of the planned speed.

  Inflation inflation = Inflation::kSpeed;
  double inflation_cycles = 2;
  bool braking = true;  ///< The inflation also covers the reaction, the braking and the swing.
  DriveSettings drive;

  bool staleness = true;
  double stale_cycles = 2.5;

  double hash_cell = 0.5;
  int max_obstacles = 8;  ///< That can be added while it runs.
  int history = 25;       ///< Cycles of distances in an event.

  double filter_time = 0.05;  ///< These two slow the rise of the reported distance, never its fall.
  double filter_rate = 0.5;

  double singularity = 0.01;  ///< A Jacobian's least singular value, with lengths in arm lengths.
  double soft_limit = 0.01;   ///< Of a joint's range, at each end.

  double retreat_speed = 0.05;  ///< 0 never backs away.
  std::vector<int> held_tools;  ///< Robots whose last link keeps its pose in backing away.
  std::vector<Zone> zones;

  /// Null if the class is not checked.
  [[nodiscard]] const Thresholds* ThresholdsOf(int pair, CheckClass check_class) const {
    const ClassSettings& settings = classes[static_cast<std::size_t>(check_class)];
    if (!settings.enabled) return nullptr;
    const auto rule = rules.find(pair);
    return rule == rules.end() ? &settings.thresholds : &rule->second;
  }
};

/// For each joint, whether it belongs to a free payload, so that no controller can stop it.
[[nodiscard]] inline std::vector<bool> PassiveJoints(const Cell& cell) {
  std::vector<bool> passive(cell.joints.size());
  for (const Body& body : cell.bodies) {
    if (body.kind != BodyKind::kPayload || body.robot != kNone) continue;
    for (int link = body.link; link != 0; link = cell.links[link].parent) {
      if (cell.links[link].motion != Motion::kFixed) passive[cell.links[link].joint] = true;
    }
  }
  return passive;
}

}  // namespace nearmiss
