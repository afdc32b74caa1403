#pragma once

#include <string>
#include "reports/record/run_record.h"
#include "reports/render/markup.h"

namespace nearmiss {

// Each is empty if the record has nothing to show. Texts end in a blank line.

[[nodiscard]] Markup MotionSection(const RunRecord& record, const std::string& log_path);
/// Data and scripts for the end of the page, after the viewer's.
[[nodiscard]] Markup MotionScripts(const RunRecord& record);
[[nodiscard]] std::string MotionMarkdown(const RunRecord& record);
[[nodiscard]] std::string MotionText(const RunRecord& record);

}  // namespace nearmiss
