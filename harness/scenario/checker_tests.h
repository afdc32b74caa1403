#pragma once

#include "harness/judge/prepared_cell.h"
#include "harness/scenario/motion_judge.h"
#include "oracles/api/checker.h"
#include "reports/record/motion_record.h"

// The scenarios that test the checker, and no monitor.

namespace nearmiss {

/// Asks the checker at each cycle of a trajectory that has been judged, and finds whether it
/// alarmed before each pair's each contact. The motion's fault becomes the checker's.
void TimeAlarms(const MotionCase& motion, Checker& checker, RunMotion& run);

/// One search for a straight edge, no longer than the planner's step, that collides though the
/// checker alarms at neither end. Empty if it finds no contact to start from. A replay passes the
/// `edge` that was found before, which is then checked at the present step.
[[nodiscard]] std::optional<RunMotion> HuntEdge(const MotionCase& motion,
                                                const ScenarioCell& scenario_cell, Checker& checker,
                                                const std::vector<std::vector<double>>& edge);

/// For the joints of a hunt for edges, and every pair, in the worst case, as docs/planners.md
/// argues.
[[nodiscard]] ProvenStep ProveStep(const PreparedCell& prepared, const ScenarioSettings& scenario);

}  // namespace nearmiss
