#pragma once

#include "harness/verify/recount.h"

namespace nearmiss {

struct LogAudit {
  std::int64_t rows = 0;
  std::int64_t witnesses = 0;            ///< Of findings and of the proof.
  std::vector<std::string> differences;  ///< Clauses, as are the next.
  std::vector<std::string> unchecked;
};

/// Builds the truth from the part's campaign and the files in `folder`, if all that it needs are
/// there and unchanged. The auditor then re-judges the rows and every witness, for the log's pairs.
[[nodiscard]] LogAudit AuditLoggedPart(const PartRecord& part, const std::vector<LoggedRow>& rows,
                                       const std::filesystem::path& folder);

}  // namespace nearmiss
