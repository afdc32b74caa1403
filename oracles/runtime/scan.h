// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "oracles/runtime/block.h"
#include "oracles/runtime/model.h"
#include "oracles/runtime/proximity.h"

namespace nearmiss::runtime {

/// Metres, taken off every distance so that rounding never loses an alarm. Poses within
/// kLargestLength of the origin round by less than a hundredth of it.
constexpr double kRoundingBand = 1e-7;

/// The search of one block for near pairs: its scratch space, and its results.
struct Scan {
  explicit Scan(const Model& model)
      : bounds(model.bodies.size()),
        placed_bounds(model.bodies.size() / Pack::kSize + 1),
        near_pairs(model.pair_packs.size()),
        order(kMostDeferred) {
    deferred.reserve(kMostDeferred);
  }

  /// Takes in a distance of the test's pair, in configuration `i`.
  void Record(const Model::Test& test, double allowance, std::size_t i, double distance) {
    const PerEnvelope<double> distances = {distance, distance - allowance};
    if (answers == nullptr) {
      if (distances[kWorstCase] <= test.margin + kRoundingBand) still_open[i] = -kInfinity;
      return;
    }
    for (const Envelope envelope : kEnvelopes) {
      if (distances[envelope] <= test.margin + kRoundingBand)
        answers->Flag(first + i, envelope, test.pair);
      if (std::pair(distances[envelope], test.pair) <
          std::pair(least[envelope][i], least_pair[envelope][i])) {
        least[envelope][i] = distances[envelope];
        least_pair[envelope][i] = test.pair;
      }
    }
  }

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
  /// For a block of one configuration: the same side by side, grown by each body's allowance.
  std::vector<Model::BoundPack> placed_bounds;
  Row widest{};
  /// The configurations in which the current pair is near, packed. Entries past their number are
  /// stale, but still valid indices.
  alignas(64) std::array<std::int64_t, kBlockSize + 16> near{};
  /// For a block of one configuration: the lanes of each pack of pairs that are near.
  std::vector<unsigned> near_pairs;

  /// Two shapes that need GJK, which is slow: most are ruled out by the time their turn comes.
  struct Deferred {
    double lower;
    int configuration;
    int pair;
    const Convex* host;
    const Convex* guest;
    std::array<double, 12> X_AB;  ///< Of the guest's frame G in the host's, by columns.
  };
  static constexpr std::size_t kMostDeferred = 16 * kBlockSize;
  std::vector<Deferred> deferred;
  std::vector<std::uint16_t> order;  ///< Of `deferred`.

  /// Two shapes, and how they lie.
  struct Witness {
    int pair;
    const Convex* host;
    Proximity proximity;
  };
  /// For a block of one configuration: the shapes that GJK or EPA last found to be the nearest.
  bool keeps_witness = false;
  std::optional<Witness> witness;
};

/// Empties `scan.deferred`, nearest first, with GJK and EPA.
void MeasureDeferred(const Model& model, const Block& block, Scan& scan);

/// Tests every checked pair. Allocates nothing.
void ScanBlock(const Model& model, const Block& block, Scan& scan);

}  // namespace nearmiss::runtime
