#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/cell/cell.h"
#include "model/settings/fit_settings.h"
#include "model/settings/sampler_settings.h"

namespace nearmiss {

struct MotionSettings;
struct ProofSettings;
struct SearchSettings;

// The initialisers on this page are the campaign file's defaults.

enum class CheckerKind { kRuntime, kFcl, kPlugin, kProcess, kRecorded };

struct CheckerSettings {
  CheckerKind kind = CheckerKind::kRuntime;
  double margin = 0;
  bool envelope = true;
  double padding = 0;  ///< FCL only: grows the robots' shapes, as MoveIt's link padding does.
  double skin = 0;     ///< FCL only: surfaces this near count as touching.
  std::int64_t time_every = 64;  ///< One sample in this many is also checked alone, and timed.

  std::string name = {};            ///< Empty if it is the campaign's only checker.
  std::filesystem::path file = {};  ///< A plugin's library, or the recorded answers.
  std::string options = {};         ///< Handed to a plugin as they are.
  std::vector<std::string> command = {};
  bool all_pairs = false;      ///< A process names every pair that alarms.
  bool batch_header = false;   ///< A process is told how many lines each batch has.
  std::int64_t processes = 0;  ///< 0 gives each thread its own.
  std::int64_t batch = 512;
  double timeout = 10;        ///< For each answer, or each batch that is answered as one.
  double start_timeout = 20;  ///< The same, for the first after a start.

  /// Whether it is the user's code, and not a checker that we run on the model.
  [[nodiscard]] bool IsUsersOwn() const {
    return kind != CheckerKind::kRuntime && kind != CheckerKind::kFcl;
  }
};

struct LogSettings {
  bool keep_all = true;     ///< Otherwise only disagreements and near misses.
  double near_miss = 1e-3;  ///< How far beyond its clearance a pair still is one.
  double checkpoint = 2;    ///< Seconds of work that a kill may cost.
};

/// Clearances that were measured on the real arms.
struct MeasurementSettings {
  std::filesystem::path file;
  double uncertainty = 0;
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

/// A flaw in the inputs that keeps a run from being accepted.
struct Doubt {
  std::string problem;
  std::string remedy;
  std::string campaign_lines = {};  ///< TOML that would settle it, if any does.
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

  std::vector<Doubt> doubts;
  LogSettings log;
  std::vector<MeasurementSettings> measurements;

  // A file with several phases or checkers is one campaign for each checker in each phase. The
  // first holds the others, phase by phase.
  std::string phase;
  std::vector<Campaign> others;
};

}  // namespace nearmiss
