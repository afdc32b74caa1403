#pragma once

#include <deque>
#include <vector>

#include "harness/judge/new_record.h"
#include "harness/scenario/scenarios.h"
#include "reports/tally/plan.h"

namespace nearmiss {

/// A whole campaign file made ready to run: each checker in each phase.
class Job {
 public:
  struct Part {
    const PreparedCell* prepared;
    const Samplers* samplers;
    const Scenarios* scenarios;  ///< Checkers of one phase share them where they can.
    int first_part;              ///< The first part of its phase.
    int checkers;                ///< In its phase.
  };

  /// If it is not `for_reports`, its records get only what a verdict rests on.
  /// @throws InputError if a sampler's or a measurement's file is bad.
  explicit Job(std::deque<PreparedCell> prepared_cells, bool for_reports = true);

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const LogSettings& log() const { return parts_.front().prepared->campaign.log; }

  /// How often each of a sampler's units is run: a search is run against each checker.
  [[nodiscard]] int Repeats(int part, int sampler) const;

  /// Whether a single miss that is real rejects the part, whatever else is found.
  [[nodiscard]] bool ForbidsAnyMiss(int part) const;

  Plan plan;

 private:
  void PlanPart(PartRecord record);
  [[nodiscard]] const Scenarios* ScenariosFor(const PreparedCell& prepared, int first_part);

  std::deque<PreparedCell> prepared_cells_;
  std::deque<Samplers> samplers_;
  std::deque<Scenarios> scenarios_;
  std::vector<Part> parts_;
};

/// @throws InputError if a run of them would have nothing to do.
void RequireWork(const CampaignParts& parts);

}  // namespace nearmiss
