#pragma once

#include <string_view>

namespace nearmiss {

/// Draws the protrusions. It needs three.js and the cell's scene.
[[nodiscard]] std::string_view ProtrusionScript();
/// Those, for a page without a run's viewer.
[[nodiscard]] std::string_view SceneScript();

}  // namespace nearmiss
