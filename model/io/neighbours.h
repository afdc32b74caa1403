#pragma once

#include <filesystem>
#include <vector>

namespace nearmiss {

/// The files near a URDF that belong to its robot, each list with the likeliest first.
struct Neighbours {
  std::vector<std::filesystem::path> srdfs;
  std::vector<std::filesystem::path> models;
  /// Its collision elements are a simplified model, or absent, and its visuals are the truth.
  bool truth_is_visual = false;
};

/// Files that cannot be read are passed over. @throws InputError if the URDF itself cannot.
[[nodiscard]] Neighbours FindNeighbours(const std::filesystem::path& urdf);

}  // namespace nearmiss
