#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "harness/cli/commands.h"

namespace nearmiss {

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
  /// --threads, which sets the size of the TBB arena that the command runs in.
  virtual void AddThreads() = 0;

  /// --set.
  void AddOverrides(std::vector<std::string>& overrides) {
    Add("--set", "KEY=VALUE", "Overrides a key of the campaign file; may be repeated", overrides);
  }
  /// The campaign file, and --set.
  void AddCampaign(CampaignArguments& campaign) {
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

}  // namespace nearmiss
