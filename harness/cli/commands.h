#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Each command prints its results on stdout and returns the exit code. Bad input throws InputError.

namespace nearmiss {

struct RunRecord;

enum ExitCode : std::uint8_t {
  kExitAccepted = 0,
  kExitNotAccepted = 1,
  kExitBadInput = 2,
  kExitUnfinished = 3,
};

struct CampaignArguments {
  std::filesystem::path file;
  std::vector<std::string> overrides;
};

struct RunArguments {
  CampaignArguments campaign;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  // For a robot's file in place of a campaign's.
  std::optional<std::filesystem::path> srdf = {};
  std::optional<std::filesystem::path> model = {};
  std::optional<std::string> geometry = {};

  bool resume = false;
  std::optional<std::string> shard = {};       ///< I/N.
  std::optional<std::string> time_limit = {};  ///< Such as 8h.
};
[[nodiscard]] ExitCode RunCommand(const RunArguments& arguments);

[[nodiscard]] ExitCode InspectCommand(const CampaignArguments& arguments);

struct ReportArguments {
  std::filesystem::path log;
  std::optional<std::filesystem::path> out;
};
[[nodiscard]] ExitCode ReportCommand(const ReportArguments& arguments);

struct ReplayArguments {
  std::filesystem::path log;
  std::vector<std::string> findings;  ///< None means all.
  CampaignArguments campaign;         ///< Without a file, the log's own.
  std::optional<std::filesystem::path> witnesses;
};
[[nodiscard]] ExitCode ReplayFindingsCommand(const ReplayArguments& arguments);

struct CompareArguments {
  std::vector<std::filesystem::path> logs;  ///< The baseline, any nights between, the candidate.
  std::optional<std::filesystem::path> out;
};
[[nodiscard]] ExitCode CompareCommand(const CompareArguments& arguments);

/// The verdict, counts and findings, and where the report is.
void PrintOutcome(const RunRecord& record, const std::filesystem::path& folder);
/// The same after a run or a merge, with the exit code. A finished shard's is that of success.
[[nodiscard]] ExitCode Conclude(const RunRecord& record, const std::filesystem::path& folder,
                                bool is_shard);

/// To stderr.
void PrintWarnings(const std::vector<std::string>& warnings);

}  // namespace nearmiss
