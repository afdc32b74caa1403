#pragma once

#include <functional>
#include <vector>

#include "model/cell/cell.h"
#include "model/settings/fit_settings.h"
#include "oracles/fit/alarm_edges.h"
#include "oracles/fit/close_approaches.h"
#include "oracles/fit/repair.h"

namespace nearmiss::fit {

struct LinkFit {
  /// How far the model stands out from the truth, at the furthest of some ten thousand points.
  double excess = 0;
  Changes changes;   ///< Of a repair.
  double level = 0;  ///< The protrusion that its pairs allow.
  // Of a repair: how many shapes gave way to how many new ones.
  int replaced = 0;
  int replacements = 0;
};

/// FindAlarmEdges for a cell whose links have drafts of their models.
using ReviewDrafts = std::function<AlarmEdges(const Cell& drafted, double reach)>;

/// Gives every robot's link that is marked `fitted` a model that is proven to enclose its truth, on
/// all threads, with the room that the pairs' clearances need. Links with equal truths get equal
/// models. With `repair`, a link that has a model keeps it, with as few changes as the margins
/// allow. `approaches` may be empty. `review` improves spheres and capsules that are fitted to a
/// budget. Returns an entry for each body.
/// @throws std::invalid_argument if the budget is less than a shape for each link.
std::vector<LinkFit> FitLinks(const FitSettings& settings, const CloseApproaches& approaches,
                              bool repair, Cell& cell, const ReviewDrafts& review = {});

}  // namespace nearmiss::fit
