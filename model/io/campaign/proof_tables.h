#pragma once

#include "model/io/setting.h"
#include "model/settings/fit_settings.h"
#include "model/settings/proof_settings.h"

namespace nearmiss {

/// Reads `[fit]`, `[proof]` and `acceptance.require_proof`. The cell must be complete.
void ReadProofTables(const Setting& top, const Cell& cell, FitSettings& fit, ProofSettings& proof);

}  // namespace nearmiss
