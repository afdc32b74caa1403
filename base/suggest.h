#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearmiss {

/// `known` must not be empty.
[[nodiscard]] const std::string& NearestName(std::string_view name,
                                             const std::vector<std::string>& known);

/// A remedy for an unknown name: the nearest known one or, if none is near, a list of them.
[[nodiscard]] std::string Suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace nearmiss
