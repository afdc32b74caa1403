#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "harness/load/campaign.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/fit/separation.h"

namespace nearmiss {

// One model and one list of exclusions must serve every phase. The robots' links are the first
// bodies of each phase's cell, under the same indices. All else is matched by name.

/// The first checker's part in one phase.
struct FitPhase {
  Campaign campaign;                              ///< Its cell gets the new model and exclusions.
  std::shared_ptr<const exact::ExactCell> truth;  ///< Its cell stays as it was read.
  fit::Separator separator;
  /// With each joint's range widened to hold those of all phases, as the written URDF's is. An
  /// SRDF's entries must hold there.
  fit::Separator widest_separator;
};

/// @throws InputError if the phases differ in their robots' links or true shapes.
[[nodiscard]] std::vector<FitPhase> PrepareFitPhases(CampaignParts parts);

/// Each pair that `boxes(phase, pair)` gives any effort in some phase is searched with that much in
/// every phase that has it. It is then excluded in all if it is proven apart in all, or else in
/// none.
void ExcludeProven(const std::function<std::int64_t(std::size_t, int)>& boxes,
                   std::span<FitPhase> phases);

/// The first phase's links, in the pairs of all phases. One last body stands for all that is no
/// link.
[[nodiscard]] Cell LinksInAllPhases(std::span<const FitPhase> phases);

/// Gives the links of every phase the models that they have in `cell`.
void ShareLinkModels(const Cell& cell, std::span<FitPhase> phases);

/// The phase to write a robot's files from: the first of those in which it has the most free
/// joints.
[[nodiscard]] const FitPhase& FreestPhase(std::span<const FitPhase> phases, int robot);

/// That phase's cell with the widest ranges, and with every pair of a robot's own links that any
/// phase has. So the files skip nothing that only some phases allow, or hold rigid.
[[nodiscard]] Cell CellToExport(const FitPhase& phase, std::span<const FitPhase> phases);

}  // namespace nearmiss
