#pragma once

#include <string_view>

// The files of assets/, and three.js, as the build embeds them.

namespace nearmiss {

[[nodiscard]] std::string_view PageStyle();
/// The part of it that plots need.
[[nodiscard]] std::string_view PlotStyle();
[[nodiscard]] std::string_view PageScript();

/// three.js with its licence, and the code that draws the cell in 3D.
[[nodiscard]] std::string_view CellViewScript();
/// The same, and the 3D view of a run's findings.
[[nodiscard]] std::string_view ViewerScript();

// Each of these needs one of the two above to run first.
[[nodiscard]] std::string_view ProtrusionScript();
[[nodiscard]] std::string_view MotionScript();

}  // namespace nearmiss
