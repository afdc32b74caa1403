#pragma once

#include "reports/record/variation_record.h"

namespace nearmiss {

/// The text of study.json.
[[nodiscard]] std::string VariationJson(const VariationRecord& record);

}  // namespace nearmiss
