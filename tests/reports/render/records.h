#pragma once

#include <string>
#include <string_view>

#include "reports/record/run_record.h"

namespace nearmiss {

/// A rejected run of 12,000 samples: `arm`, which moves, missed `table` and is allowed on `base`.
/// Every text that a user could write ends in `suffix`.
[[nodiscard]] PartRecord RejectedRecord(const std::string& suffix = "");

// The reports of a run with this one part.
[[nodiscard]] std::string HtmlOf(const PartRecord& part, const std::string& log_path);
[[nodiscard]] std::string MarkdownOf(const PartRecord& part, const std::string& log_path);
[[nodiscard]] std::string JunitOf(const PartRecord& part, const std::string& log_path);

/// How often `needle` occurs in `text`.
[[nodiscard]] int Occurrences(std::string_view text, std::string_view needle);

}  // namespace nearmiss
