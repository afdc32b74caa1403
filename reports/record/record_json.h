#pragma once

#include <string>
#include <string_view>

#include "reports/record/run_record.h"

namespace nearmiss {

/// The whole record but its display meshes, as the log stores it.
[[nodiscard]] std::string RecordToJson(const RunRecord& record);

/// @throws std::runtime_error if the text is no record, or its members are inconsistent.
[[nodiscard]] RunRecord RecordFromJson(std::string_view text);

}  // namespace nearmiss
