#pragma once

#include "model/io/setting.h"
#include "model/io/table/csv_records.h"

// Trajectories that are no CSV file become its text, so that one reader serves them all. Each row
// stands on the line of its source, if it has one to itself.

namespace nearmiss {

struct MessageTable {
  CsvSource source;
  double stamp = 0;  ///< When a ROS controller is to start it; 0 for at once.
  /// The state of the whole robot at the start, in one row, if MoveIt gives it.
  std::optional<CsvSource> start = {};
};

/// The one JointTrajectory in a YAML file, as `ros2 topic echo` or `rostopic echo` prints it. It
/// may stand alone, or in another message.
[[nodiscard]] MessageTable ReadRosTrajectory(const Setting& message);

/// A table of equally long arrays, each under its column's title.
[[nodiscard]] MessageTable ReadColumns(const Setting& columns);

}  // namespace nearmiss
