#include "reports/record/motion_record.h"
#include "reports/summary/topics.h"

namespace nearmiss {
namespace {

Json OutcomeSummary(const CellRecord& cell, const MotionOutcome& outcome) {
  Json json;
  json["first_contact_time"] = outcome.first_contact_time;
  json["least_clearance"] = outcome.least_clearance;
  json["contacts"] = outcome.contacts;
  json["undecided"] = outcome.undecided;
  json["clear_until"] = outcome.clear_until;
  json["contact_bodies"] = BodiesOrNull(cell, outcome.contact_pair);
  json["least_clearance_bound"] = outcome.least_bound;
  json["least_clearance_time"] = outcome.least_pair < 0 ? Json() : Json(outcome.least_time);
  json["least_clearance_bodies"] = BodiesOrNull(cell, outcome.least_pair);
  return json;
}

void AddMonitorSummary(const ScenarioRecord& scenario, Json& json) {
  const MotionCounts& counts = scenario.counts;
  for (const auto& [name, member] : MotionCountNames()) {
    const std::string_view key = name;
    if (!key.ends_with("_ns") && !key.ends_with("_us")) json[name] = counts.*member;
  }
  json["least_warning_lead"] = scenario.least_warning_lead;
  json["mean_warning_lead"] = RatioOf(counts.warning_lead_us, counts.timed_leads, 1e-6);
  json["mean_cycle_time"] = RatioOf(counts.cycle_ns, counts.cycles, 1e-9);
  json["worst_cycle_time"] = scenario.worst_cycle_time;
  json["mean_replan_time"] = RatioOf(counts.replan_ns, counts.replans, 1e-9);
  json["worst_replan_time"] = scenario.worst_replan_time;
}

void AddAlarmSummary(const CellRecord& cell, const CheckerResults& checker, Json& json) {
  json["checker_failures"] = checker.failures;
  json["pair_contacts"] = checker.contacts;
  json["unwarned_contacts"] = checker.unwarned;
  json["least_alarm_lead"] = checker.least_lead;
  json["missed_cycles"] = checker.missed_cycles;
  json["clear_cycles"] = checker.clear_cycles;
  json["false_alarm_cycles"] = checker.false_alarms;
  json["alarms"] = Json::array();
  for (const ContactAlarm& alarm : checker.alarms) {
    json["alarms"].push_back({{"motion", alarm.motion},
                              {"envelope", NameOf(alarm.envelope)},
                              {"bodies", BodiesOrNull(cell, alarm.pair)},
                              {"time", alarm.time},
                              {"lead", alarm.lead}});
  }
}

void AddEdgeSummary(const CellRecord& cell, const CheckerResults& checker,
                    std::optional<double> safe_step, Json& json) {
  const ProvenStep proven = checker.proven.value_or(ProvenStep());
  json["checker_failures"] = checker.failures;
  json["unsafe_edges"] = checker.unsafe_edges;
  json["step"] = checker.step;
  json["extent"] = checker.extent;
  json["proven_step"] = safe_step;
  json["proven_fraction"] = safe_step ? Json(*safe_step / checker.extent) : Json();
  json["proven_step_of_checked_pairs"] = proven.step;
  json["proven_step_bodies"] = BodiesOrNull(cell, proven.pair);
  json["unproven_exclusion"] = BodiesOrNull(cell, proven.excluded_pair);
}

}  // namespace

Json ScenariosJson(const MotionRecord& motion, const CellRecord& cell) {
  Json list = Json::array();
  for (const ScenarioRecord& scenario : motion.scenarios) {
    Json& json = list.emplace_back();
    json["name"] = scenario.name;
    json["kind"] = scenario.kind;
    json["planned"] = scenario.planned;
    json["motions"] = scenario.counts.motions;
    json["audited"] = scenario.counts.audited;
    for (const Envelope envelope : kEnvelopes) {
      json[NameOf(envelope)] = OutcomeSummary(cell, scenario.outcomes[envelope]);
    }
    if (scenario.monitored) AddMonitorSummary(scenario, json);
    if (scenario.checker && scenario.HuntsEdges()) {
      AddEdgeSummary(cell, *scenario.checker, scenario.SafeStep(), json);
    } else if (scenario.checker) {
      AddAlarmSummary(cell, *scenario.checker, json);
    }
    for (const FileResult& result : scenario.files) {
      json["files"].push_back({{"file", result.file},
                               {"motion", result.motion},
                               {"fault", NameOf(result.fault)},
                               {"least_clearance", result.least_clearance},
                               {"story", result.story}});
    }
    Json& witnesses = json["witnesses"] = Json::array();
    for (const MotionWitness& witness : scenario.witnesses) {
      Json& item = witnesses.emplace_back();
      item["id"] = scenario.WitnessId(witness);
      item["fault"] = NameOf(witness.fault);
      item["time"] = witness.critical_time;
      item["bodies"] = BodiesOrNull(cell, witness.pair);
      item["story"] = witness.story;
      if (scenario.HuntsEdges()) item["edge"] = witness.generated;
    }
  }
  return list;
}

}  // namespace nearmiss
