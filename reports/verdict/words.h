#pragma once

#include <cstdint>
#include <string>

#include "reports/record/run_record.h"

// The words that verdicts and reports use for what a record holds.

namespace nearmiss {

enum class MotionFault : std::uint8_t;
struct ScenarioRecord;

/// Nominal, and the worst case if a deflection was given.
[[nodiscard]] std::vector<Envelope> AssessedEnvelopes(bool has_worst_case);

/// "nominal" or "worst case".
[[nodiscard]] const char* Label(Envelope envelope);
/// What a cause means, as a clause.
[[nodiscard]] const char* Explain(Cause cause);
/// "a and b".
[[nodiscard]] std::string PairLabel(const CellRecord& cell, int pair);
/// In degrees, or millimetres if the joint slides.
[[nodiscard]] std::string FormatJointValue(const JointRecord& joint, double value);
/// A length, or why no margin would do.
[[nodiscard]] std::string ShortfallLabel(const Finding& finding);
/// Whether it lies outside the envelope by more than the oracle's nanometre.
[[nodiscard]] inline bool IsOutside(const MeasuredClearance& m, double allowed = 0) {
  return m.Excess() - allowed > 1e-9;
}
/// "in 3 samples, first in ...".
[[nodiscard]] std::string WhereItFailed(const Finding& finding);
/// How the checker failed, as a clause, without its stderr.
[[nodiscard]] std::string FailureInBrief(const Finding& finding);
/// A count of masked misses, or "unknown" if the checker does not name all its pairs.
[[nodiscard]] std::string MaskedLabel(bool counts_masked, std::int64_t count);
/// " In reach:3: ...", of the first witness with this fault; empty if there is none.
[[nodiscard]] std::string StoryOf(const ScenarioRecord& scenario, MotionFault fault);

/// What is proven of the planner's step in a hunt for edges, and what limits that.
[[nodiscard]] std::string ProvenStepInWords(const CellRecord& cell, const ScenarioRecord& scenario);
/// "REJECTED: the runtime checker with ...".
[[nodiscard]] std::string VerdictLine(Verdict verdict, const std::string& subject);

}  // namespace nearmiss
