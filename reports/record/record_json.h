#pragma once

#include <string>
#include <string_view>

#include "reports/record/run_record.h"

namespace nearmiss {

/// The whole record but its display meshes, as the log stores it. Readers take the verdict
/// that the first part states for the whole run's, so that one is given apart from its own.
[[nodiscard]] std::string RecordToJson(const PartRecord& record, Verdict stated);

/// @throws std::runtime_error if the text is no record, or its members are inconsistent.
[[nodiscard]] PartRecord RecordFromJson(std::string_view text);

/// The `stated` verdict of a text that RecordFromJson takes.
[[nodiscard]] Verdict StatedVerdict(std::string_view text);

/// Checks that a record from a file can be indexed as its readers do.
/// @throws std::runtime_error naming the member that cannot.
void Validate(const PartRecord& record);

}  // namespace nearmiss
