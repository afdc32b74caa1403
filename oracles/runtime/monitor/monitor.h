// SPDX-License-Identifier: MIT
#pragma once

#include <memory>
#include <span>

#include "oracles/runtime/monitor/response.h"
#include "oracles/runtime/monitor/snapshot.h"

namespace nearmiss::runtime {

/// The safety monitor, on each body's model. One thread may call Publish while another calls the
/// rest. Only the constructors and MakeSnapshot allocate, and nothing locks.
class Monitor {
 public:
  /// Joints that `settings.drive` does not list get the default drive.
  Monitor(const Cell& cell, const MonitorSettings& settings);
  /// A monitor of the same cell that has seen nothing yet.
  Monitor(const Monitor& other);
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  [[nodiscard]] Snapshot MakeSnapshot() const;
  /// The body number of spare obstacle `i`, which is below `max_obstacles`.
  [[nodiscard]] int SpareObstacle(int i) const;

  /// @throws std::invalid_argument if its sizes are not those of MakeSnapshot's.
  void Publish(const Snapshot& snapshot);

  /// Judges the newest snapshot. The result lasts until the next call.
  const Response& Cycle(double now);

  /// Ends an emergency stop, and starts the parking move: speeds stay low until Parked, and pairs
  /// that are still inside the stop distance may only move apart.
  void Reset();
  void Parked();

  // These are about the last valid snapshot that a cycle judged.

  /// The pair with the least distance less allowance, however far apart.
  [[nodiscard]] Approach Nearest();
  /// Whether that distance, less the inflation, is at most `threshold` for any pair.
  [[nodiscard]] bool IsImminent(double threshold);
  /// Fills `risks` with the most urgent, by `soonest`, and returns how many there are in all.
  std::size_t AtRisk(double horizon, std::span<Risk> risks);
  /// Joint velocities that separate the near pairs. False, with zeros, if no joint can.
  bool Retreat(std::span<double> velocity);
  /// The robot that holds the zone, or kNone.
  [[nodiscard]] int ZoneOwner(int zone) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace nearmiss::runtime
