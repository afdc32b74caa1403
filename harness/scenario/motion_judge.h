#pragma once

#include "harness/scenario/simulation.h"

namespace nearmiss {

struct JudgedMotion {
  ScenarioRecord figures;  ///< Of this motion alone, without a witness.
  MotionWitness witness;   ///< Without its frames.
  std::vector<PerEnvelope<exact::MotionTruth>> truths = {};  ///< For each segment.
};

struct RunMotion {
  Simulated simulated;  ///< It has no segment if a hunt for an edge found none.
  JudgedMotion judged;
};

/// Judges a simulated motion with the continuous oracle. `unmonitored` is the same motion with no
/// monitor, or null for a trajectory.
[[nodiscard]] JudgedMotion JudgeMotion(const MotionCase& motion, const Simulated& simulated,
                                       const Simulated* unmonitored);

/// Adds the frames, levels and events that the report draws.
void AddFrames(const MotionCase& motion, const Simulated& simulated, const Cell& described,
               MotionWitness& witness);

}  // namespace nearmiss
