#pragma once

#include <string>

#include "reports/compare/comparison.h"

namespace nearmiss {

[[nodiscard]] std::string RenderComparisonText(const Comparison& comparison);
[[nodiscard]] std::string RenderComparisonMarkdown(const Comparison& comparison);
/// One file that needs no network, with plots of the trend if there is one.
[[nodiscard]] std::string RenderComparisonHtml(const Comparison& comparison);

}  // namespace nearmiss
