#pragma once

#include <ostream>

#include "harness/load/first_campaign.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

struct ReplayRequest {
  std::vector<std::string> findings;  ///< None means all.
  RobotArguments campaign;            ///< Without a file, the log's own.
  CampaignChanges changes;
  std::optional<std::filesystem::path> witnesses;  ///< A CSV file to add them to.
};

/// Judges the witnesses again, matching joints and bodies by name, and writes what it finds to
/// `text`. Returns whether any fault remains.
/// @throws InputError if the log and the campaign do not go together.
[[nodiscard]] bool ReplayLog(const LogReader& log, const ReplayRequest& request,
                             std::ostream& text);

}  // namespace nearmiss
