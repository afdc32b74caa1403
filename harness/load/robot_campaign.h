#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/load/campaign_file.h"

namespace nearmiss {

/// The files of one robot, as given on the command line in place of a campaign file.
struct RobotArguments {
  std::filesystem::path urdf;
  std::optional<std::filesystem::path> srdf = {};
  std::optional<std::filesystem::path> model = {};
  std::optional<std::string> geometry = {};
  std::vector<std::string> xacro_arguments = {};  ///< Each is NAME:=VALUE.

  /// Whether anything but the file is given.
  [[nodiscard]] bool HasFlags() const {
    return srdf || model || geometry || !xacro_arguments.empty();
  }
};

struct FirstSampler {
  const char* kind;
  int count;
  const char* purpose;
};

/// Enough for a first verdict in some seconds.
constexpr std::array<FirstSampler, 4> kFirstSamplers = {{
    {"random", 20'000, "Uniform configurations, which give the rates and the bound on misses."},
    {"boundary", 10'000, "Configurations on either side of first contact."},
    {"hunt", 10'000, "A search for the checker's worst misses."},
    {"corners", 5'000, "Joints at their limits."},
}};

/// The path that leads to `file` from `folder`.
[[nodiscard]] std::string PathFrom(const std::filesystem::path& folder,
                                   const std::filesystem::path& file);

/// The key that names the robot's file in its table: "urdf" or "mjcf".
[[nodiscard]] std::string RobotFileKey(const RobotArguments& files);

/// The `xacro_args` line of the robot's table; empty without arguments.
/// @throws InputError for a word that is not NAME:=VALUE.
[[nodiscard]] std::string XacroArgumentsLine(const RobotArguments& files);

/// The default campaign for a robot. @throws InputError for the first fault.
[[nodiscard]] CampaignParts ReadRobotCampaign(const RobotArguments& files,
                                              const CampaignChanges& changes);

}  // namespace nearmiss
