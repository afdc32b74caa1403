// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "model/cell/monitor_settings.h"
#include "oracles/api/envelope.h"

namespace nearmiss::runtime {

/// How bodies A and B lie. Spare obstacles, and then zones, are numbered after the cell's bodies.
struct Approach {
  int body_a = kNone;  ///< kNone if nothing is near.
  int body_b = kNone;
  int pair = kNone;  ///< In the cell; kNone with a spare obstacle or a zone.
  CheckClass check_class = CheckClass::kEnvironment;
  double distance = kInfinity;  ///< Between the models; minus the depth if they overlap.
  double allowance = 0;         ///< For deflection and the sensors' noise.
  double inflation = 0;         ///< For the travel until a pause would be complete.
  double closing_speed = 0;
  Eigen::Vector3d p_WA = Eigen::Vector3d::Zero();
  Eigen::Vector3d p_WB = Eigen::Vector3d::Zero();
  Eigen::Vector3d n_W = Eigen::Vector3d::UnitZ();  ///< Moving B along it separates them fastest.

  [[nodiscard]] double WorstCase() const { return distance - allowance; }
};

/// A pair that could reach its danger distance within a horizon, if the joints keep their speeds.
struct Risk {
  Approach approach;
  double soonest = 0;   ///< Seconds; it cannot be sooner.
  double expected = 0;  ///< At the present closing speed; infinite if they are moving apart.
};

enum class Alarm : std::uint8_t {
  kNoAlarm,
  kProximity,
  kZone,
  kStale,
  kInvalid,
  kSingularity,
  kJointLimit
};

[[nodiscard]] constexpr const char* NameOf(Alarm alarm) {
  return std::array{"",
                    "proximity",
                    "zone",
                    "stale input",
                    "invalid input",
                    "singularity",
                    "joint limit"}[static_cast<std::size_t>(alarm)];
}

/// A change of level.
struct Event {
  double time = 0;
  Level from = Level::kClear;
  Level to = Level::kClear;
  Alarm alarm = Alarm::kNoAlarm;
  Approach approach;  ///< The pair that set the level, or else the nearest.
  std::vector<double> q;
  int phase = 0;
  std::vector<double> distances;  ///< Unfiltered, of the cycles up to this one, oldest first.
};

struct Response {
  Level level = Level::kClear;
  Alarm alarm = Alarm::kNoAlarm;  ///< What set the level.
  double speed_scale = 1;         ///< Of the planned speed; always 1 in alarm-only mode.
  /// The least distance less its allowance, up to twice the warning distance. It falls at once, and
  /// rises smoothly.
  double distance = 0;
  Approach nearest;            ///< Among the pairs within that range.
  bool backs_away = false;     ///< Monitor::Retreat should steer, once the arms are at rest.
  int singular_robot = kNone;  ///< A moving robot that is near a singularity.
  int limited_joint = kNone;   ///< A joint that is heading beyond its soft limit.
  int measured_pairs = 0;
  const Event* event = nullptr;  ///< If the level changed. It lasts until the next change.
};

}  // namespace nearmiss::runtime
