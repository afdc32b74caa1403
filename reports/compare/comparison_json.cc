#include "reports/compare/compare.h"
#include "reports/record/json_types.h"

namespace nearmiss {
namespace {

Json RunJson(const RunSummary& run) {
  Json json = {{"log", run.log},
               {"started", run.started},
               {"seed", run.seed},
               {"verdict", NameOf(run.verdict)},
               {"samples", run.counts[kNominal].Samples()},
               {"findings", run.findings},
               {"latency", LatencyJson(run.latency)},
               {"worst_case_assessed", run.worst_case_assessed},
               {"digest", run.digest.empty() ? Json() : Json(run.digest)}};
  for (const Envelope envelope : kEnvelopes)
    json[NameOf(envelope)] = CountsJson(run.counts[envelope], run.counts_masked);
  return json;
}

Json SharedJson(const SharedSamples& shared) {
  Json json = {{"samples", shared.count}};
  for (const Envelope envelope : kEnvelopes) {
    const Flips& flips = shared.flips[envelope];
    json[NameOf(envelope)] = {{"new_misses", flips.new_misses},
                              {"new_masked_misses", flips.new_masked_misses},
                              {"mended_misses", flips.mended_misses},
                              {"new_false_alarms", flips.new_false_alarms},
                              {"mended_false_alarms", flips.mended_false_alarms},
                              {"deeper_misses", flips.deeper_misses},
                              {"new_hazards", flips.new_hazards},
                              {"lost_hazards", flips.lost_hazards}};
  }
  return json;
}

}  // namespace

std::string ComparisonJson(const Comparison& comparison) {
  Json json = {{"regression", !comparison.regressions.empty()},
               {"regressions", comparison.regressions},
               {"baseline_accepted", comparison.runs[0].verdict == Verdict::kAccepted},
               {"notes", comparison.notes},
               {"part", comparison.part},
               {"baseline", RunJson(comparison.runs[0])},
               {"candidate", RunJson(comparison.runs[1])},
               {"differences", comparison.differences},
               {"shared", SharedJson(comparison.shared)},
               {"findings", Json::array()},
               {"rates", Json::array()},
               {"trend", Json::array()}};
  for (const FindingChange& finding : comparison.findings) {
    json["findings"].push_back({{"id", finding.id},
                                {"status", NameOf(finding.status)},
                                {"envelope", NameOf(finding.envelope)},
                                {"bodies", finding.bodies},
                                {"cause", NameOf(finding.cause)},
                                {"counts", finding.counts},
                                {"masked", finding.masked},
                                {"shortfalls", finding.shortfalls}});
  }
  for (const RateTest& test : comparison.rates) {
    json["rates"].push_back({{"name", test.name},
                             {"events", test.events},
                             {"trials", test.trials},
                             {"p", test.p},
                             {"rose", test.rose},
                             {"significant", test.significant}});
  }
  for (const RunSummary& run : comparison.trend) json["trend"].push_back(RunJson(run));
  return Dump(json, 2) + "\n";
}

}  // namespace nearmiss
