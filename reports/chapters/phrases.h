#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a run's documents all say, in the same words.

namespace nearmiss {

/// What the verdict does not cover: the rest of an unfinished run, the worst case, waived findings.
[[nodiscard]] std::vector<std::string> Caveats(const RunRecord& record);

[[nodiscard]] std::string TimeLimitCaveat(const RunRecord& record);

/// "2 threads", or "2 threads in each of 8 processes".
[[nodiscard]] std::string ThreadsInWords(const Provenance& run);

/// The Clopper-Pearson bound on the probability of a miss. It holds for random samples only.
[[nodiscard]] std::string MissBound(const Counts& random);

/// "any shortfall", or a length.
[[nodiscard]] std::string CoveredShortfall(const WaiverRecord& waiver);

/// In degrees, or millimetres if the joint slides.
[[nodiscard]] std::string FormatJointValue(const JointRecord& joint, double value);

[[nodiscard]] std::string ReplayCommand(std::string_view log_path, const Finding& finding);

}  // namespace nearmiss
