#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/robot/urdf.h"

namespace nearmiss {

/// The model that MoveIt makes of a URDF's collision elements, faults included. Wherever that is
/// not what the file means, a `model-quirk` names the bodies of `robot`, whose truth is `truth`.
/// A file that MoveIt would refuse is read as it is meant, with an open assumption.
[[nodiscard]] ModelDescription ReadUrdfAsMoveit(const UrdfRequest& request,
                                                const std::string& robot,
                                                const RobotDescription& truth, Inputs& inputs);

}  // namespace nearmiss
