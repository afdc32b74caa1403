#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nearmiss {

enum class Verdict : std::uint8_t { kAccepted, kRejected, kInconclusive };
enum class Result : std::uint8_t { kPassed, kFailed, kInconclusive, kNoLimit, kNotAssessed };

/// A row of the requirements table.
struct Criterion {
  std::string id;
  std::string requirement;
  std::string method;
  std::string limit;     ///< In words, with its unit.
  std::string measured;  ///< In words, with its unit.
  Result result = Result::kNoLimit;
  std::optional<double> limit_value = {};
  std::optional<double> measured_value = {};
  bool is_minimum = false;  ///< The limit is a least value.
};

enum class WaiverStatus : std::uint8_t { kApplied, kExpired, kExceeded, kUnused };

struct WaiverRecord {
  std::string finding;
  std::optional<double> max_shortfall;  ///< Empty covers any.
  std::string reason;
  std::string expires;
  WaiverStatus status = WaiverStatus::kUnused;
};

/// Why the run is not accepted, and what to do about it.
struct Reason {
  std::string problem;
  std::string remedy;
  std::string campaign_lines = {};  ///< TOML that would settle it, if any does.
};

/// A row of the requirements table, and what to say if it does not pass.
struct JudgedCriterion {
  Criterion criterion;
  Reason reason;
};

struct Assessment {
  Verdict verdict = Verdict::kInconclusive;
  std::vector<Reason> reasons;  ///< The most important first; none if accepted.
  std::vector<Criterion> criteria;
  std::vector<WaiverRecord> waivers;
};

}  // namespace nearmiss
