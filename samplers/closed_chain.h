#pragma once

#include <optional>
#include <vector>

#include "model/cell/cell.h"
#include "samplers/random_stream.h"

// Where two arms hold one payload, only the configurations that close the chain exist. Each of
// these is a pure function of its arguments, and changes nothing in a cell with no such chain.

namespace nearmiss {

/// For each joint, whether it lies between the two holders of a payload.
[[nodiscard]] std::vector<bool> ChainJoints(const Cell& cell);

/// The joints, and all of the chain's if any of those is among them, since it moves as a whole.
[[nodiscard]] std::vector<bool> WithChain(const Cell& cell, std::vector<bool> joints);

/// Moves `q` onto the chain, by short steps of the joints that are not `locked`. Returns false, and
/// leaves it somewhere else, if that fails.
[[nodiscard]] bool CloseChain(const Cell& cell, std::vector<double>& q,
                              std::vector<bool> locked = {});

/// Draws uniformly within the limits and closes the chain from there, until that succeeds. Any pose
/// of the chain can result, on any branch, though not all are equally likely.
/// @throws std::runtime_error if the chain seems not to close at all.
void DrawOnChain(const Cell& cell, RandomStream& random, std::vector<double>& q);

/// A pose of the chain in which the pair's bodies lie to each other as in `q`, if one is found.
[[nodiscard]] std::optional<std::vector<double>> CloseAroundPair(const Cell& cell, int pair,
                                                                 std::vector<double> q);

}  // namespace nearmiss
