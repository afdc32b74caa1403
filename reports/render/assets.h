#pragma once

#include <string_view>

// The files of this folder, and three.js, as the build embeds them.

namespace nearmiss {

[[nodiscard]] std::string_view PageStyle();
[[nodiscard]] std::string_view PageScript();
/// The 3D view, with three.js and its licence.
[[nodiscard]] std::string_view ViewerScript();

/// Draws the protrusions. It needs three.js and the cell's scene.
[[nodiscard]] std::string_view ProtrusionScript();

/// Those, for a page without a run's viewer.
[[nodiscard]] std::string_view SceneScript();

/// motion_player.js, as the build embeds it.
[[nodiscard]] std::string_view MotionScript();

}  // namespace nearmiss
