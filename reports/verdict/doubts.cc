#include "reports/verdict/doubts.h"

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

Reason DominanceReason(const CellRecord& cell, const Assumptions& assumptions,
                       const DominantPair& dominant) {
  const auto [a, b] = cell.BodyNames(dominant.pair);
  const std::string bodies = fmt::format("[{}, {}]", TomlQuoted(a), TomlQuoted(b));
  const bool is_hazard = dominant.hazard_share >= kDominantShare;
  Reason reason{fmt::format("{} {} in {} of the random samples ({}), which hides every other pair.",
                            PairLabel(cell, dominant.pair), is_hazard ? "are a hazard" : "alarm",
                            FormatShare(is_hazard ? dominant.hazard_share : dominant.alarm_share),
                            Label(dominant.envelope)),
                ""};
  const PairRecord& pair = cell.pairs[dominant.pair];
  // Only the user knows the figure, and any that we gave could be pasted into an acceptance.
  const auto rule = [&](const char* key, const char* figure) {
    reason.remedy = fmt::format(
        "If they are close by design, give them a rule. In place of the ?, put {}.", figure);
    reason.campaign_lines = fmt::format("[[pairs.rule]]\nbodies = {}\n{}{} = \"? mm\"", bodies,
                                        pair.margin > 0 ? "margin = 0\n" : "", key);
  };
  const std::string joined = Checked("joined-pair", {a, b}, "").Id();
  if (dominant.envelope == kWorstCase &&
      std::ranges::count(assumptions, joined, &Assumption::Id) > 0) {
    reason.remedy =
        "No joint lies between them, so the deflection can close their gap in any pose. Widen the "
        "gap, or stiffen what bends.";
  } else if (dominant.envelope == kWorstCase) {
    rule("deflection", "how far they really deflect against each other");
  } else if (is_hazard && pair.clearance > 0) {
    rule("clearance", "the distance that they must keep");
  } else if (is_hazard) {
    reason.remedy = "If they touch by design, allow them, and keep them out of pairs.check.";
    reason.campaign_lines = fmt::format("[[pairs.also]]\nallow = [{}]", bodies);
  } else {
    reason.remedy =
        "Model them more finely or, if they never touch, exclude them; the oracle will check that.";
    reason.campaign_lines = fmt::format("[[pairs.also]]\nexclude = [{}]", bodies);
  }
  return reason;
}

/// The two bodies on which the checker alarms most though they are no pair, if that is most of the
/// time.
std::optional<std::string> StrayRemedy(const CellRecord& cell, const Statistics& statistics) {
  const auto& strays = statistics.stray_alarms;
  const auto most = std::ranges::max_element(strays, {}, [](const auto& of) { return of.second; });
  if (most == strays.end() || 2 * most->second < statistics.counts[kNominal].Samples())
    return std::nullopt;
  return fmt::format(
      "Have it skip {} and {}, which are allowed to touch or rigidly joined; it names them in {}.",
      cell.bodies.at(most->first[0]).name, cell.bodies.at(most->first[1]).name,
      CountOf(most->second, "sample"));
}

/// Pairs can alarm by turns, and a checker need not name them.
void DoubtConstantAlarm(const PartRecord& record, std::vector<Reason>& doubts) {
  const Statistics& statistics = record.statistics;
  // A list may hold only poses that should alarm, and a pair that went unflagged would show.
  if (!statistics.dominant_pairs.empty() || (HasOnlyLists(statistics) && record.counts_masked))
    return;
  const bool has_random = statistics.random_counts[kNominal].Samples() > 0;
  for (const Envelope envelope : AssessedEnvelopes(record.worst_case_assessed)) {
    const Counts& c = (has_random ? statistics.random_counts : statistics.counts)[envelope];
    if (c.false_positives == 0) continue;
    const double share = FractionOf(c.true_positives + c.false_positives, c.Hazards() + c.Clear());
    if ((record.counts_masked ? c.FalsePositiveRate() : share) < kDominantShare) continue;
    Reason& reason = doubts.emplace_back(Reason{
        fmt::format("The checker alarms in {} of the {}samples ({}), which would hide any miss.",
                    FormatShare(share), has_random ? "random " : "", Label(envelope)),
        record.counts_masked
            ? "Look at its margin, whose unit is the metre if none is given, and at its model."
            : "Have it name its pairs, to see which one does that."});
    reason.remedy = StrayRemedy(record.cell, statistics).value_or(reason.remedy);
    if (!has_random) {
      reason.more_remedies = {"Draw samples far from contact, too."};
      reason.campaign_lines = SamplerLines("random", kSamplesToAdd);
    }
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

void DoubtCutSamplers(const PartRecord& record, std::vector<Reason>& doubts) {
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

/// Such a miss is no sample, so no criterion counts it.
void DoubtMissesInStudies(const PartRecord& part, std::vector<Reason>& doubts) {
  const auto is_covered = [&](const MissInStudy& miss) {
    const std::vector<Waiver>& waivers = part.acceptance->waivers;
    const auto waiver = std::ranges::find(waivers, miss.finding, &Waiver::finding);
    const double shortfall = miss.shortfall.value_or(kInfinity);
    if (waiver != waivers.end() && shortfall <= waiver->max_shortfall.value_or(kInfinity))
      return true;
    const auto known = std::ranges::find(part.findings, miss.finding, &Finding::id);
    return known != part.findings.end() &&
           (waiver == waivers.end() || shortfall <= known->shortfall.value_or(kInfinity));
  };
  for (const Finding& finding : part.findings) {
    if (!finding.study) continue;
    const auto miss = std::ranges::find_if_not(finding.study->misses, is_covered);
    if (miss == finding.study->misses.end()) continue;
    doubts.push_back(
        {fmt::format(
             "The study of {} met a miss that no waiver covers: {}{}, at q = {}.", finding.id,
             miss->finding,
             miss->shortfall ? ", with a shortfall of " + FormatLength(*miss->shortfall) : "",
             JoinNumbers(miss->q, ", ")),
         "Add that pose to a list, and mend or waive its finding."});
  }
}

}  // namespace

Reason ReasonOf(const Assumption& open) { return {open.text, open.remedy, open.campaign_lines}; }

std::vector<Reason> Doubts(const PartRecord& part) {
  std::vector<Reason> doubts;
  if (!part.complete) {
    doubts.push_back(
        {fmt::format("The run is unfinished: {}.", part.stop_reason), "Go on with --resume."});
  }
  for (const DominantPair& dominant : part.statistics.dominant_pairs) {
    doubts.push_back(DominanceReason(part.cell, part.assumptions, dominant));
  }
  DoubtConstantAlarm(part, doubts);
  DoubtCutSamplers(part, doubts);
  DoubtMissesInStudies(part, doubts);
  for (const Assumption& open : Blocking(part.assumptions, Stake::kRun))
    doubts.push_back(ReasonOf(open));
  return doubts;
}

}  // namespace nearmiss
