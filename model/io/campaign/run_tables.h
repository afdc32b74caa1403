#pragma once

#include "model/io/setting.h"
#include "model/settings/acceptance_settings.h"
#include "model/settings/run_settings.h"

namespace nearmiss {

void ReadOracle(const Setting& table, OracleSettings& oracle);
void ReadLog(const Setting& table, LogSettings& log);
/// The cell must be complete.
[[nodiscard]] MeasurementSettings ReadMeasurement(const Setting& table, const Cell& cell);

/// Reads the waivers, and these limits. Its tables `coverage` and `motion` are left to others.
[[nodiscard]] AcceptanceSettings ReadAcceptance(const Setting& table,
                                                const std::vector<LimitKey>& limits);

}  // namespace nearmiss
