#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/io/setting.h"
#include "model/io/table/message_table.h"

namespace nearmiss {

/// One file of a motion, which has some of the joints.
struct PathSource {
  Setting named_by;
  std::filesystem::path file = {};  ///< Empty if `named_by` holds the columns themselves.
  std::string robot = {};           ///< If given, the file has no other robot's joints.
  std::optional<double> delay = {};

  [[nodiscard]] MessageTable Open() const;
};

struct MotionSources {
  std::string name;  ///< Its file or folder, relative to the campaign.
  std::vector<PathSource> sources;
};

/// From the scenario's `file` or `columns`.
[[nodiscard]] std::vector<MotionSources> ListMotions(const Setting& table, const Cell& cell);

}  // namespace nearmiss
