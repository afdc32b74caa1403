#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nearmiss {

/// From the best to the worst, so that the verdict on several parts is their maximum.
enum class Verdict : std::uint8_t { kAccepted, kInconclusive, kRejected };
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
  std::string campaign_lines = {};              ///< TOML that would settle it, if any does.
  std::vector<std::string> more_remedies = {};  ///< Each mends another share of the problem.

  [[nodiscard]] std::string AllRemedies() const {
    std::string all = remedy;
    for (const std::string& more : more_remedies) all += " " + more;
    return all;
  }
  auto operator<=>(const Reason&) const = default;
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
