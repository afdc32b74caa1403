#pragma once

#include <cstdint>
#include <filesystem>

namespace nearmiss {

// The initialisers are the campaign file's defaults.

struct OracleSettings {
  double clearance = 0;
  double distance_cap = 0.02;  ///< The file's default is this much beyond the clearance.
  double cylinder_tolerance = 10e-6;
  double audit_share = 0.03;  ///< Of the run's time.
};

struct LogSettings {
  bool keep_all = true;     ///< Otherwise only disagreements and near misses.
  bool is_bounded = false;  ///< Only witnesses, and `rows_per_group` of each outcome and pair.
  std::int64_t rows_per_group = 10;
  double near_miss = 1e-3;  ///< How far beyond its clearance a pair still is one.
  double checkpoint = 2;    ///< Seconds of work that a kill may cost.
};

/// Clearances that were measured on the real arms.
struct MeasurementSettings {
  std::filesystem::path file;
  double uncertainty = 0;
};

}  // namespace nearmiss
