#pragma once

#include <memory>
#include <optional>

#include "harness/judge/prepared_cell.h"
#include "harness/scenario/motion_judge.h"

namespace nearmiss {

/// What all the motions of a part share. It is not changed once it is made.
struct MotionTools {
  /// The campaign must have motion settings, and `prepared_cell` must outlive this.
  explicit MotionTools(const PreparedCell& prepared_cell);
  MotionTools(const MotionTools&) = delete;
  MotionTools& operator=(const MotionTools&) = delete;

  const PreparedCell& prepared;
  const Cell& cell;
  const MotionSettings& settings;
  std::filesystem::path folder;  ///< The campaign file's.
  std::shared_ptr<ForkServer> plugin_server;
  // To be copied by each thread.
  exact::ContinuousOracle oracle;
  std::map<std::string, exact::ContinuousOracle> widened;  ///< By a scenario's tracking error.
  std::optional<Replanner> replanner;
  std::optional<runtime::Monitor> monitor;
};

/// Simulates and judges the motions of one scenario, on one thread.
class MotionRunner {
 public:
  /// If `is_first_of_run`, a monitor that does not answer at all ends the run.
  MotionRunner(const MotionTools& tools, const ScenarioSettings& scenario, std::uint64_t seed,
               bool is_first_of_run);

  /// Empty if it cannot be generated. A replay passes the waypoints that were `generated` before.
  [[nodiscard]] std::optional<RunMotion> Run(std::int64_t number,
                                             const Route::Points& generated = {});

  /// Has the auditor check the motion, with about `seconds` for instants that it picks itself, and
  /// adds the frames of its witness. @throws exact::AuditFailure if the auditor disagrees.
  void Keep(RunMotion& motion, double seconds) const;

 private:
  [[nodiscard]] std::optional<RunMotion> Move(const MotionCase& motion,
                                              const Route::Points& generated);

  const MotionTools& tools_;
  const ScenarioSettings& scenario_;
  std::uint64_t seed_;
  std::shared_ptr<exact::ContinuousOracle> oracle_;
  std::optional<Replanner> replanner_;
  std::unique_ptr<TestedMonitor> monitor_;
  std::unique_ptr<Checker> checker_;  ///< Null unless the scenario tests it.
};

}  // namespace nearmiss
