#pragma once

#include <memory>
#include <optional>

#include "model/io/campaign/robot_model.h"
#include "model/settings/model_layout.h"

namespace nearmiss {

/// That of the robot of one [[robot]] table, once its model is attached.
[[nodiscard]] std::shared_ptr<const ModelLayout> LayoutOf(
    const Setting& table, const MountedRobot& robot, const std::optional<ModelDescription>& model,
    const ModelEffects& effects);

}  // namespace nearmiss
