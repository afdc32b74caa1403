#pragma once

#include "reports/record/variation_record.h"

namespace nearmiss {

// The reports of `nearmiss study`.

[[nodiscard]] std::string RenderVariationText(const VariationRecord& record);
[[nodiscard]] std::string RenderVariationMarkdown(const VariationRecord& record);
[[nodiscard]] std::string RenderVariationHtml(const VariationRecord& record);

}  // namespace nearmiss
