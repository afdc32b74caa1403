#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <variant>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

// The initialisers are the campaign file's defaults.

struct RandomSettings {
  static constexpr const char* kKind = "random";
  std::int64_t count = 100'000;
};

struct SweepSettings {
  static constexpr const char* kKind = "sweep";
  double step = EIGEN_PI / 180;
  double linear_step = 1e-3;
  std::int64_t bases = 20;
  double resolution = 1e-6;  ///< Radians or metres between the two samples at a boundary.
  bool close_gaps = true;    ///< Whether to look for contact between two clear steps.
};

struct ListSettings {
  static constexpr const char* kKind = "list";
  std::filesystem::path file;
};

struct SobolSettings {
  static constexpr const char* kKind = "sobol";
  std::int64_t count = 65'536;
};

// From here on, `count` is the oracle queries that a sampler may spend.

struct BoundarySettings {
  static constexpr const char* kKind = "boundary";
  std::int64_t count = 50'000;
  double resolution = 1e-6;     ///< Metres from contact, on either side.
  std::vector<int> pairs = {};  ///< Empty for all.
};

struct HuntSettings {
  static constexpr const char* kKind = "hunt";
  std::int64_t count = 100'000;
  std::vector<int> pairs = {};  ///< Empty for all.
};

struct CornersSettings {
  static constexpr const char* kKind = "corners";
  std::int64_t count = 50'000;
  int intervals = 16;  ///< Of each joint's range, to be covered two joints at a time.
};

struct SingularSettings {
  static constexpr const char* kKind = "singular";
  std::int64_t count = 10'000;
  double min_condition = 1000;
  std::vector<int> tools = {};  ///< The links at which arms end; empty to find them.
};

/// Frame C in frame P: X_PC, then moved in itself by a draw from each range.
struct PoseRange {
  Eigen::Isometry3d X_PC = Eigen::Isometry3d::Identity();
  std::array<std::pair<double, double>, 6> vary{};  ///< x, y, z, roll, pitch, yaw.
};

struct TaskSettings {
  static constexpr const char* kKind = "task";
  struct Hold {
    int link = 0;
    PoseRange pose;  ///< Of the link, in the target.
  };
  std::int64_t count = 10'000;
  int frame = 0;          ///< A link.
  PoseRange target = {};  ///< In that link.
  std::vector<Hold> holds = {};
};

struct RareSettings {
  static constexpr const char* kKind = "rare";
  std::int64_t count = 400'000;
  int particles = 250;
  bool worst_case = false;
  int pair = kNone;  ///< kNone for a miss of any pair.
};

using SamplerSettings =
    std::variant<RandomSettings, SweepSettings, ListSettings, SobolSettings, BoundarySettings,
                 HuntSettings, CornersSettings, SingularSettings, TaskSettings, RareSettings>;

[[nodiscard]] inline const char* KindOf(const SamplerSettings& sampler) {
  return std::visit([](const auto& settings) { return settings.kKind; }, sampler);
}

}  // namespace nearmiss
