#pragma once

#include <vector>

#include "model/io/table/joint_table.h"

namespace nearmiss {

/// A column that holds a joint's velocity or acceleration.
struct RateColumn {
  int column = kNone;
  int joint = kNone;  ///< kNone if its title does not say which.
  bool is_acceleration = false;
  /// Its title and unit leave no doubt of what it is, as those of `elbow_vel_limit` would.
  bool is_plain = false;
  std::vector<double> values = {};  ///< In SI, for each row; NaN for a blank.
};

/// Those among the table's other columns, told by their titles and units. Each holds a number.
[[nodiscard]] std::vector<RateColumn> FindRateColumns(const JointTable& table);

}  // namespace nearmiss
