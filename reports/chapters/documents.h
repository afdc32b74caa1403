#pragma once

#include <string>

#include "reports/record/run_record.h"

// The documents of a run. `log_path` is what their replay commands call the log.

namespace nearmiss {

/// report.html: one file that needs no network.
[[nodiscard]] std::string RenderHtml(const RunRecord& record, const std::string& log_path);

/// report.md: short enough for a CI job's summary.
[[nodiscard]] std::string RenderMarkdown(const RunRecord& record, const std::string& log_path);

/// junit.xml: one case for each criterion and finding.
[[nodiscard]] std::string RenderJunit(const RunRecord& record, const std::string& log_path);

}  // namespace nearmiss
