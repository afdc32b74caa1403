#pragma once

namespace nearmiss {

/// The program's, such as "0.2.0".
[[nodiscard]] const char* Version();

}  // namespace nearmiss
