#pragma once

#include <limits>
#include <memory>
#include <string>

#include "base/fork_server.h"
#include "model/settings/motion_settings.h"
#include "oracles/runtime/monitor/monitor.h"

namespace nearmiss {

/// One cycle's answer.
struct MonitorAnswer {
  Level level = Level::kClear;
  double speed_scale = 1;
  std::vector<double> retreat = {};  ///< Joint velocities; empty unless it backs away.
  double distance = std::numeric_limits<double>::quiet_NaN();
  bool is_incidental = false;             ///< The level is not on account of a pair.
  const runtime::Event* event = nullptr;  ///< Lasts until the next cycle.
  std::string failure = {};               ///< If it gave no answer, why, as a clause.
};

/// A monitor under test. An instance serves one thread, and one motion after another.
class TestedMonitor {
 public:
  virtual ~TestedMonitor() = default;

  /// It forgets all that it has seen.
  virtual void Begin() = 0;
  /// @throws std::runtime_error if it cannot be started.
  [[nodiscard]] virtual MonitorAnswer Cycle(double now, const runtime::Snapshot& snapshot) = 0;
  virtual void Reset() = 0;
  virtual void Parked() {}
};

/// The arguments must outlive the results.
[[nodiscard]] std::unique_ptr<TestedMonitor> TestRuntimeMonitor(const runtime::Monitor& prototype);
/// `plugin_server` serves ServeMonitorPlugin, and is null for a command, which runs in `folder`. If
/// `is_first_of_run`, silence in its first cycle means that it cannot be started.
[[nodiscard]] std::unique_ptr<TestedMonitor> TestUsersMonitor(
    const Cell& cell, const MotionSettings& settings, const std::filesystem::path& folder,
    std::shared_ptr<ForkServer> plugin_server, bool is_first_of_run);

/// Loads the plugin, and answers the line protocol for it in `folder`. For a forked child.
void ServeMonitorPlugin(const Cell& cell, const MotionSettings& settings,
                        const std::filesystem::path& folder, int channel);

}  // namespace nearmiss
