#include "reports/fixes/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/stable_sort.h"
#include "reports/fixes/topics.h"
#include "reports/record/diagnosis.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

Fix DeflectionFix(const PartRecord& part, const std::vector<int>& findings) {
  Fix fix = FixOfAll(part.findings, "allow_deflection", findings);
  double most = 0;
  for (const int index : findings)
    most = std::max(most, part.statistics.pairs[part.findings[index].pair].most_deflection);
  fix.amount = most;
  fix.title = fmt::format("Allow for the deflection, of up to {}", FormatLength(most));
  fix.is_repairable = part.provenance.is_checker_built_in;
  fix.detail = fix.is_repairable ? "Set checker.envelope = true, in the controller too."
                                 : "The checker must take each pair's δ off its distance, or have "
                                   "that much more margin.";
  if (part.diagnosis) {
    if (const auto space = SpaceGivenAwayIn(*part.diagnosis)) fix.false_alarms = space->deflection;
  }
  return fix;
}

Fix FailureFix(const std::vector<Finding>& all, const std::vector<int>& findings) {
  const Finding& failure = all[findings.front()];
  Fix fix = FixOfAll(all, "fix_failure", findings);
  fix.title = "Make the checker answer every query";
  fix.detail = fmt::format("It {}, {}.", FailureInBrief(failure), WhereItFailed(failure));
  return fix;
}

std::vector<Fix> FixesOfCause(const PartRecord& part, Cause cause,
                              const std::vector<int>& findings) {
  switch (cause) {
    case Cause::kExclusion:
      return ExclusionFixes(part.cell, part.diagnosis.get(), part.findings, findings);
    case Cause::kModel:
      return ModelFixes(part, findings);
    case Cause::kDeflection:
      return {DeflectionFix(part, findings)};
    case Cause::kChecker:
    case Cause::kUnknown:
      return CheckerFixes(part, findings);
    case Cause::kFailure:
      return {FailureFix(part.findings, findings)};
  }
  return {};
}

}  // namespace

Fix FixOfAll(const std::vector<Finding>& all, std::string action, std::vector<int> findings) {
  Fix fix;
  fix.action = std::move(action);
  fix.findings = std::move(findings);
  for (const int index : fix.findings) fix.misses += all[index].count;
  return fix;
}

std::optional<double> LargestShortfall(const std::vector<Finding>& all,
                                       const std::vector<int>& findings) {
  double largest = 0;
  for (const int index : findings)
    largest = std::max(largest, all[index].shortfall.value_or(kInfinity));
  return largest < kInfinity ? std::optional(largest) : std::nullopt;
}

std::vector<Fix> FixesOf(const PartRecord& part) {
  std::map<Cause, std::vector<int>> by_cause;
  for (int index = 0; index < std::ssize(part.findings); ++index)
    by_cause[part.findings[index].cause].push_back(index);
  std::vector<Fix> fixes;
  for (const auto& [cause, findings] : by_cause)
    std::ranges::move(FixesOfCause(part, cause, findings), std::back_inserter(fixes));
  const bool has_command = !RepairCommand(part.provenance).empty();
  for (Fix& fix : fixes) fix.is_repairable = fix.is_repairable && has_command;
  // A checker that fails hides its misses, and what is waived can wait.
  StableSort(fixes, {}, [&](const Fix& fix) {
    return std::tuple(
        part.findings[fix.findings.front()].cause != Cause::kFailure,
        std::ranges::all_of(fix.findings, [&](int index) { return part.findings[index].waived; }),
        -fix.misses);
  });
  return fixes;
}

std::string RepairCommand(const Provenance& run) {
  if (run.arguments.empty()) return "";
  std::string command = "nearmiss fit";
  for (const std::string& word : run.arguments) command += " " + ShellQuoted(word);
  return command + " --repair --out repaired";
}

}  // namespace nearmiss
