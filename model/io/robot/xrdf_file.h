#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// What cuMotion makes of the XRDF document `top`, by its specification. `table` is the [[robot]].
[[nodiscard]] ModelDescription ReadXrdf(const Setting& top, const Setting& table,
                                        const RobotDescription& robot);

}  // namespace nearmiss
