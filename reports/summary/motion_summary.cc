#include "reports/record/motion_record.h"
#include "reports/summary/topics.h"

namespace nearmiss {
namespace {

using Summary = nlohmann::ordered_json;

Summary BodiesOrNull(const PartRecord& record, int pair) {
  return pair < 0 ? Summary() : Summary(record.cell.BodyNames(pair));
}

Summary OutcomeSummary(const PartRecord& record, const MotionOutcome& outcome) {
  Summary json;
  json["first_contact_time"] = outcome.first_contact_time;
  json["least_clearance"] = outcome.least_clearance;
  json["contacts"] = outcome.contacts;
  json["undecided"] = outcome.undecided;
  json["clear_until"] = outcome.clear_until;
  json["contact_bodies"] = BodiesOrNull(record, outcome.contact_pair);
  json["least_clearance_bound"] = outcome.least_bound;
  json["least_clearance_time"] = outcome.least_pair < 0 ? Summary() : Summary(outcome.least_time);
  json["least_clearance_bodies"] = BodiesOrNull(record, outcome.least_pair);
  return json;
}

Summary MeanOrNull(std::int64_t sum, std::int64_t count, double unit) {
  return count > 0 ? Summary(unit * static_cast<double>(sum) / static_cast<double>(count))
                   : Summary();
}

void AddMonitorSummary(const ScenarioRecord& scenario, Summary& json) {
  const MotionCounts& counts = scenario.counts;
  for (const auto& [name, member] : MotionCountNames()) {
    const std::string_view key = name;
    if (!key.ends_with("_ns") && !key.ends_with("_us")) json[name] = counts.*member;
  }
  json["least_warning_lead"] = scenario.least_warning_lead;
  json["mean_warning_lead"] = MeanOrNull(counts.warning_lead_us, counts.timed_leads, 1e-6);
  json["mean_cycle_time"] = MeanOrNull(counts.cycle_ns, counts.cycles, 1e-9);
  json["worst_cycle_time"] = scenario.worst_cycle_time;
  json["mean_replan_time"] = MeanOrNull(counts.replan_ns, counts.replans, 1e-9);
  json["worst_replan_time"] = scenario.worst_replan_time;
}

}  // namespace

void AddMotionSummary(const PartRecord& record, nlohmann::ordered_json& summary) {
  Summary& list = summary["scenarios"] = Summary::array();
  if (!record.motion) return;
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    Summary& json = list.emplace_back();
    json["name"] = scenario.name;
    json["kind"] = scenario.kind;
    json["planned"] = scenario.planned;
    json["motions"] = scenario.counts.motions;
    json["audited"] = scenario.counts.audited;
    for (const Envelope envelope : kEnvelopes) {
      json[NameOf(envelope)] = OutcomeSummary(record, scenario.outcomes[envelope]);
    }
    if (scenario.monitored) AddMonitorSummary(scenario, json);
    Summary& witnesses = json["witnesses"] = Summary::array();
    for (const MotionWitness& witness : scenario.witnesses) {
      Summary& item = witnesses.emplace_back();
      item["id"] = scenario.WitnessId(witness);
      item["fault"] = NameOf(witness.fault);
      item["time"] = witness.critical_time;
      item["bodies"] = BodiesOrNull(record, witness.pair);
      item["story"] = witness.story;
    }
  }
}

}  // namespace nearmiss
