#pragma once

#include <string>
#include "reports/record/run_record.h"
#include "reports/render/markup.h"

namespace nearmiss {

// A run's checkers and phases side by side, and its ground test. Each is empty if there is none.

/// The name of the page for `record.Parts()[part]`.
[[nodiscard]] std::string PartPage(std::size_t part);

[[nodiscard]] Markup PartsSection(const RunRecord& record);
[[nodiscard]] std::string PartsMarkdown(const RunRecord& record);
[[nodiscard]] std::string PartsText(const RunRecord& record);

[[nodiscard]] Markup GroundTestSection(const RunRecord& record);

}  // namespace nearmiss
