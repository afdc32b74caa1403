#pragma once

#include <span>

#include "reports/record/run_record.h"

namespace nearmiss {

/// One criterion in one part.
struct CriterionInPart {
  const PartRecord* part = nullptr;
  Criterion row;  ///< Not assessed, if the part has no such row.
};

/// One criterion over several parts.
struct TracedCriterion {
  std::string id;
  std::vector<CriterionInPart> parts;

  /// The part that is furthest from passing; the first of equals. There must be one.
  [[nodiscard]] const CriterionInPart& Worst() const;
};

[[nodiscard]] TracedCriterion TraceCriterion(const std::string& id,
                                             std::span<const PartRecord* const> parts);

/// From the best to the worst.
enum class Compliance : std::uint8_t { kMet, kMetWithWaivers, kNotShown, kNotMet };
[[nodiscard]] const char* NameOf(Compliance compliance);

/// One of the user's requirements, and what the run shows of it.
struct TracedRequirement {
  std::string id;
  std::string text;
  Compliance status = Compliance::kNotShown;
  std::string remark;  ///< Why it is not shown, as a sentence; otherwise empty.
  std::vector<TracedCriterion> criteria;
};

/// The requirements of `[document]`. One is met only if each of its criteria has a limit and passed
/// in every part that it applies to, and nothing puts the evidence of those parts in doubt.
[[nodiscard]] std::vector<TracedRequirement> TraceRequirements(const RunRecord& run);

}  // namespace nearmiss
