#pragma once

#include <string>
#include <string_view>

// The witnesses of scenarios on the page: their plots, events and animation.

namespace nearmiss {

class Markup;
struct RunRecord;

/// A list to choose from, the 3D player, and each witness's plot and events.
[[nodiscard]] Markup MotionWitnessViews(const RunRecord& record, const std::string& log_path);

}  // namespace nearmiss
