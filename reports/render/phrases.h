#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/record/run_record.h"

// What a run's documents all say, in the same words.

namespace nearmiss {

/// Nominal, and the worst case if a deflection was given.
[[nodiscard]] std::vector<Envelope> AssessedEnvelopes(const RunRecord& record);

/// What the verdict does not cover: the rest of an unfinished run, the worst case, waived findings.
[[nodiscard]] std::vector<std::string> Caveats(const RunRecord& record);

/// The Clopper-Pearson bound on the probability of a miss. It holds for random samples only.
[[nodiscard]] std::string MissBound(const Counts& random);

/// "any shortfall", or a length.
[[nodiscard]] std::string CoveredShortfall(const WaiverRecord& waiver);

/// In degrees, or millimetres if the joint slides.
[[nodiscard]] std::string FormatJointValue(const JointRecord& joint, double value);

[[nodiscard]] std::string ReplayCommand(std::string_view log_path, const Finding& finding);

}  // namespace nearmiss
