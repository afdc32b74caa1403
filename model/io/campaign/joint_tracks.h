#pragma once

#include "model/io/setting.h"
#include "model/io/table/joint_table.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// One joint's motion in a table, which need not have a value for it in every row.
struct JointTrack {
  int joint = 0;  ///< In the cell.
  JointPath path = {};
  /// For each knot, the first and last of its rows. A row may repeat the time and pose before it.
  std::vector<std::array<std::size_t, 2>> rows = {};
};

/// What one table says of the joints that it names.
struct JointTracks {
  std::vector<JointTrack> tracks;  ///< Timed from the table's first row.
  double first_time = 0;
  bool has_long_step = false;  ///< Some angle steps by over half a turn.
  TableNotes notes = {};
};

/// Reads the rows as the scenario's `unwrap` and `interpolation` say. `joints` has the cell's index
/// for each of the table's. Without a `time_column`, row n is at time n.
[[nodiscard]] JointTracks ReadJointTracks(const Setting& table, ScenarioKind kind, const Cell& cell,
                                          const JointTable& rows, const std::vector<int>& joints,
                                          int time_column);

/// Seconds from `start` to `time`, without the rounding that a large clock adds to both. So a
/// motion and its events are the same whenever the clock starts.
[[nodiscard]] double Elapsed(double start, double time);

}  // namespace nearmiss
