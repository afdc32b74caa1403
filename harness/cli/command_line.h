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
  /// Any number of positional words after the others.
  virtual void AddWords(const char* name, const char* kind, const char* help,
                        std::vector<std::string>& words) = 0;
  /// --threads.
  virtual void AddThreads() = 0;

  /// --set.
  void AddOverrides(std::vector<std::string>& overrides) {
    Add("--set", "KEY=VALUE", "Overrides a key of the campaign file; may be repeated", overrides);
  }
  /// What goes with a robot's file in place of a campaign's.
  void AddRobotFlags(harness::CampaignSource& campaign) {
    Add("--srdf", "FILE", "With a robot: its SRDF", campaign.srdf);
    Add("--model", "FILE", "With a robot: the checker's shapes; by default fitted", campaign.model);
    Add("--geometry", "KIND", "With a robot: collision or visual, as the truth", campaign.geometry);
    AddXacroArguments(campaign);
  }
  void AddXacroArguments(harness::CampaignSource& campaign) {
    AddWords("xacro_args", "NAME:=VALUE", "With a xacro file: its arguments",
             campaign.xacro_arguments);
  }
  /// The campaign's or the robot's file, --set, and the robot's flags.
  void AddCampaign(harness::CampaignSource& campaign) {
    Add("campaign", "FILE", "The campaign file, or a robot's URDF or MJCF", campaign.file);
    AddOverrides(campaign.overrides);
    AddRobotFlags(campaign);
  }
};

/// Does a command. What it writes to the stream is printed once the progress line has gone.
using Action = std::function<ExitCode(const Control& control, std::ostream& out)>;

/// Keeps CLI11, which is slow to compile, in one file.
class CommandLine {
 public:
  virtual ~CommandLine() = default;

  virtual Command& Add(const char* name, const char* description, const char* example,
                       Action run) = 0;
};

void AddRunCommands(CommandLine& line);
void AddLogCommands(CommandLine& line);
void AddInitCommand(CommandLine& line);
void AddProofCommands(CommandLine& line);

/// The last line of a command's results, which names its page.
void PrintPage(const std::filesystem::path& page, std::ostream& out);

/// Prints the result of a run or a merge, and gives its exit code. A finished shard succeeds.
/// @throws std::runtime_error if it is unfinished.
[[nodiscard]] ExitCode Conclude(const harness::RunResult& result, bool is_shard, std::ostream& out);

[[nodiscard]] inline ExitCode ExitIf(bool passed) {
  return passed ? kExitAccepted : kExitNotAccepted;
}

/// The action that calls `command` with the arguments as they are after the parse.
template <class Function, class Arguments>
[[nodiscard]] Action Bind(Function command, std::shared_ptr<Arguments> arguments) {
  return [command, arguments = std::move(arguments)](const Control& control, std::ostream& out) {
    return command(*arguments, control, out);
  };
}

}  // namespace nearmiss::cli
