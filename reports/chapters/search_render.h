#pragma once

#include <string>
#include "reports/record/run_record.h"
#include "reports/render/markup.h"

namespace nearmiss {

// Each is empty if the record has nothing to show. Texts end in a blank line.

[[nodiscard]] Markup SearchSection(const RunRecord& record, const std::string& log_path);
/// Data and scripts for the end of the page, after the viewer's.
[[nodiscard]] Markup SearchScripts(const RunRecord& record);
[[nodiscard]] std::string SearchMarkdown(const RunRecord& record);
[[nodiscard]] std::string SearchText(const RunRecord& record);

/// The simple witness and the actual deflection, as indented lines for a terminal.
[[nodiscard]] std::string WitnessStudyText(const RunRecord& record, const Finding& finding);

/// The lower part of a finding on the page.
[[nodiscard]] Markup WitnessStudyHtml(const RunRecord& record, const Finding& finding);

}  // namespace nearmiss
