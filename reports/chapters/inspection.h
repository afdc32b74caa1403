#pragma once

#include <array>
#include <string>
#include <vector>

namespace nearmiss {

struct PartRecord;

/// Where a robot's last link T lies in a frame F, with every free joint at zero.
struct TipPose {
  std::string link;
  std::string frame;
  std::array<double, 3> p_FT;
  std::array<double, 3> rpy_FT;
};

/// What the record does not hold of a cell's kinematics.
struct InspectedFrames {
  std::vector<std::array<std::string, 2>> dh_conventions;  ///< Each after its robot's name.
  std::vector<TipPose> tips;
};

/// What a campaign loads: joints, tips, bodies, open meshes, and allowed and excluded pairs.
[[nodiscard]] std::string RenderInspection(const PartRecord& record, const InspectedFrames& frames);

}  // namespace nearmiss
