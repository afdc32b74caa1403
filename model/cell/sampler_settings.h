#pragma once

#include <cstdint>
#include <filesystem>
#include <variant>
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
};

struct ListSettings {
  static constexpr const char* kKind = "list";
  std::filesystem::path file;
};

using SamplerSettings = std::variant<RandomSettings, SweepSettings, ListSettings>;

[[nodiscard]] inline const char* KindOf(const SamplerSettings& sampler) {
  return std::visit([](const auto& settings) { return settings.kKind; }, sampler);
}

}  // namespace nearmiss
