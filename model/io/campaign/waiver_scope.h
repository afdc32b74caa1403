#pragma once

#include "model/io/campaign/phase_tables.h"

namespace nearmiss {

/// Leaves each part the waivers that name its phase and checker, or name none, without those keys.
/// @throws InputError if a waiver names a phase or a checker that the campaign lacks.
void SelectWaivers(std::vector<PartDocument>& parts, Inputs& inputs);

}  // namespace nearmiss
