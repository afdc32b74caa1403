#include "reports/verdict/assessment.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/transformed.h"
#include "reports/record/search_record.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/doubts.h"

namespace nearmiss {
namespace {

constexpr const char* kSeeFixes = "Make the fixes, in their order.";

bool HasExpired(const Waiver& waiver, const Provenance& run) {
  const std::string day = std::max(run.started, run.last_started);
  return day.substr(0, waiver.expires.size()) > waiver.expires;
}

bool Covers(const Waiver& waiver, double shortfall) {
  return shortfall <= waiver.max_shortfall.value_or(kInfinity);
}

/// The shortfall that a waiver under this name must cover. Misses whose cause was corrected stay
/// with the waiver that names their former identifier.
double ShortfallUnder(const std::string& name, const Finding& finding, const PartRecord& record) {
  if (name != finding.id) return finding.renamed_shortfall;
  const bool are_renamed_waived =
      std::ranges::any_of(record.acceptance->waivers, [&](const Waiver& waiver) {
        return waiver.finding != name && finding.IsCalled(waiver.finding) &&
               !HasExpired(waiver, record.provenance) && Covers(waiver, finding.renamed_shortfall);
      });
  return are_renamed_waived ? finding.kept_shortfall : finding.shortfall.value_or(kInfinity);
}

WaiverStatus JudgeWaiver(const Waiver& waiver, const PartRecord& record) {
  if (HasExpired(waiver, record.provenance)) return WaiverStatus::kExpired;
  WaiverStatus status = WaiverStatus::kUnused;
  for (const Finding& finding : record.findings) {
    if (!finding.IsCalled(waiver.finding) || finding.cause == Cause::kFailure) continue;
    if (!Covers(waiver, ShortfallUnder(waiver.finding, finding, record)))
      return WaiverStatus::kExceeded;
    status = WaiverStatus::kApplied;
  }
  return status;
}

std::set<std::string> WaivedFindings(const std::vector<Finding>& findings,
                                     const Assessment& assessment) {
  std::set<std::string> applied;
  for (const WaiverRecord& waiver : assessment.waivers) {
    if (waiver.status == WaiverStatus::kApplied) applied.insert(waiver.finding);
  }
  std::set<std::string> ids;
  for (const Finding& finding : findings) {
    const bool is_all_renamed =
        !finding.former_id.empty() && finding.kept_shortfall == Finding::kNoMiss;
    if (applied.contains(finding.id) || (is_all_renamed && applied.contains(finding.former_id)))
      ids.insert(finding.id);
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
  const std::set<std::string> waived = WaivedFindings(part.findings, assessment);
  const std::vector<Finding> standing =
      Filtered(part.findings, [&](const Finding& finding) { return !waived.contains(finding.id); });
  const bool rests_on_the_bound =
      !standing.empty() && std::ranges::all_of(standing, IsShownByBoundOnly);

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
          reason.more_remedies = {kSeeFixes};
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
  if (last_miss) reasons[*last_miss].remedy = kSeeFixes;
  reasons.insert(reasons.end(), doubts.begin(), doubts.end());
  assessment.verdict = VerdictFrom(assessment);
  return assessment;
}

void Conclude(PartRecord& part) {
  part.assessment = Assess(part);
  const std::set<std::string> waived = WaivedFindings(part.findings, part.assessment);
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
