#include "reports/chapters/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/record/confidence.h"

namespace nearmiss {

std::vector<std::string> Caveats(const RunRecord& record) {
  std::vector<std::string> caveats;
  if (!record.complete) {
    caveats.push_back(fmt::format("The run is unfinished: {}. Every figure covers only its {}.",
                                  record.stop_reason, CountOf(record.Samples(), "sample")));
  }
  if (record.time_limited) caveats.push_back(TimeLimitCaveat(record));
  if (!record.counts_masked) {
    caveats.emplace_back(
        "The checker does not name all its pairs, so one pair's alarm may hide another's miss.");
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

std::string TimeLimitCaveat(const RunRecord& record) {
  std::string shares;
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    const double share = static_cast<double>(sampler.units_done) /
                         static_cast<double>(std::max<std::int64_t>(sampler.units, 1));
    shares += fmt::format("{} {} of {}", shares.empty() ? ", after" : ",", FormatShare(share),
                          sampler.kind);
  }
  return fmt::format("The time limit ended the run{}. The verdict is on what was done.", shares);
}

std::string ThreadsInWords(const Provenance& run) {
  return CountOf(run.threads, "thread") +
         (run.processes > 1 ? fmt::format(" in each of {} processes", run.processes) : "");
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
