#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/api/campaign.h"
#include "harness/api/result.h"

namespace nearmiss::cli {

enum ExitCode : std::uint8_t {
  kExitAccepted = 0,
  kExitNotAccepted = 1,
  kExitBadInput = 2,
  kExitUnfinished = 3,
};

/// One command's arguments. Each is written to a variable, which must outlive the parse.
class Command {
 public:
  virtual ~Command() = default;

  /// A name without dashes is positional, and required. `kind` is its placeholder in the help.
  virtual void Add(const char* name, const char* kind, const char* help,
                   std::filesystem::path& value) = 0;
  virtual void Add(const char* name, const char* kind, const char* help,
                   std::optional<std::filesystem::path>& value) = 0;
  virtual void Add(const char* name, const char* kind, const char* help,
                   std::optional<std::string>& value) = 0;
  /// An option that may be repeated.
  virtual void Add(const char* name, const char* kind, const char* help,
                   std::vector<std::string>& values) = 0;
  /// At least `least` positional files.
  virtual void AddFiles(const char* name, int least, const char* help,
                        std::vector<std::filesystem::path>& files) = 0;
  virtual void AddFlag(const char* name, const char* help, bool& value) = 0;
  /// --threads.
  virtual void AddThreads() = 0;

  /// --set.
  void AddOverrides(std::vector<std::string>& overrides) {
    Add("--set", "KEY=VALUE", "Overrides a key of the campaign file; may be repeated", overrides);
  }
  /// The campaign file, and --set.
  void AddCampaign(harness::CampaignSource& campaign) {
    Add("campaign", "FILE", "The campaign file", campaign.file);
    AddOverrides(campaign.overrides);
  }
};

/// Keeps CLI11, which is slow to compile, in one file.
class CommandLine {
 public:
  virtual ~CommandLine() = default;

  virtual Command& Add(const char* name, const char* description, const char* example,
                       std::function<ExitCode()> run) = 0;
};

void AddRunCommands(CommandLine& line);
void AddLogCommands(CommandLine& line);
void AddInitCommand(CommandLine& line);
void AddProofCommands(CommandLine& line);

void PrintWarning(const std::string& warning);

/// The last line of a command's results, which names its page.
void PrintPage(const std::filesystem::path& page);

/// Prints the result of a run or a merge, and gives its exit code. A finished shard succeeds.
[[nodiscard]] ExitCode Conclude(const harness::RunResult& result, bool is_shard);

[[nodiscard]] inline ExitCode ExitIf(bool passed) {
  return passed ? kExitAccepted : kExitNotAccepted;
}

}  // namespace nearmiss::cli
