#include "reports/verdict/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/child_process.h"
#include "base/figures.h"
#include "base/text.h"
#include "reports/record/motion_record.h"

namespace nearmiss {

std::vector<Envelope> AssessedEnvelopes(bool has_worst_case) {
  if (has_worst_case) return {kNominal, kWorstCase};
  return {kNominal};
}

const char* Label(Envelope envelope) { return envelope == kNominal ? "nominal" : "worst case"; }

const char* Explain(Cause cause) {
  switch (cause) {
    case Cause::kExclusion:
      return "the checker skips this pair";
    case Cause::kModel:
      return "the model's shapes are too small or absent";
    case Cause::kDeflection:
      return "the pair is missed only when deflected";
    case Cause::kChecker:
      return "the model's shapes would have caught it";
    case Cause::kFailure:
      return "the checker crashed, hung or answered nonsense";
    case Cause::kUnknown:
      return "the checker's shapes are not known, so it may be they or its code";
  }
  return "";
}

std::string PairLabel(const CellRecord& cell, int pair) {
  if (pair < 0) return "no pair";
  const auto [a, b] = cell.BodyNames(pair);
  return a + " and " + b;
}

std::string FormatJointValue(const JointRecord& joint, double value) {
  return joint.slides ? fmt::format("{:.2f} mm", value * 1e3)
                      : fmt::format("{:.2f}°", value * 180 / std::numbers::pi);
}

std::string ShortfallLabel(const Finding& finding) {
  if (finding.shortfall) return FormatLength(*finding.shortfall);
  if (finding.cause == Cause::kFailure) return "no answer";
  if (finding.cause == Cause::kExclusion) return "excluded";
  return finding.distance_unknown ? "unknown" : "no model";
}

std::string WhereItFailed(const Finding& finding) {
  if (finding.count == 0) return "at a configuration that did not become a sample";
  return fmt::format("in {}, first in the one that {} shows", CountOf(finding.count, "sample"),
                     finding.id);
}

std::string FailureInBrief(const Finding& finding) { return WithoutErrors(finding.failure); }

std::string MaskedLabel(bool counts_masked, std::int64_t count) {
  return counts_masked ? FormatCount(count) : "unknown";
}

std::string StoryOf(const ScenarioRecord& scenario, MotionFault fault) {
  const auto witness = std::ranges::find(scenario.witnesses, fault, &MotionWitness::fault);
  if (witness == scenario.witnesses.end()) return "";
  return fmt::format(" In {}: {}", scenario.WitnessId(*witness), witness->story);
}

std::string ProvenStepInWords(const CellRecord& cell, const ScenarioRecord& scenario) {
  if (!scenario.checker || !scenario.checker->proven) return "No step is proven safe yet.";
  const ProvenStep& proven = *scenario.checker->proven;
  if (!proven.step) {
    return fmt::format(
        "No step is proven safe: the margin is not proven to leave {} any room where there is no "
        "alarm.",
        PairLabel(cell, proven.pair));
  }
  // Rounded down, so that the printed figure is proven too.
  const auto shown = [](double value) {
    const double unit = std::pow(10, std::floor(std::log10(value)) - 2);
    return std::floor(value / unit) * unit;
  };
  const std::string step =
      fmt::format("{:.3g} (longest_valid_segment_fraction {:.3g})", shown(*proven.step),
                  shown(*proven.step / scenario.checker->extent));
  const std::string limit =
      proven.pair < 0 ? "" : fmt::format(" {} set that limit.", PairLabel(cell, proven.pair));
  if (proven.excluded_pair >= 0) {
    return fmt::format(
        "No step is proven safe, since the checker skips {}, which are not proven to "
        "stay apart. For the pairs that it checks, a step of {} is.{}",
        PairLabel(cell, proven.excluded_pair), step, limit);
  }
  if (scenario.SafeStep()) return fmt::format("A step of {} is proven safe.{}", step, limit);
  return fmt::format(
      "The model and margin would make a step of {} safe, so the checker does not "
      "keep to them.",
      step);
}

std::string VerdictLine(Verdict verdict, const std::string& subject) {
  return Uppercase(NameOf(verdict)) + ": " + subject;
}

}  // namespace nearmiss
