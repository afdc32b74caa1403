#pragma once

#include <string>
#include "reports/record/run_record.h"
#include "reports/render/markup.h"

namespace nearmiss {

// Each is empty if the record has nothing to show. Texts end in a blank line.

[[nodiscard]] Markup ProofSection(const RunRecord& record, const std::string& log_path);
/// Data and scripts for the end of the page, after the viewer's.
[[nodiscard]] Markup ProofScripts(const RunRecord& record);
[[nodiscard]] std::string ProofMarkdown(const RunRecord& record);
[[nodiscard]] std::string ProofText(const RunRecord& record);

// For `prove` by itself. The record and its others each have a proof.

/// The page of one part, counted from 0.
[[nodiscard]] std::string ProofPageName(std::size_t part);
[[nodiscard]] std::string RenderProofPage(const RunRecord& record, std::size_t part);
[[nodiscard]] std::string RenderProofSummary(const RunRecord& record);

}  // namespace nearmiss
