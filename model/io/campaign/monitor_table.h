#pragma once

#include "model/io/setting.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

void ReadMonitor(const Setting& table, const Cell& cell, MotionSettings& motion);

/// Lays the table's keys over `drive`.
void ReadDrive(const Setting& table, const Cell& cell, DriveSettings& drive);

/// A number in SI, or text such as "3 deg/s"; `per` is "/s" or "/s^2".
[[nodiscard]] double ReadRate(const Setting& setting, Dimension dimension, std::string_view per,
                              Sign sign);

/// The joints whose names fit the pattern, which `where` gives. There is at least one.
[[nodiscard]] std::vector<int> MatchJoints(const std::string& pattern, const Setting& where,
                                           const Cell& cell);

/// The cell's pairs that a list of two patterns names. There is at least one.
[[nodiscard]] std::vector<int> MatchCellPairs(const Setting& patterns, const Cell& cell);

/// A value within the joint's limits.
[[nodiscard]] double JointValueOf(const Setting& entry, const Joint& joint);

/// One value for all driven joints, or a table by pattern, in which the longest pattern holds. A
/// joint that none fits gets no setting.
[[nodiscard]] std::vector<std::optional<Setting>> SettingsByJoint(const Setting& setting,
                                                                  const Cell& cell);

/// The configuration that the setting names.
[[nodiscard]] const std::vector<double>& NamedPoseOf(const Setting& name, const Cell& cell);

/// Seconds, up to a day.
[[nodiscard]] double ReadSeconds(const Setting& setting, Sign sign = Sign::kNotNegative);

}  // namespace nearmiss
