#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace nearmiss {

/// The files that a robot was read from, which `fit` writes anew. Each is empty if there is none.
struct RobotFiles {
  std::filesystem::path urdf;
  std::filesystem::path srdf;
  Eigen::Isometry3d X_WM = Eigen::Isometry3d::Identity();  ///< M is its mount.
};

/// What only the `fit` command needs. The initialisers are the campaign file's defaults.
struct FitJobSettings {
  std::int64_t samples = 20'000;  ///< To learn where bodies pass close; as many test the result.
  bool urdf_capsules = false;     ///< Writes <capsule>, which urdfdom 3 drops without a word.
  std::vector<RobotFiles> robots;
};

/// The initialisers are the campaign file's defaults.
struct ProofSettings {
  bool required = false;              ///< A run is accepted only with a proof.
  std::int64_t patches = 2'000'000;   ///< For each body's protrusion.
  std::int64_t boxes = 200'000;       ///< Of joint values, for each exclusion and envelope.
  std::int64_t hunt_queries = 1'000;  ///< For each pair and envelope that is still open.
  double time_limit = 600;            ///< For the searches over joints, all together.
  double checker_rounding = 10e-6;    ///< By which any checker but "runtime" may overstate.
  FitJobSettings fit_job;
};

}  // namespace nearmiss
