#pragma once

#include "model/io/inputs.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// A grasped payload goes with its holder and stays where it is let go, whatever its columns say.
/// For each that the scenario's file has columns for, this reports whether they say the same.
void CheckPayloadColumns(const ScenarioSettings& scenario, const Cell& cell, Inputs& inputs);

}  // namespace nearmiss
