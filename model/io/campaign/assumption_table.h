#pragma once

#include "model/io/setting.h"

namespace nearmiss {

/// Settles the open assumptions that `[[assumption]]` tables name. Those tables are for the ones
/// that no other key settles, which here get one as their campaign lines. One that is about a file
/// is settled only by a table with that file's hash.
void ApplyAssumptionTables(const Setting& top, Assumptions& assumptions);

}  // namespace nearmiss
