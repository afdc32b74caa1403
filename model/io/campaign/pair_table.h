#pragma once

#include <algorithm>

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/robot_filter.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Fills the cell's pairs and allowed pairs from its tree, the robots' SRDF files, the [pairs]
/// table and the margins in [checker].
void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, CellDraft& draft);

// An entry of a list in [pairs] is two patterns, or a table with those as `bodies`.

[[nodiscard]] Setting PatternsOf(const Setting& entry);
/// Empty if it gives none.
[[nodiscard]] std::string ReasonOf(const Setting& entry);

/// Rigidly joined bodies are no pair. @throws InputError if a pattern matches no body.
[[nodiscard]] std::set<BodyPair> MatchPairs(const Setting& patterns, const Cell& cell);

/// In a cell's pairs or allowed pairs, which are sorted. Null if it is not there.
template <class AnyPair>
[[nodiscard]] AnyPair* FindPair(std::vector<AnyPair>& pairs, const BodyPair& bodies) {
  const auto bodies_of = [](const AnyPair& pair) { return BodyPair(pair.a, pair.b); };
  const auto found = std::ranges::lower_bound(pairs, bodies, {}, bodies_of);
  return found != pairs.end() && bodies_of(*found) == bodies ? &*found : nullptr;
}

}  // namespace nearmiss
