#pragma once

#include <span>

#include "model/io/node.h"

namespace nearmiss {

/// A value, table or list of the resolved campaign, in two runs. A side that lacks it is null.
struct KeyChange {
  const Node* was = nullptr;
  const Node* is = nullptr;
  bool has_digests = false;  ///< Both logs have the digests of their truth.
};

/// Whether the table in safe_changes.cc knows that the change cannot weaken the evidence. In `path`
/// an entry of a list goes by its name, or else its kind.
[[nodiscard]] bool IsKnownSafe(std::span<const std::string> path, const KeyChange& change);

/// Whether two scalars mean the same, in whatever units.
[[nodiscard]] bool IsSameValue(const Node& one, const Node& other);

/// One figure spelt in two units differs in its last bits, which is no change.
[[nodiscard]] bool IsBelow(double value, double other);

}  // namespace nearmiss
