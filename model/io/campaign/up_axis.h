#pragma once

#include "model/io/inputs.h"
#include "model/io/robot/robot_description.h"

namespace nearmiss {

/// Many glTF files of robots were saved with z up, against the format. This doubts each link whose
/// true glTF meshes would fit its model far better if they had not been turned.
void DoubtUpAxis(const std::string& robot, const RobotDescription& truth,
                 const RobotDescription& model, Inputs& inputs);

}  // namespace nearmiss
