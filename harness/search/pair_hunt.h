#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/judge/prepared_cell.h"

namespace nearmiss {

/// A configuration in which the pair is a hazard and the checker does not flag it, if the `hunt`
/// sampler finds one within that many oracle queries. It prefers one with no alarm at all. The
/// result depends on the arguments alone. Callable from many threads.
[[nodiscard]] std::optional<std::vector<double>> HuntPair(const PreparedCell& prepared, int pair,
                                                          Envelope envelope, std::int64_t queries);

}  // namespace nearmiss
