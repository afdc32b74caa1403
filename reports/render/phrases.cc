#include "reports/render/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "reports/record/confidence.h"
#include "reports/record/words.h"

namespace nearmiss {

std::vector<Envelope> AssessedEnvelopes(const RunRecord& record) {
  if (record.worst_case_assessed) return {kNominal, kWorstCase};
  return {kNominal};
}

std::vector<std::string> Caveats(const RunRecord& record) {
  std::vector<std::string> caveats;
  if (!record.complete) {
    caveats.push_back(fmt::format("The run is unfinished: {}. Every figure covers only its {}.",
                                  record.stop_reason, CountOf(record.Samples(), "sample")));
  }
  if (!record.worst_case_assessed) {
    caveats.emplace_back("No deflection is given, so the worst case was not assessed.");
  }
  if (const auto waived = std::ranges::count(record.findings, true, &Finding::waived); waived > 0) {
    caveats.push_back(
        fmt::format("The verdict leaves out the misses of {}.", CountOf(waived, "waived finding")));
  }
  return caveats;
}

std::string MissBound(const Counts& random) {
  return FormatProbability(ProbabilityUpperBound(random.false_negatives, random.Samples()));
}

std::string CoveredShortfall(const WaiverRecord& waiver) {
  return waiver.max_shortfall ? FormatLength(*waiver.max_shortfall) : "any shortfall";
}

std::string FormatJointValue(const JointRecord& joint, double value) {
  return joint.slides ? fmt::format("{:.2f} mm", value * 1e3)
                      : fmt::format("{:.2f}°", value * 180 / std::numbers::pi);
}

std::string ReplayCommand(std::string_view log_path, const Finding& finding) {
  return fmt::format("nearmiss replay {}{} --finding {}", log_path.starts_with('-') ? "./" : "",
                     ShellQuoted(log_path), ShellQuoted(finding.id));
}

}  // namespace nearmiss
