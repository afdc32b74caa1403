#pragma once

#include "model/cell/cell.h"
#include "model/settings/cell_notes.h"
#include "model/settings/run_settings.h"

namespace nearmiss {

/// The cell that is being read, and the settings that shape it.
struct CellDraft {
  Cell& cell;
  CellNotes& notes;
  const OracleSettings& oracle;
  double margin;  ///< The checker's.
  bool is_users_checker;
  bool is_moveit = false;  ///< A URDF model is to be read as MoveIt reads it.
};

}  // namespace nearmiss
