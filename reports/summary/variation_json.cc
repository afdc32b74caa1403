#include "base/version.h"
#include "reports/record/json_types.h"
#include "reports/record/run_record.h"
#include "reports/summary/summary_json.h"

namespace nearmiss {
namespace {

Json VariedCountsJson(const PerEnvelope<Counts>& counts, bool counts_masked) {
  Json json = {{"samples", counts[kNominal].Samples()},
               {"checker_failures", counts[kNominal].failures}};
  for (const Envelope envelope : kEnvelopes)
    json[NameOf(envelope)] = CountsJson(counts[envelope], counts_masked);
  return json;
}

Json VariedPartJson(const VariedPart& part) {
  Json json = VariedCountsJson(part.counts, part.counts_masked);
  json["worst_case_assessed"] = part.worst_case_assessed;
  json["steered"] = nullptr;
  if (part.steered_counts)
    json["steered"] = VariedCountsJson(*part.steered_counts, part.counts_masked);
  return json;
}

Json VariedValueJson(const VariedValue& value) {
  Json json = {{"value", value.value},
               {"accepted", value.verdict == Verdict::kAccepted},
               {"verdict", NameOf(value.verdict)},
               {"reason", value.reason},
               {"false_positive_rate", value.FalseAlarmRate(kNominal)}};
  // As in summary.json, the top level has the figures of the first part.
  json.update(VariedPartJson(value.parts.front()));
  for (const VariedPart& part : value.parts) {
    if (part.name.empty()) break;
    json["parts"].push_back({{"phase", part.phase}, {"checker", part.checker}});
    json["parts"].back().update(VariedPartJson(part));
  }
  return json;
}

}  // namespace

std::string VariationJson(const VariationRecord& record) {
  Json json = {{"name", record.name},
               {"key", record.key},
               {"best", nullptr},
               {"complete", record.stop_reason.empty()},
               {"time_limited", record.time_limited},
               {"version", Version()},
               {"subjects", record.subjects},
               {"oracle_samples", record.oracle_samples}};
  if (record.best) json["best"] = record.values[*record.best].value;
  for (const VariedValue& value : record.values) json["rows"].push_back(VariedValueJson(value));
  return Dump(json, 2) + "\n";
}

}  // namespace nearmiss
