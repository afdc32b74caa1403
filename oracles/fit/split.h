#pragma once

#include <memory>
#include <vector>

#include "oracles/api/reading.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/fit/fit_links.h"

namespace nearmiss::fit {

// Shares of the clear configurations. A link's shapes that alarm in fewer stay as they are. Hulls
// are quick to cut, but other shapes must be fitted anew, and then none keeps its place. If the
// whole model reaches the second share, the first is enough for that too, but buys no more shapes.
constexpr double kShareToSplitHull = 0.005;
constexpr double kShareToSplitOther = 0.05;

/// The budget for a robot, whose links that are marked `fitted` all get spheres or capsules in the
/// place of other shapes.
[[nodiscard]] int BudgetForReplacing(FitShapes shapes, const Cell& cell);

/// Puts several smaller shapes in the place of those that cause the false alarms, on the links that
/// are marked `fitted`, where that saves enough to be worth them. A hull becomes hulls. A link of
/// spheres gets spheres, and one of other primitives gets capsules. Each new model is proven to
/// protrude no more than `fits` allows, and `fits` is brought up to date.
/// `cell` is `exact_cell->cell` with other models and exclusions. None of `clear` is a hazard.
void SplitNoisyShapes(const FitSettings& settings,
                      const std::shared_ptr<const exact::ExactCell>& exact_cell,
                      Configurations clear, Cell& cell, std::vector<LinkFit>& fits);

}  // namespace nearmiss::fit
