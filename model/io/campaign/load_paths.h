#pragma once

#include "model/io/robot/kinematic_tree.h"

namespace nearmiss {

/// The links of a mimic joint and of the joint that it names.
struct Gearing {
  int follower;
  int leader;
  double ratio;  ///< Without its sign.
};

/// No point that is `offset` from the origin of `below` is ever further from that of `link`.
[[nodiscard]] double LongestLever(const Cell& cell, int link, int below, double offset);

/// Each leader's gearing comes before those of its followers.
[[nodiscard]] std::vector<Gearing> FindGearings(const MountedRobot& robot, const Cell& cell);

/// Completes the deflection of one robot, once the cell has its payloads. A follower's play gets
/// its leader's play and yield, and a leader's gets its yield to the loads of its followers. A load
/// that bears on nothing that yields is an open assumption. If nothing that yields bears a load,
/// those terms go, so that they do not pass for an assessed worst case.
void FollowLoads(const Setting& table, const std::vector<int>& links,
                 const std::vector<Gearing>& gearings, Cell& cell);

}  // namespace nearmiss
