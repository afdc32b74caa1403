#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nearmiss {

/// The files near a URDF that belong to its robot, each list with the likeliest first.
struct RelatedFiles {
  std::vector<std::filesystem::path> srdfs;
  /// They name the robot's links, but another robot. Empty if it has an SRDF of its own.
  std::vector<std::filesystem::path> foreign_srdfs;
  std::vector<std::filesystem::path> models;
  /// Its collision elements are a simplified model, or absent, and its visuals are the truth.
  bool truth_is_visual = false;
};

/// Files that cannot be read are passed over. @throws InputError if the URDF itself cannot.
[[nodiscard]] RelatedFiles FindRelatedFiles(const std::filesystem::path& urdf,
                                            const std::vector<std::string>& xacro_arguments);

/// The file's name, less its extensions.
[[nodiscard]] std::string RobotNameOf(const std::filesystem::path& urdf);

/// Whether the file's name is that of a robot, not of a campaign.
[[nodiscard]] bool IsRobotFile(const std::filesystem::path& file);

}  // namespace nearmiss
