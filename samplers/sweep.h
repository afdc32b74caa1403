#pragma once

#include "samplers/sampler.h"

namespace nearmiss {

/// From each base pose, each joint in turn visits its lower limit, every multiple of the step, and
/// its upper limit. Where the true verdict flips between two steps, in either envelope, the sweep
/// bisects and adds a flagged sample on each side of the boundary. A contact that lies wholly
/// between two steps gets a flagged sample too.
[[nodiscard]] std::unique_ptr<Sampler> MakeSweep(const SweepSettings& settings, const Cell& cell,
                                                 std::uint64_t seed, int index);

}  // namespace nearmiss
