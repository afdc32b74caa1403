#pragma once

#include <deque>
#include <memory>
#include <vector>
#include "harness/judge/new_record.h"
#include "harness/scenario/scenarios.h"
#include "reports/tally/plan.h"

namespace nearmiss {

/// A whole campaign file made ready to run: each checker in each phase, and the scenarios.
class Job {
 public:
  struct Part {
    const PreparedCell* prepared;
    const Samplers* samplers;
    int lead;      ///< The first part of its phase.
    int checkers;  ///< In its phase.
  };

  /// @throws InputError if a file is bad, or there is nothing to do.
  explicit Job(Campaign campaign);
  /// A job of one part, from a record that BeginRecord made. The first two must outlive this.
  Job(const PreparedCell& prepared, const Samplers& samplers, RunRecord record);

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const Scenarios& scenarios() const { return *scenarios_; }
  [[nodiscard]] std::vector<const Campaign*> Campaigns() const;
  [[nodiscard]] const LogSettings& log() const { return parts_.front().prepared->campaign.log; }

  /// How often each of a sampler's units is run: a search is run against each checker.
  [[nodiscard]] int Repeats(int part, int sampler) const;

  Plan plan;

 private:
  void PlanPart(RunRecord record);
  void PlanScenarios();

  std::deque<PreparedCell> prepared_cells_;
  std::deque<Samplers> samplers_;
  std::vector<Part> parts_;
  std::unique_ptr<const Scenarios> scenarios_;
};

/// The campaign, and then its others.
[[nodiscard]] std::vector<Campaign> PartsOf(Campaign campaign);

}  // namespace nearmiss
