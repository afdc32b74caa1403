#include "reports/verdict/assessment.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/record/search_record.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/doubts.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

WaiverStatus JudgeWaiver(const Waiver& waiver, const PartRecord& record) {
  const std::string day = std::max(record.provenance.started, record.provenance.last_started);
  if (day.substr(0, waiver.expires.size()) > waiver.expires) return WaiverStatus::kExpired;
  const auto finding = std::ranges::find(record.findings, waiver.finding, &Finding::id);
  if (finding == record.findings.end() || finding->cause == Cause::kFailure)
    return WaiverStatus::kUnused;
  return finding->shortfall.value_or(kInfinity) <= waiver.max_shortfall.value_or(kInfinity)
             ? WaiverStatus::kApplied
             : WaiverStatus::kExceeded;
}

std::set<std::string> WaivedFindings(const Assessment& assessment) {
  std::set<std::string> ids;
  for (const WaiverRecord& waiver : assessment.waivers) {
    if (waiver.status == WaiverStatus::kApplied) ids.insert(waiver.finding);
  }
  return ids;
}

PerEnvelope<Counts> WaivedMisses(const WaivableCounts& waivable,
                                 const std::set<std::string>& waived) {
  PerEnvelope<Counts> misses;
  for (const Envelope envelope : kEnvelopes) {
    for (const auto& [ids, counts] : waivable[envelope]) {
      if (std::ranges::includes(waived, ids)) misses[envelope] += counts;
    }
  }
  return misses;
}

using Findings = std::vector<const Finding*>;

/// Adds what would mend the findings, a sentence for each cause.
void AddMissRemedies(const CellRecord& cell, const Findings& standing, Reason& reason) {
  std::map<Cause, Findings> by_cause;
  for (const Finding* finding : standing) {
    if (finding->cause != Cause::kFailure) by_cause[finding->cause].push_back(finding);
  }
  std::vector<std::string>& steps = reason.more_remedies;
  for (const auto& [cause, findings] : by_cause) {
    std::set<int> pairs;
    double worst = 0;
    for (const Finding* finding : findings) {
      pairs.insert(finding->pair);
      worst = std::max(worst, finding->shortfall.value_or(kInfinity));
    }
    std::string which = PairLabel(cell, findings.front()->pair);
    if (pairs.size() > 1)
      which += fmt::format(" (and {})", CountOf(std::ssize(pairs) - 1, "more pair"));
    const std::string margin =
        worst < kInfinity ? fmt::format("; the largest shortfall is {}", FormatLength(worst)) : "";
    if (cause == Cause::kExclusion) {
      steps.push_back(fmt::format("Remove the exclusion of {}.", which));
    } else if (cause == Cause::kModel) {
      steps.push_back(fmt::format("Make the model enclose {}{}.", which, margin));
    } else if (cause == Cause::kDeflection) {
      steps.push_back(fmt::format("Allow for the deflection of {}{}.", which, margin));
    } else if (cause == Cause::kUnknown) {
      steps.push_back(
          fmt::format("Look at how the checker treats {}{}; with its shapes as the `model`, a run "
                      "can tell them from its code.",
                      which, margin));
    } else {
      steps.push_back(
          fmt::format("Fix the checker, whose own shapes would have caught {}.", which));
    }
  }
  if (!reason.remedy.empty() || steps.empty()) return;
  reason.remedy = steps.front();
  steps.erase(steps.begin());
}

Verdict VerdictFrom(const Assessment& assessment) {
  if (std::ranges::count(assessment.criteria, Result::kFailed, &Criterion::result) > 0)
    return Verdict::kRejected;
  const bool is_sure =
      assessment.reasons.empty() &&
      std::ranges::count(assessment.criteria, Result::kInconclusive, &Criterion::result) == 0;
  return is_sure ? Verdict::kAccepted : Verdict::kInconclusive;
}

std::string ForPart(const PartRecord& part) { return fmt::format("For {}: ", part.PartName()); }

Assessment AssessOlderLog(const PartRecord& part) {
  Assessment assessment = part.assessment;
  // Its first part holds the reasons of all, each after its part's name.
  const auto is_named = [](const Reason& reason) {
    return reason.problem.starts_with("For phase ") || reason.problem.starts_with("For checker ");
  };
  std::erase_if(assessment.reasons, [&](const Reason& reason) {
    return is_named(reason) && !reason.problem.starts_with(ForPart(part));
  });
  for (Reason& reason : assessment.reasons) {
    if (is_named(reason)) reason.problem.erase(0, ForPart(part).size());
  }
  assessment.verdict = std::max(assessment.verdict, VerdictFrom(assessment));
  return assessment;
}

}  // namespace

Assessment Assess(const PartRecord& part) {
  if (!part.acceptance) return AssessOlderLog(part);
  Assessment assessment;
  for (const Waiver& waiver : part.acceptance->waivers) {
    assessment.waivers.push_back({waiver.finding, waiver.max_shortfall, waiver.reason,
                                  waiver.expires, JudgeWaiver(waiver, part)});
  }
  const std::set<std::string> waived = WaivedFindings(assessment);
  Findings standing;
  for (const Finding& finding : part.findings) {
    if (!waived.contains(finding.id)) standing.push_back(&finding);
  }
  const bool rests_on_the_bound =
      !standing.empty() && std::ranges::all_of(standing, [](const Finding* finding) {
        return IsShownByBoundOnly(*finding);
      });

  const Evidence evidence{part, *part.acceptance, WaivedMisses(part.waivable, waived)};
  std::vector<Reason>& reasons = assessment.reasons;
  std::vector<Reason> doubts = Doubts(part);
  std::optional<std::size_t> last_miss;
  for (const CriterionKind& kind : CriterionKinds()) {
    for (auto& [criterion, reason] : kind.judge(evidence)) {
      if (kind.counts_misses && criterion.result == Result::kFailed) {
        if (rests_on_the_bound) {
          criterion.result = Result::kInconclusive;
          reason.remedy =
              "The bound on the deflection allows these contacts, but no deflection was found that "
              "makes one.";
          AddMissRemedies(part.cell, standing, reason);
        } else if (reason.remedy.empty()) {
          last_miss = reasons.size();
        }
      }
      if (criterion.result == Result::kFailed) reasons.push_back(reason);
      if (criterion.result == Result::kInconclusive) doubts.push_back(reason);
      assessment.criteria.push_back(std::move(criterion));
    }
  }
  // The criteria on misses share one remedy, which follows the last of them.
  if (last_miss) AddMissRemedies(part.cell, standing, reasons[*last_miss]);
  reasons.insert(reasons.end(), doubts.begin(), doubts.end());
  assessment.verdict = VerdictFrom(assessment);
  return assessment;
}

void Conclude(PartRecord& part) {
  part.assessment = Assess(part);
  const std::set<std::string> waived = WaivedFindings(part.assessment);
  for (Finding& finding : part.findings) finding.waived = waived.contains(finding.id);
}

Verdict VerdictOf(const RunRecord& run) {
  Verdict verdict = run.parts.empty() ? Verdict::kInconclusive : Verdict::kAccepted;
  for (const PartRecord& part : run.parts) verdict = std::max(verdict, part.assessment.verdict);
  return verdict;
}

std::vector<Reason> ReasonsOf(const RunRecord& run) {
  std::map<Reason, std::set<const PartRecord*>> holders;
  for (const PartRecord& part : run.parts) {
    for (const Reason& reason : part.assessment.reasons) holders[reason].insert(&part);
  }
  std::vector<Reason> reasons;
  const PartRecord* worst = nullptr;
  for (const Verdict verdict : {Verdict::kRejected, Verdict::kInconclusive}) {
    for (const PartRecord& part : run.parts) {
      if (part.assessment.verdict != verdict) continue;
      if (worst == nullptr) worst = &part;
      for (const Reason& reason : part.assessment.reasons) {
        const bool is_shared = holders[reason].size() == run.parts.size();
        if (is_shared && &part != worst) continue;
        reasons.push_back(reason);
        if (!is_shared) reasons.back().problem.insert(0, ForPart(part));
      }
    }
  }
  return reasons;
}

}  // namespace nearmiss
