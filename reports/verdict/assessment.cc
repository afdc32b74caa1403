#include "reports/verdict/assessment.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "base/quoting.h"
#include "model/settings/search_settings.h"
#include "reports/record/search_record.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

WaiverStatus JudgeWaiver(const Waiver& waiver, RunRecord& record) {
  if (record.provenance.started.substr(0, waiver.expires.size()) > waiver.expires) {
    return WaiverStatus::kExpired;
  }
  const auto finding = std::ranges::find(record.findings, waiver.finding, &Finding::id);
  if (finding == record.findings.end() || finding->cause == Cause::kFailure)
    return WaiverStatus::kUnused;
  finding->waived =
      finding->shortfall.value_or(kInfinity) <= waiver.max_shortfall.value_or(kInfinity);
  return finding->waived ? WaiverStatus::kApplied : WaiverStatus::kExceeded;
}

PerEnvelope<Counts> ApplyWaivers(const AcceptanceSettings& acceptance,
                                 const WaivableCounts& waivable, RunRecord& record) {
  std::set<std::string> applied;
  for (const Waiver& waiver : acceptance.waivers) {
    const WaiverStatus status = JudgeWaiver(waiver, record);
    record.assessment.waivers.push_back(
        {waiver.finding, waiver.max_shortfall, waiver.reason, waiver.expires, status});
    if (status == WaiverStatus::kApplied) applied.insert(waiver.finding);
  }
  PerEnvelope<Counts> waived;
  for (const Envelope envelope : kEnvelopes) {
    for (const auto& [ids, counts] : waivable[envelope]) {
      if (std::ranges::includes(applied, ids)) waived[envelope] += counts;
    }
  }
  return waived;
}

/// What would mend the findings that no waiver covers, a sentence for each cause.
std::string MissRemedy(const RunRecord& record) {
  std::map<Cause, std::vector<const Finding*>> by_cause;
  for (const Finding& finding : record.findings) {
    if (!finding.waived && finding.cause != Cause::kFailure)
      by_cause[finding.cause].push_back(&finding);
  }
  std::vector<std::string> steps;
  for (const auto& [cause, findings] : by_cause) {
    std::set<int> pairs;
    double worst = 0;
    for (const Finding* finding : findings) {
      pairs.insert(finding->pair);
      worst = std::max(worst, finding->shortfall.value_or(kInfinity));
    }
    std::string which = PairLabel(record.cell, findings.front()->pair);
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
  return fmt::to_string(fmt::join(steps, " "));
}

Reason DominanceReason(const RunRecord& record, const DominantPair& dominant) {
  const auto [a, b] = record.cell.BodyNames(dominant.pair);
  const std::string bodies = fmt::format("[{}, {}]", TomlQuoted(a), TomlQuoted(b));
  const bool is_hazard = dominant.hazard_share >= kDominantShare;
  Reason reason{
      fmt::format("{} {} in {} of the random samples ({}), which hides every other pair.",
                  PairLabel(record.cell, dominant.pair), is_hazard ? "are a hazard" : "alarm",
                  FormatShare(is_hazard ? dominant.hazard_share : dominant.alarm_share),
                  Label(dominant.envelope)),
      ""};
  const PairRecord& pair = record.cell.pairs[dominant.pair];
  const auto rule = [&](std::string_view line) {
    reason.remedy = "If they are close by design, give them a rule with their true figure.";
    reason.campaign_lines = fmt::format("[[pairs.rule]]\nbodies = {}\n{}", bodies, line);
  };
  if (dominant.envelope == kWorstCase) {
    rule(pair.margin > 0 ? "margin = 0\ndeflection = \"0.1 mm\"" : "deflection = \"0.1 mm\"");
  } else if (is_hazard && pair.clearance > 0) {
    rule("clearance = 0\nmargin = 0");
  } else if (is_hazard) {
    reason.remedy = "If they touch by design, allow them.";
    reason.campaign_lines = fmt::format("[pairs]\nallow = [{}]", bodies);
  } else {
    reason.remedy =
        "Model them more finely or, if they never touch, exclude them; the oracle will check that.";
    reason.campaign_lines = fmt::format("[pairs]\nexclude = [{}]", bodies);
  }
  return reason;
}

/// A checker that names no pair can still hide everything, by alarming all the time.
void DoubtConstantAlarm(const RunRecord& record, std::vector<Reason>& doubts) {
  const Statistics& statistics = record.statistics;
  if (!statistics.dominant_pairs.empty()) return;
  const bool has_random = statistics.random_counts[kNominal].Samples() > 0;
  if (!has_random && record.counts_masked) return;
  for (const Envelope envelope : kEnvelopes) {
    const Counts& c = (has_random ? statistics.random_counts : statistics.counts)[envelope];
    const bool names_them =
        record.counts_masked && std::ranges::any_of(statistics.classes, [&](const auto& of_class) {
          return of_class[envelope].false_positives > 0;
        });
    const double share = static_cast<double>(c.true_positives + c.false_positives) /
                         static_cast<double>(c.Hazards() + c.Clear());
    if (names_them || c.false_positives == 0 || share < kDominantShare) continue;
    doubts.push_back(
        {fmt::format("The checker alarms in {} of the {}samples ({}), which would hide any miss.",
                     FormatShare(share), has_random ? "random " : "", Label(envelope)),
         "Have it name its pairs, to see which one does that."});
    return;
  }
}

/// What a sampler that was stopped early lacks, beyond being a smaller sample; or null.
const char* LackOf(const SamplerRecord& sampler, std::int64_t pairs) {
  if (sampler.units_done >= sampler.units) return nullptr;
  if (sampler.units_done == 0) return "no time";
  const SamplerTraits& traits = TraitsOfSampler(sampler.kind);
  if (traits.is_list) return "with rows unjudged";

  return traits.takes_pairs_in_turn && sampler.units_done * SearchSettings::kPairsInAUnit < pairs
             ? "too little time to try every pair"
             : nullptr;
}

void DoubtCutSamplers(const RunRecord& record, std::vector<Reason>& doubts) {
  if (!record.time_limited || record.shard.count > 1) return;
  int index = 0;
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    if (const char* lack = LackOf(sampler, std::ssize(record.cell.pairs))) {
      doubts.push_back(
          {fmt::format("The time limit left sampler {} ({}) {}.", index, sampler.kind, lack),
           "Go on with --resume."});
    }
    ++index;
  }
}

/// Whether the only misses are of deflections that the bound allows, but that nobody has shown.
bool RestsOnTheBound(const RunRecord& record) {
  const auto stands = [](const Finding& finding) { return !finding.waived; };
  return std::ranges::any_of(record.findings, stands) &&
         std::ranges::all_of(record.findings, [](const Finding& finding) {
           return finding.waived || IsShownByBoundOnly(finding);
         });
}

}  // namespace

Doubt ShardDoubt(const Shard& shard) {
  return {fmt::format("This is shard {}/{}, a part of the run.", shard.index, shard.count),
          "Put the shards' logs together with nearmiss merge."};
}

void AssessTogether(RunRecord& first) {
  if (first.others.empty()) return;
  Assessment& whole = first.assessment;
  for (Reason& reason : whole.reasons)
    reason.problem = fmt::format("For {}: {}", first.PartName(), reason.problem);
  for (const RunRecord& other : first.others) {
    const Assessment& own = other.assessment;
    if (own.verdict == Verdict::kAccepted) continue;
    const bool is_weightier =
        own.verdict == Verdict::kRejected && whole.verdict != Verdict::kRejected;
    if (whole.verdict != Verdict::kRejected) whole.verdict = own.verdict;
    Reason reason = *std::ranges::find_if(own.reasons, [&](const Reason& r) {
      return !r.remedy.empty() || &r == &own.reasons.back();
    });
    reason.problem = fmt::format("For {}: {}", other.PartName(), own.reasons.front().problem);
    whole.reasons.insert(is_weightier ? whole.reasons.begin() : whole.reasons.end(), reason);
  }
}

void Assess(const AcceptanceSettings& acceptance, const std::vector<Doubt>& input_doubts,
            const WaivableCounts& waivable, RunRecord& record) {
  Assessment& assessment = record.assessment = {};
  const PerEnvelope<Counts> waived = ApplyWaivers(acceptance, waivable, record);
  std::vector<Reason> failures;
  std::vector<Reason> doubts;
  if (!record.complete) {
    doubts.push_back(
        {fmt::format("The run is unfinished: {}.", record.stop_reason), "Go on with --resume."});
  }
  for (const DominantPair& dominant : record.statistics.dominant_pairs) {
    doubts.push_back(DominanceReason(record, dominant));
  }
  DoubtConstantAlarm(record, doubts);
  DoubtCutSamplers(record, doubts);
  for (const auto& [problem, remedy, lines] : input_doubts)
    doubts.push_back({problem, remedy, lines});
  const bool rests_on_the_bound = RestsOnTheBound(record);
  for (const CriterionKind& kind : CriterionKinds()) {
    for (auto& [criterion, reason] : kind.judge({record, acceptance, waived})) {
      if (rests_on_the_bound && kind.counts_misses && criterion.result == Result::kFailed) {
        criterion.result = Result::kInconclusive;
        reason.remedy =
            "The bound on the deflection allows these contacts, but no deflection was found that "
            "makes one. " +
            MissRemedy(record);
      }
      if (criterion.result == Result::kFailed) failures.push_back(reason);
      if (criterion.result == Result::kInconclusive) doubts.push_back(reason);
      assessment.criteria.push_back(std::move(criterion));
    }
  }
  // The criteria on misses share one remedy, which follows the last of them.
  const auto last_miss = std::find_if(failures.rbegin(), failures.rend(),
                                      [](const Reason& reason) { return reason.remedy.empty(); });
  if (last_miss != failures.rend()) last_miss->remedy = MissRemedy(record);

  if (!failures.empty()) {
    assessment.verdict = Verdict::kRejected;
  } else {
    assessment.verdict = doubts.empty() ? Verdict::kAccepted : Verdict::kInconclusive;
  }
  record.own_verdict = assessment.verdict;
  assessment.reasons = std::move(failures);
  assessment.reasons.insert(assessment.reasons.end(), doubts.begin(), doubts.end());
}

}  // namespace nearmiss
