#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearmiss {

/// `known` must not be empty.
[[nodiscard]] const std::string& NearestName(std::string_view name,
                                             const std::vector<std::string>& known);

/// Whether one name may be a misspelling of the other.
[[nodiscard]] bool IsNearName(std::string_view name, std::string_view other);

/// A remedy for an unknown name: the nearest known one or, if none is near, a list of them.
[[nodiscard]] std::string Suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace nearmiss
