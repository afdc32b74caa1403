#pragma once

#include <string>
#include <vector>

namespace nearmiss::cli {

struct ArgumentHelp {
  std::string name;  ///< With its dashes, if it has any.
  std::string kind;  ///< FILE, DIR and so on; empty for a flag.
  std::string help;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::string example;
  std::vector<ArgumentHelp> arguments = {};
};

/// nearmiss(1), in roff.
[[nodiscard]] std::string ManualPage(const std::vector<CommandHelp>& commands);
/// A script for bash.
[[nodiscard]] std::string Completion(const std::vector<CommandHelp>& commands);

}  // namespace nearmiss::cli
