// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <vector>

#include "oracles/runtime/block.h"
#include "oracles/runtime/model.h"

namespace nearmiss::runtime {

/// Metres, taken off every distance so that rounding never loses an alarm. Poses within
/// kLargestLength of the origin round by less than a hundredth of it.
constexpr double kRoundingBand = 1e-7;

/// The search of one block for near pairs: its scratch space, and its results.
struct Scan {
  explicit Scan(const Model& model) : bounds(model.bodies.size()) {}

  /// Where flags go, from `first` on. Null asks only whether there is an alarm.
  CheckerAnswers* answers = nullptr;
  std::size_t first = 0;
  bool with_allowances = true;

  /// The least distances, before the rounding band, and their pairs. The caller starts them at the
  /// cap, or at minus infinity if it wants none.
  PerEnvelope<Row> least{};
  PerEnvelope<std::array<int, kBlockSize>> least_pair{};
  /// Without `answers`: 0, or minus infinity once the configuration alarms.
  Row still_open{};

  std::vector<std::array<Row, 6>> bounds;  ///< Each body's capsule axis in the world.
  Row widest{};
  /// The configurations in which the current pair is near, packed. Entries past their number are
  /// stale, but still valid indices.
  alignas(64) std::array<std::int64_t, kBlockSize + 16> near{};
};

/// Tests every checked pair. Allocates nothing.
void ScanBlock(const Model& model, const Block& block, Scan& scan);

}  // namespace nearmiss::runtime
