#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "reports/record/run_record.h"

// Figures and terms as every report shows them to people.

namespace nearmiss {

/// 1,234,567.
[[nodiscard]] std::string FormatCount(std::int64_t count);
/// "1 miss", "2 misses". Without `plural`, an s is added.
[[nodiscard]] std::string CountOf(std::int64_t count, std::string_view singular,
                                  std::string_view plural = {});
/// Metres, shown in mm or, below a hundredth of one, in µm.
[[nodiscard]] std::string FormatLength(double metres);
/// Seconds, shown in the unit that suits.
[[nodiscard]] std::string FormatTime(double seconds);
/// 1.5 GB.
[[nodiscard]] std::string FormatBytes(double bytes);
/// 4.2%.
[[nodiscard]] std::string FormatShare(double share);
/// 3.0e-06.
[[nodiscard]] std::string FormatProbability(double probability);

/// Nominal, and the worst case if a deflection was given.
[[nodiscard]] std::vector<Envelope> AssessedEnvelopes(const RunRecord& record);

/// "nominal" or "worst case".
[[nodiscard]] const char* Label(Envelope envelope);
/// What a cause means, as a clause.
[[nodiscard]] const char* Explain(Cause cause);
/// "a and b".
[[nodiscard]] std::string PairLabel(const RunRecord& record, int pair);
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
[[nodiscard]] std::string MaskedLabel(const RunRecord& record, std::int64_t count);
/// "REJECTED: the runtime checker with ...".
[[nodiscard]] std::string VerdictLine(const RunRecord& record);

/// Users' text as valid UTF-8 on one line: control characters and stray bytes are spelt as \xNN.
[[nodiscard]] std::string Printable(std::string_view text);
/// The same for text of several lines. Each is indented, and ends in a line feed.
[[nodiscard]] std::string PrintableLines(std::string_view text, std::string_view indent = "");
/// A TOML string.
[[nodiscard]] std::string TomlQuoted(std::string_view text);
/// One word for a POSIX shell.
[[nodiscard]] std::string ShellQuoted(std::string_view text);

}  // namespace nearmiss
