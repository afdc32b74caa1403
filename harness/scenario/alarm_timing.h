#pragma once

#include "harness/scenario/motion_judge.h"
#include "oracles/api/checker.h"

namespace nearmiss {

/// Asks the checker at each cycle of a trajectory that has been judged, and finds whether it
/// alarmed before each pair's each contact. The motion's fault becomes the checker's.
void TimeAlarms(const MotionCase& motion, Checker& checker, RunMotion& run);

}  // namespace nearmiss
