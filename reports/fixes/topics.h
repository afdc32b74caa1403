#pragma once

#include "reports/fixes/fixes.h"

// What one file of this folder gives to another. Each takes indices of findings, in their order.

namespace nearmiss {

/// For the cause `model`.
[[nodiscard]] std::vector<Fix> ModelFixes(const PartRecord& part, const std::vector<int>& findings);
/// For the cause `exclusion`.
[[nodiscard]] std::vector<Fix> ExclusionFixes(const PartRecord& part,
                                              const std::vector<int>& findings);
/// For the cause `checker`, or for `unknown`.
[[nodiscard]] std::vector<Fix> CheckerFixes(const PartRecord& part,
                                            const std::vector<int>& findings);

/// A fix of these findings that removes all their misses.
[[nodiscard]] Fix FixOfAll(const std::vector<Finding>& all, std::string action,
                           std::vector<int> findings);
/// Empty if no margin would mend one of them.
[[nodiscard]] std::optional<double> LargestShortfall(const std::vector<Finding>& all,
                                                     const std::vector<int>& findings);

}  // namespace nearmiss
