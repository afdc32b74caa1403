#include "reports/summary/summary_json.h"

#include "base/named.h"
#include "reports/fixes/fixes.h"
#include "reports/record/confidence.h"
#include "reports/record/json_types.h"
#include "reports/record/run_record.h"
#include "reports/summary/topics.h"
#include "reports/verdict/assessment.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

void AddEnvelopes(bool counts_masked, const PerEnvelope<Counts>& counts, bool is_random,
                  Json& json) {
  for (const Envelope envelope : kEnvelopes) {
    const Counts& own = counts[envelope];
    Json& entry = json[NameOf(envelope)] = CountsJson(own, counts_masked);
    if (!is_random) continue;
    entry["miss_probability_upper"] = ProbabilityUpperBound(own.false_negatives, own.Samples());
    entry["false_positive_rate"] = own.FalsePositiveRate();
  }
}

Json SamplersJson(const PartRecord& record) {
  Json list = Json::array();
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    Json& entry = list.emplace_back(Json{{"kind", sampler.kind},
                                         {"samples", sampler.counts[kNominal].Samples()},
                                         {"boundary_samples", sampler.boundary_samples}});
    AddEnvelopes(record.counts_masked, sampler.counts, TraitsOfSampler(sampler.kind).is_uniform,
                 entry);
  }
  return list;
}

Json FindingsJson(const PartRecord& record) {
  Json list = Json::array();
  for (const Finding& finding : record.findings) {
    list.push_back(
        {{"id", finding.id},
         {"envelope", NameOf(finding.envelope)},
         {"bodies", finding.pair < 0 ? Json::array() : Json(record.cell.BodyNames(finding.pair))},
         {"cause", NameOf(finding.cause)},
         {"count", finding.count},
         {"masked", finding.masked},
         {"shortfall", finding.shortfall},
         {"waived", finding.waived},
         {"q", finding.q},
         {"sample", finding.sample},
         {"true_distance", finding.true_distance},
         {"depth", finding.depth},
         {"deflection", finding.deflection},
         {"checker_distance", finding.checker_distance},
         {"points", finding.points}});
    if (!finding.former_id.empty()) list.back()["former_id"] = finding.former_id;
    Json& quirks = list.back()["quirks"] = Json::array();
    for (const Assumption* quirk : QuirksOf(record.assumptions, record.cell, finding.pair))
      quirks.push_back({{"id", quirk->Id()}, {"text", quirk->text}});
    if (!record.counts_masked) list.back()["masked"] = nullptr;
    if (finding.cause == Cause::kFailure) list.back()["failure"] = finding.failure;
  }
  return list;
}

Json ProtrusionsJson(const CellRecord& cell) {
  Json list = Json::array();
  for (const BodyRecord& body : cell.bodies) {
    if (!body.least_protrusion) continue;
    list.push_back({{"body", body.name},
                    {"at_least", body.least_protrusion},
                    {"at_most", body.most_protrusion}});
  }
  return list;
}

void AddAssessment(const PartRecord& record, Json& json) {
  json["reasons"] = ReasonsJson(record.assessment.reasons);
  json["criteria"] = Json::array();
  for (const Criterion& criterion : record.assessment.criteria) {
    if (!criterion.limit_value) continue;
    json["criteria"].push_back({{"id", criterion.id},
                                {"limit", criterion.limit_value},
                                {"measured", criterion.measured_value},
                                {"result", NameOf(criterion.result)}});
  }
  json["waivers"] = Json::array();
  for (const WaiverRecord& waiver : record.assessment.waivers) {
    json["waivers"].push_back({{"finding", waiver.finding},
                               {"max_shortfall", waiver.max_shortfall},
                               {"reason", waiver.reason},
                               {"expires", waiver.expires},
                               {"status", NameOf(waiver.status)}});
  }
  json["assumptions"] = record.acceptance ? AssumptionsJson(record.assumptions) : Json();
  json["protrusions"] = ProtrusionsJson(record.cell);
}

void AddDominance(const PartRecord& record, Json& json) {
  Json pairs = Json::array();
  for (const DominantPair& dominant : record.statistics.dominant_pairs) {
    pairs.push_back({{"bodies", record.cell.BodyNames(dominant.pair)},
                     {"envelope", NameOf(dominant.envelope)},
                     {"hazard_share", dominant.hazard_share},
                     {"alarm_share", dominant.alarm_share}});
  }
  json["dominant_pairs"] = pairs;
  if (pairs.empty()) return;
  AddEnvelopes(record.counts_masked, record.statistics.random_counts_without_dominant, false,
               json["random_without_dominant_pairs"]);
}

/// All that may differ between two runs of one campaign.
Json RunJson(const PartRecord& record) {
  const Provenance& run = record.provenance;
  return {{"started", run.started},
          {"threads", run.threads},
          {"processes", run.processes},
          {"seconds", run.seconds},
          {"thread_seconds",
           {{"oracle", run.oracle_seconds},
            {"checker", run.checker_seconds},
            {"audit", run.audit_seconds},
            {"other", run.other_seconds}}},
          {"audited_samples", run.audited_samples},
          {"audited_witnesses", run.audited_witnesses},
          {"latency", LatencyJson(record.statistics.latency)}};
}

Json MeasurementsJson(const PartRecord& record) {
  Json list = Json::array();
  for (const MeasuredClearance& m : record.measurements) {
    list.push_back({{"place", m.place},
                    {"bodies", record.cell.BodyNames(m.pair)},
                    {"measured", m.measured},
                    {"distance", m.distance},
                    {"deflection", m.deflection},
                    {"excess", m.Excess()}});
  }
  return list;
}

Json PartJson(const PartRecord& record, Verdict verdict) {
  Json json = {{"accepted", verdict == Verdict::kAccepted},
               {"verdict", NameOf(verdict)},
               {"name", record.name},
               {"subject", record.subject},
               {"complete", record.complete},
               {"time_limited", record.time_limited},
               {"shard", {record.shard.index, record.shard.count}},
               {"worst_case_assessed", record.worst_case_assessed},
               {"seed", record.provenance.seed},
               {"version", record.provenance.version},
               {"samples", record.Samples()},
               {"checker_failures", record.statistics.counts[kNominal].failures},
               {"joints", NamesOf(record.cell.joints)}};
  AddEnvelopes(record.counts_masked, record.statistics.counts, false, json);
  for (const Envelope envelope : kEnvelopes) {
    json[NameOf(envelope)]["least_safe_margin"] =
        record.statistics.margin_curves[envelope].least_safe_margin;
  }
  json["samplers"] = SamplersJson(record);
  AddAssessment(record, json);
  AddDominance(record, json);
  json["findings"] = FindingsJson(record);
  AddDesignSummary(record, json);
  AddSearchSummary(record, json);
  if (record.proof) json["proof"] = WholeProof(record);
  json["scenarios"] = record.motion ? ScenariosJson(*record.motion, record.cell) : Json::array();
  json["warnings"] = record.warnings;
  if (!record.measurements.empty()) json["measurements"] = MeasurementsJson(record);
  return json;
}

}  // namespace

Json CountsJson(const Counts& counts, bool counts_masked) {
  return {{"true_negatives", counts.true_negatives},
          {"true_positives", counts.true_positives},
          {"false_positives", counts.false_positives},
          {"false_negatives", counts.false_negatives},
          {"masked_misses", counts_masked ? Json(counts.masked_misses) : Json()}};
}

Json AssumptionsJson(const Assumptions& assumptions) {
  Json list = Json::array();
  for (const Assumption& one : assumptions) {
    list.push_back({{"id", one.Id()},
                    {"kind", one.kind},
                    {"status", NameOf(one.status)},
                    {"about", one.about},
                    {"text", one.text},
                    {"remedy", one.remedy},
                    {"campaign_lines", one.campaign_lines},
                    {"q", one.q}});
    if (one.status == AssumptionStatus::kOpen) list.back()["stake"] = NameOf(one.stake);
  }
  return list;
}

Json ReasonsJson(const std::vector<Reason>& reasons) {
  return Transformed(reasons, [](const Reason& reason) -> Json {
    return {{"problem", reason.problem},
            {"remedy", reason.AllRemedies()},
            {"campaign_lines", reason.campaign_lines}};
  });
}

Json LatencyJson(const Latency& latency) {
  return {{"calls", latency.calls},
          {"mean", latency.mean},
          {"p999", latency.p999},
          {"worst", latency.worst}};
}

std::string SummaryJson(const RunRecord& run) {
  // The top level has the figures of the first part, and all that bears on the run's verdict.
  const PartRecord& first = run.parts.front();
  Json json = PartJson(first, VerdictOf(run));
  json["reasons"] = ReasonsJson(ReasonsOf(run));
  if (first.acceptance) json["assumptions"] = AssumptionsJson(run.AllAssumptions());
  json["warnings"] = run.Warnings();
  AddProofOfAllParts(run, json);
  AddDocumentSummary(run, json);
  json["run"] = RunJson(first);
  const std::string repair = RepairCommand(first.provenance);
  json["run"]["repair_command"] = repair.empty() ? Json() : Json(repair);
  json["run"]["digest"] = run.digest.empty() ? Json() : Json(run.digest);
  for (const PartRecord& part : run.parts) {
    if (first.PartName().empty()) break;
    Json& entry =
        json["parts"].emplace_back(Json{{"phase", part.phase}, {"checker", part.checker}});
    entry.update(PartJson(part, part.assessment.verdict));
    json["run"]["part_latencies"].push_back(LatencyJson(part.statistics.latency));
  }
  return Dump(json, 2) + "\n";
}

}  // namespace nearmiss
