#pragma once

#include <set>

#include "reports/record/run_record.h"

namespace nearmiss {

/// The chance that noise alone fails a comparison of two runs of one campaign.
constexpr double kFamilyWiseError = 0.01;

/// Metres. The runtime checker's iterations end within a micrometre, a little differently on each
/// kind of processor. A larger value would hide real growth.
constexpr double kSameShortfall = 2e-6;

/// One run, in brief.
struct RunSummary {
  std::string log;
  std::string name;
  std::string started;
  std::uint64_t seed = 0;
  Verdict verdict = Verdict::kInconclusive;
  PerEnvelope<Counts> counts;
  PerEnvelope<Counts> random_counts;
  std::int64_t findings = 0;
  Latency latency;
  bool worst_case_assessed = false;
  bool counts_masked = true;
  std::string digest;
};

struct FindingChange {
  enum class Status : std::uint8_t { kNew, kPersisting, kFixed };
  Status status = Status::kNew;
  std::string id;
  Envelope envelope = kNominal;
  std::array<std::string, 2> bodies;
  Cause cause = Cause::kModel;
  std::array<std::int64_t, 2> counts{};  ///< In the baseline, then the candidate.
  std::array<std::int64_t, 2> masked{};  ///< Of those.
  std::array<std::optional<double>, 2> shortfalls = {};
};

/// What became of the samples that both runs judged.
struct Flips {
  std::int64_t new_misses = 0;  ///< A miss now, and none before.
  std::int64_t new_masked_misses = 0;
  std::int64_t mended_misses = 0;
  std::int64_t new_false_alarms = 0;
  std::int64_t mended_false_alarms = 0;
  std::int64_t deeper_misses = 0;  ///< Missed in both, and now by more.
  std::int64_t new_hazards = 0;
  std::int64_t lost_hazards = 0;               ///< The truth or its envelope has shrunk there.
  std::optional<std::int64_t> first_new_miss;  ///< Its row in the candidate, masked or not.
};

struct SharedSamples {
  std::int64_t count = 0;
  PerEnvelope<Flips> flips;
  /// For each of the candidate's samplers, the baseline's that drew the very same samples, or -1.
  std::vector<int> baseline_samplers;
  /// The candidate's findings whose witnesses the baseline judged too.
  std::set<std::string> witnesses;
};

/// Fisher's exact test of one rate among the random samples.
struct RateTest {
  std::string name;
  std::array<std::int64_t, 2> events{};
  std::array<std::int64_t, 2> trials{};
  double p = 1;  ///< One-sided, in the direction of the change.
  bool rose = false;
  bool significant = false;
  bool is_of_pair = false;
};

struct Comparison {
  std::array<RunSummary, 2> runs;  ///< The baseline, then the candidate.
  std::string part;  ///< The candidate's whose figures are given; empty if it has no others.
  std::vector<std::string> regressions;
  std::vector<std::string> notes;        ///< What is worth knowing, and fails nothing.
  std::vector<std::string> differences;  ///< In the inputs.
  SharedSamples shared;
  std::vector<FindingChange> findings;
  std::vector<RateTest> rates;
  std::vector<RunSummary> trend;  ///< Every log given, if there were more than two.
};

[[nodiscard]] inline const char* NameOf(FindingChange::Status status) {
  return std::array{"new", "persisting", "fixed"}.at(static_cast<std::size_t>(status));
}

}  // namespace nearmiss
