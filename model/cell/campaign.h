#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

// The initialisers on this page are the campaign file's defaults.

enum class CheckerKind { kRuntime, kFcl };

struct CheckerSettings {
  CheckerKind kind = CheckerKind::kRuntime;
  double margin = 0;
  bool envelope = true;
  double padding = 0;  ///< FCL only: grows the robots' shapes, as MoveIt's link padding does.
  double skin = 0;     ///< FCL only: surfaces this near count as touching.
  std::int64_t time_every = 64;  ///< One sample in this many is also checked alone, and timed.
};

struct OracleSettings {
  double clearance = 0;
  double distance_cap = 0.02;  ///< The file's default is this much beyond the clearance.
  double cylinder_tolerance = 10e-6;
  double audit_share = 0.03;  ///< Of the run's time.
};

struct FitSettings {
  int max_shapes = 16;        ///< For each mesh.
  int max_faces = 32;         ///< For each hull.
  double least_gain = 0.01;   ///< A cut must save this share of the mesh's enclosing volume.
  double round_excess = 0.1;  ///< A sphere or capsule may be this much larger than a hull.
};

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

/// Lets one finding stand, for a time.
struct Waiver {
  std::string finding;
  std::optional<double> max_shortfall;  ///< Empty covers any, and so an exclusion too.
  std::string reason;
  std::string expires;  ///< The last day on which it holds, as YYYY-MM-DD in UTC.
};

struct AcceptanceSettings {
  std::int64_t max_false_negatives = 0;
  std::int64_t max_masked_misses = 0;
  std::optional<double> max_false_positive_rate;
  std::optional<double> max_miss_probability;
  std::optional<double> max_overstatement;
  std::int64_t min_samples = 1;
  std::int64_t min_hazards = 100;
  std::int64_t min_clear_samples = 100;
  std::optional<double> max_mean_latency;
  std::optional<double> max_p999_latency;
  std::optional<double> max_worst_latency;
  std::vector<Waiver> waivers;
};

struct InputFile {
  std::string path;  ///< Relative to the campaign file's folder.
  std::string sha256;
};

/// Where one robot's shapes came from, in words.
struct RobotSources {
  std::string truth;
  std::string model;  ///< Empty if it is fitted.
};

/// A link that has visual geometry and no truth, and that the campaign does not vouch for.
struct UnjudgedLink {
  int robot = 0;
  std::string name;  ///< Without the robot's prefix.
};

/// Everything that a campaign file says, with its inputs read and checked.
struct Campaign {
  std::string name;
  std::uint64_t seed = 1;
  Cell cell;
  CheckerSettings checker;
  OracleSettings oracle;
  FitSettings fit;
  std::vector<SamplerSettings> samplers;
  AcceptanceSettings acceptance;

  std::filesystem::path file;
  std::string resolved_text;  ///< The campaign file with overrides and defaults written in.
  std::vector<InputFile> inputs;
  std::vector<RobotSources> sources;
  std::vector<UnjudgedLink> unjudged_links;
  std::vector<std::string> warnings;
};

}  // namespace nearmiss
