#pragma once

#include <vector>

#include "model/cell/cell.h"
#include "model/settings/fit_settings.h"
#include "reports/record/fit_report.h"

namespace nearmiss {

/// Mends the model of each obstacle and payload that protrudes by more than its pairs leave room
/// for. Primitives grow as a link's do. A model that is empty or has a mesh gives way to the body's
/// default one. `protrusions` has an upper bound for each link, and gets one for each other body.
/// `read` is the cell as it was read, which says whose models are fitted.
[[nodiscard]] std::vector<RepairedObject> RepairObjects(const FitSettings& settings,
                                                        const Cell& read, Cell& cell,
                                                        std::vector<double>& protrusions);

}  // namespace nearmiss
