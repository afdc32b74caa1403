#pragma once

#include <string_view>

#include "base/required.h"
#include "model/settings/acceptance_settings.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// What criteria are judged on.
struct Evidence {
  const PartRecord& record;
  const AcceptanceSettings& acceptance;
  PerEnvelope<Counts> waived;  ///< The misses that waivers cover.
};

using CriterionRows = std::vector<JudgedCriterion>;

/// What `compare` makes of a row that passed in the baseline, and now fails.
enum class NewFailure : std::uint8_t {
  kRegression,
  kRegressionOnSameSamples,  ///< On other samples it may be chance.
  kMayBeChance,              ///< As with timings.
  kComparedAsFindings,
};

/// A row of the table in criteria.cc.
struct CriterionKind {
  /// The identifiers of its rows, up to any dash. Users' baselines hold them, so none may change.
  std::vector<std::string> ids;
  std::vector<LimitKey> limits;
  /// Gives its rows of the requirements table, of which there may be none.
  CriterionRows (&judge)(const Evidence& evidence);
  Required<NewFailure> new_failure;
  /// Its rows fail by the misses in the findings, whose remedies are then its own.
  Required<bool> counts_misses;
};

/// In the order of the requirements table.
[[nodiscard]] const std::vector<CriterionKind>& CriterionKinds();

/// The keys of `[acceptance]` that they add.
[[nodiscard]] std::vector<LimitKey> LimitKeys();

/// For a row that a log holds, which may be of a kind that only a later release knows.
[[nodiscard]] NewFailure NewFailureOf(const Criterion& row);

// For making rows.

using FigureFormat = std::string (*)(double);

[[nodiscard]] std::string FormatWhole(double count);

/// What a row is about.
struct Requirement {
  std::string id;
  std::string text;
  std::string method;
  FigureFormat format = FormatWhole;
  bool is_minimum = false;
  /// Too little evidence leaves a run inconclusive, and does not reject it.
  Result beyond_limit = Result::kFailed;
};

/// Compares a measured value with its limit. With a limit and no value, it is inconclusive.
[[nodiscard]] Criterion AgainstLimit(Requirement requirement, std::optional<double> measured,
                                     std::optional<double> limit);

/// Marks a row as that of one envelope. Without a deflection, the worst case is not assessed.
[[nodiscard]] Criterion InEnvelope(Criterion row, Envelope envelope, bool has_worst_case);

void LeaveUnassessed(Criterion& row, std::string why);

/// The campaign lines that add a sampler.
[[nodiscard]] std::string SamplerLines(std::string_view kind, double count);
/// What a remedy proposes where the run gives no better figure.
constexpr double kSamplesToAdd = 10'000;

/// Whether the user chose every sample, so that nothing says how many should be hazards.
[[nodiscard]] bool HasOnlyLists(const Statistics& statistics);

}  // namespace nearmiss
