#pragma once

#include <memory>

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/phase_members.h"
#include "model/io/setting.h"
#include "model/settings/acceptance_settings.h"
#include "model/settings/fit_settings.h"
#include "model/settings/motion_settings.h"
#include "model/settings/proof_settings.h"
#include "model/settings/run_settings.h"
#include "model/settings/search_settings.h"

// The readers of the campaign file's top-level tables.

namespace nearmiss {

struct DocumentSettings;

/// Reads the robots, obstacles, payloads, pairs and poses. Bodies that are marked `fitted` have no
/// model yet.
void ReadCell(const Setting& top, CellDraft& draft);

void ReadOracle(const Setting& table, OracleSettings& oracle);
void ReadLog(const Setting& table, LogSettings& log);
/// The cell must be complete.
[[nodiscard]] MeasurementSettings ReadMeasurement(const Setting& table, const Cell& cell);

/// Reads the waivers, and these limits. Its tables `coverage` and `motion` are left to others.
[[nodiscard]] AcceptanceSettings ReadAcceptance(const Setting& table,
                                                const std::vector<LimitKey>& limits);

/// Reads `[search]` and `[acceptance.coverage]`. The cell must be complete.
[[nodiscard]] SearchSettings ReadSearchTables(const Setting& top, const Cell& cell);

/// Reads `[fit]`, `[proof]` and `acceptance.require_proof`. The cell must be complete.
void ReadProofTables(const Setting& top, const Cell& cell, FitSettings& fit, ProofSettings& proof);

/// Reads `[monitor]`, `[[scenario]]` and `[acceptance.motion]`. The cell must be complete.
/// Null without a scenario or a monitor, and in a phase that has none of the campaign's scenarios.
[[nodiscard]] std::shared_ptr<const MotionSettings> ReadMotionTables(const Setting& top,
                                                                     const Cell& cell,
                                                                     PhaseMembers& members);

/// Reads `[document]`. Null if there is none.
[[nodiscard]] std::shared_ptr<const DocumentSettings> ReadDocumentTable(const Setting& top);

/// Settles the open assumptions that `[[assumption]]` tables name. Those tables are for the ones
/// that no other key settles, which here get one as their campaign lines. One that is about a file
/// is settled only by a table with that file's hash.
void ApplyAssumptionTables(const Setting& top, Assumptions& assumptions);

}  // namespace nearmiss
