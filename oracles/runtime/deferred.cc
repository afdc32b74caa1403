// SPDX-License-Identifier: MIT
#include <algorithm>

#include "oracles/runtime/proximity.h"
#include "oracles/runtime/scan.h"

namespace nearmiss::runtime {
namespace {

/// What is still wanted of a pair's distance in configuration `i`.
Cutoffs CutoffsFor(const Scan& scan, const Model::Test& test, double allowance, std::size_t i) {
  const double margin = test.margin + kRoundingBand;
  if (scan.answers == nullptr) return {margin + allowance + scan.still_open[i], -kInfinity, false};
  const auto is_flagged = [&](Envelope envelope) { return scan.answers->IsFlagged(scan.first + i, envelope, test.pair); };
  const double least = std::max(scan.least[kNominal][i], scan.least[kWorstCase][i] + allowance);
  if (is_flagged(kNominal)) return {least, least, false};
  return {std::max(least, is_flagged(kWorstCase) ? margin : margin + allowance), least, false};
}

}  // namespace

void MeasureDeferred(const Model& model, const Block& block, Scan& scan) {
  std::ranges::sort(scan.deferred, {}, &Scan::Deferred::lower);
  for (const auto& [lower, i, pair, host, guest] : scan.deferred) {
    const Model::Test& test = model.tests[pair];
    const double allowance = scan.with_allowances ? block.Allowance(model.mechanism.allowances[pair], i) : 0;
    Cutoffs cutoffs = CutoffsFor(scan, test, allowance, i);
    if (lower > cutoffs.apart) continue;
    const Eigen::Isometry3d X_WA = block.Pose(model.bodies[test.host].frame, i) * host->X_FG;
    const Eigen::Isometry3d X_WB = block.Pose(model.bodies[test.guest].frame, i) * guest->X_FG;
    // If the shapes cannot be the nearest, only their flags are wanted, and no depth.
    if (lower > cutoffs.overlapping) cutoffs.overlapping = -kInfinity;
    const double found = FindProximity(*host, *guest, X_WA.inverse() * X_WB, cutoffs).distance;
    scan.Record(test, allowance, i, std::max(found, lower));
  }
  scan.deferred.clear();
}

}  // namespace nearmiss::runtime
