// SPDX-License-Identifier: MIT
#include "oracles/runtime/deferred.h"

#include <algorithm>
#include <numeric>

namespace nearmiss::runtime {
namespace {

constexpr std::size_t kMostToSortExactly = 32;
constexpr std::size_t kFewestForLanes = 3;

Eigen::Isometry3d PoseOf(const Scan::Deferred& shapes) {
  Eigen::Isometry3d X_AB;
  X_AB.affine() = Eigen::Map<const Eigen::Matrix<double, 3, 4>>(shapes.X_AB.data());
  X_AB.makeAffine();
  return X_AB;
}

double RadiiOf(const Scan::Deferred& shapes) { return shapes.host->radius + shapes.guest->radius; }

/// Order only saves time, so counting into bins is enough.
void OrderByBins(const std::vector<Scan::Deferred>& deferred, std::span<std::uint16_t> order) {
  constexpr int kBins = 256;
  double least = kInfinity;
  double most = -kInfinity;
  for (const Scan::Deferred& shapes : deferred) {
    least = std::min(least, shapes.lower);
    most = std::max(most, shapes.lower);
  }
  const double scale = (kBins - 1) / std::max(most - least, kConvergence);
  const auto bin_of = [&](const Scan::Deferred& shapes) {
    return static_cast<int>((shapes.lower - least) * scale);
  };
  std::array<std::uint16_t, kBins + 1> starts{};
  for (const Scan::Deferred& shapes : deferred) ++starts[bin_of(shapes) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t i = 0; i < deferred.size(); ++i) {
    order[starts[bin_of(deferred[i])]++] = static_cast<std::uint16_t>(i);
  }
}

}  // namespace

DeferredQueue::DeferredQueue(const Model& model, const Block& block, Scan& scan)
    : model_(model), block_(block), scan_(scan) {
  const std::span order = std::span(scan.order).first(scan.deferred.size());
  if (order.size() <= kMostToSortExactly) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint16_t i) { return scan.deferred[i].lower; });
  } else {
    OrderByBins(scan.deferred, order);
  }
}

double DeferredQueue::AllowanceOf(const Scan::Deferred& shapes) const {
  return scan_.with_allowances
             ? block_.Allowance(model_.mechanism.allowances[shapes.pair], shapes.configuration)
             : 0;
}

Cutoffs DeferredQueue::CutoffsFor(const Scan::Deferred& shapes) const {
  const std::size_t i = shapes.configuration;
  const double allowance = AllowanceOf(shapes);
  const double margin = model_.tests[shapes.pair].margin + kRoundingBand;
  if (scan_.answers == nullptr)
    return {margin + allowance + scan_.still_open[i], -kInfinity, false};
  const auto is_flagged = [&](Envelope envelope) {
    return scan_.answers->IsFlagged(scan_.first + i, envelope, shapes.pair);
  };
  const double least = std::max(scan_.least[kNominal][i], scan_.least[kWorstCase][i] + allowance);
  if (is_flagged(kNominal)) return {least, least, scan_.keeps_witness};
  return {std::max(least, is_flagged(kWorstCase) ? margin : margin + allowance), least,
          scan_.keeps_witness};
}

void DeferredQueue::Record(const Scan::Deferred& shapes, double distance) {
  scan_.Record(model_.tests[shapes.pair], AllowanceOf(shapes), shapes.configuration,
               std::max(distance, shapes.lower));
}

void DeferredQueue::Record(const Scan::Deferred& shapes, const Proximity& found, double cutoff) {
  if (scan_.keeps_witness && found.distance < std::min(cutoff, scan_.least[kNominal][0])) {
    scan_.witness = {shapes.pair, shapes.host, found};
  }
  Record(shapes, found.distance);
}

DeferredQueue::Job DeferredQueue::JobFor(const Scan::Deferred& shapes) const {
  const Cutoffs cutoffs = CutoffsFor(shapes);
  const double radii = RadiiOf(shapes);
  return {&shapes, cutoffs.apart + radii,
          shapes.lower > cutoffs.overlapping ? -kInfinity : cutoffs.overlapping + radii,
          (scan_.answers == nullptr ? cutoffs.apart : model_.tests[shapes.pair].margin) + radii};
}

bool DeferredQueue::Next(Job& job) {
  while (size() > 0) {
    job = JobFor(scan_.deferred[scan_.order[next_++]]);
    if (job.shapes->lower + RadiiOf(*job.shapes) <= job.apart) return true;
  }
  return false;
}

void DeferredQueue::FinishApart(const Scan::Deferred& shapes, double core_gap) {
  Record(shapes, core_gap - RadiiOf(shapes));
}

void DeferredQueue::FinishOverlapping(const Scan::Deferred& shapes, double core_gap,
                                      const Simplex& last) {
  const double radii = RadiiOf(shapes);
  const Cutoffs cutoffs = CutoffsFor(shapes);
  // If the shapes cannot be the nearest, only their flags are wanted, and no depth.
  if (std::max(shapes.lower, core_gap - radii) > cutoffs.overlapping) {
    Record(shapes, core_gap - radii);
    return;
  }
  const Eigen::Isometry3d X_AB = PoseOf(shapes);
  const Proximity cores = FindPenetration({*shapes.host, *shapes.guest, X_AB},
                                          cutoffs.overlapping + radii, cutoffs.finds_points, &last);
  Record(shapes, WithRadii(cores, *shapes.host, *shapes.guest), cutoffs.overlapping);
}

void DeferredQueue::Solve(const Scan::Deferred& shapes) {
  Cutoffs cutoffs = CutoffsFor(shapes);
  if (shapes.lower > cutoffs.overlapping) cutoffs.overlapping = -kInfinity;
  Record(shapes, FindProximity(*shapes.host, *shapes.guest, PoseOf(shapes), cutoffs),
         cutoffs.overlapping);
}

void MeasureDeferred(const Model& model, const Block& block, Scan& scan) {
  DeferredQueue queue(model, block, scan);
  if (queue.size() >= kFewestForLanes) SolveInLanes(queue);
  for (DeferredQueue::Job job{}; queue.Next(job);) queue.Solve(*job.shapes);
  scan.deferred.clear();
}

}  // namespace nearmiss::runtime
