#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/log/log_reader.h"
#include "reports/record/replayed.h"

// Everything here throws InputError if the log and the campaign do not go together.

namespace nearmiss {

/// The findings with these identifiers; all of them if there is none.
[[nodiscard]] std::vector<Finding> ChooseFindings(const LogReader& log,
                                                  const std::vector<std::string>& ids);

/// The same, passing over those that this part lacks.
[[nodiscard]] std::vector<Finding> FindingsAmong(const RunRecord& record,
                                                 const std::vector<std::string>& ids);
/// Each must be a finding of some part, or a motion's witness.
void RequireKnownFindings(const LogReader& log, const std::vector<std::string>& ids);

/// The campaign in `file` or, if that is empty, the log's own, without its samplers.
[[nodiscard]] Campaign ReadReplayCampaign(const LogReader& log, const std::filesystem::path& file,
                                          std::vector<std::string> overrides);

/// A sentence for each input file that differs from what the log recorded.
[[nodiscard]] std::vector<std::string> ChangedInputs(const RunRecord& record,
                                                     const Campaign& campaign,
                                                     bool is_other_campaign);

/// Joints and bodies are matched by name.
[[nodiscard]] std::vector<Replayed> Replay(const PreparedCell& prepared, const RunRecord& record,
                                           const std::vector<Finding>& findings);

}  // namespace nearmiss
