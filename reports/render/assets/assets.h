#pragma once

#include <string_view>

// The files of this folder, and three.js, as the build embeds them.

namespace nearmiss {

[[nodiscard]] std::string_view PageStyle();
[[nodiscard]] std::string_view PageScript();
/// The 3D view, with three.js and its licence.
[[nodiscard]] std::string_view ViewerScript();

}  // namespace nearmiss
