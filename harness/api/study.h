#pragma once

#include <string_view>

#include "harness/api/campaign.h"
#include "harness/api/result.h"

namespace nearmiss::harness {

/// One key of a campaign, and the values to try. Each is written as for `--set`.
struct Variation {
  std::string key;
  std::vector<std::string> values;
};

/// Reads KEY=A,B,C. A comma within brackets, braces or quotes belongs to its value.
[[nodiscard]] Variation ParseVariation(std::string_view text);

struct VariationOptions {
  std::optional<std::filesystem::path> out = {};  ///< By default a new folder under runs/.
  bool overwrite = false;
  std::optional<double> time_limit = {};  ///< Seconds. No unfinished value is accepted.
};

struct VariationRow {
  std::string value;
  Verdict verdict = Verdict::kInconclusive;  ///< That of a run with this value.
  std::string reason;                        ///< The first against it; empty if it is accepted.
  /// For each checker in each phase, of the samplers that ignore the checker.
  std::vector<PerEnvelope<Counts>> counts;
};

struct VariationResult {
  std::vector<VariationRow> rows;  ///< In the order of the values.
  /// The accepted row with the lowest rate of false alarms; empty if none is accepted.
  std::optional<std::size_t> best;
  std::string stop_reason;     ///< Empty if it finished, or reached its time limit.
  std::string text;            ///< The summary that the program prints.
  std::string json;            ///< The text of study.json.
  std::filesystem::path page;  ///< study.html.

  [[nodiscard]] bool finished() const { return stop_reason.empty(); }
};

/// Judges the campaign at each value on the same samples, and asks the oracle once where the value
/// does not change the truth. It writes study.json, study.html and study.md. What `Run` says of
/// threads holds here too.
VariationResult Study(const CampaignSource& source, const Variation& variation,
                      const VariationOptions& options = {}, const Control& control = {});

}  // namespace nearmiss::harness
