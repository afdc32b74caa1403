#pragma once

#include "model/cell/cell.h"
#include "model/settings/fit_settings.h"

namespace nearmiss::fit {

/// Gives every body that is marked `fitted` a model that encloses its truth, on all threads.
/// Primitives stay as they are; each mesh, open or closed, becomes spheres, capsules and hulls.
/// If the settings ask for other shapes, a tolerance or a budget, FitLinks fits the robots' links.
/// If each of them has a model already, it does nothing.
void FitModels(const FitSettings& settings, Cell& cell);

/// Replaces each mesh of each model with its convex hull, which is what the runtime checker sees.
void TakeHulls(Cell& cell);

}  // namespace nearmiss::fit
