#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/cell/cell.h"
#include "model/cell/fit_settings.h"
#include "model/cell/sampler_settings.h"

namespace nearmiss {

struct MotionSettings;
struct ProofSettings;
struct SearchSettings;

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

  // Behind pointers, so that few files need their headers. Null means the defaults.
  std::shared_ptr<const SearchSettings> search;
  std::shared_ptr<const ProofSettings> proof;
  std::shared_ptr<const MotionSettings> motion;  ///< Null without a scenario or a monitor.
};

}  // namespace nearmiss
