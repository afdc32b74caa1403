#pragma once

#include "harness/scenario/motion_judge.h"
#include "oracles/api/checker.h"

namespace nearmiss {

/// One search for a straight edge, no longer than the planner's step, that collides though the
/// checker alarms at neither end. Empty if it finds no contact to start from. A replay passes the
/// `edge` that was found before, which is then checked at the present step.
[[nodiscard]] std::optional<RunMotion> HuntEdge(const MotionCase& motion,
                                                const ScenarioCell& scenario_cell, Checker& checker,
                                                const std::vector<std::vector<double>>& edge);

}  // namespace nearmiss
