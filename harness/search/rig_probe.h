#pragma once

#include "harness/campaign/rig.h"
#include "oracles/api/probe.h"
#include "reports/record/judged_unit.h"

namespace nearmiss {

/// Answers a directed sampler's questions, on one thread.
class RigProbe final : public Probe {
 public:
  /// All must outlive this.
  RigProbe(const Rig& rig, exact::Oracle& oracle, Checker& checker);

  /// Hears each sample that the unit's sampler takes.
  void Observe(std::span<const double> q, const Truth& truth);

  /// What the unit learnt, if anything. The next unit starts afresh.
  [[nodiscard]] std::shared_ptr<const SearchNotes> EndUnit();
};

}  // namespace nearmiss
