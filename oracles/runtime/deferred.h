// SPDX-License-Identifier: MIT
#pragma once

#include "oracles/runtime/minkowski.h"
#include "oracles/runtime/scan.h"

namespace nearmiss::runtime {

/// Hands out a scan's deferred shapes, roughly nearest first, and takes in what is found of them.
class DeferredQueue {
 public:
  /// What is wanted of the distance between two shapes' cores. The search may end once it is known
  /// to be above `apart`, or to be above `unranked` and at most `flagged`.
  struct Job {
    const Scan::Deferred* shapes;
    double apart;
    double unranked;
    double flagged;
  };

  DeferredQueue(const Model& model, const Block& block, Scan& scan);

  [[nodiscard]] std::size_t size() const { return scan_.deferred.size() - next_; }

  /// Whether all jobs are of one configuration, so that each answer narrows the others.
  [[nodiscard]] bool is_single() const { return block_.size == 1; }

  [[nodiscard]] Job JobFor(const Scan::Deferred& shapes) const;
  /// The next shapes that could still change an answer. False if there are none.
  [[nodiscard]] bool Next(Job& job);

  /// Takes in a lower bound on the cores' distance that is as good as the job asked for.
  void FinishApart(const Scan::Deferred& shapes, double core_gap);
  /// For cores that overlap or all but touch, and whose signed distance is at least `core_gap`.
  void FinishOverlapping(const Scan::Deferred& shapes, double core_gap, const Simplex& last);
  /// Does the whole job, by itself.
  void Solve(const Scan::Deferred& shapes);

 private:
  [[nodiscard]] double AllowanceOf(const Scan::Deferred& shapes) const;
  [[nodiscard]] Cutoffs CutoffsFor(const Scan::Deferred& shapes) const;
  void Record(const Scan::Deferred& shapes, double distance);
  /// `found` is exact if it is below `cutoff`.
  void Record(const Scan::Deferred& shapes, const Proximity& found, double cutoff);

  const Model& model_;
  const Block& block_;
  Scan& scan_;
  std::size_t next_ = 0;
};

/// Empties the queue with GJK, on a different pair of shapes in each lane.
/// Without vector instructions it leaves the queue as it is, since one by one is then quicker.
void SolveInLanes(DeferredQueue& queue);

}  // namespace nearmiss::runtime
