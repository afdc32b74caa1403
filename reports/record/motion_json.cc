#include "reports/record/json_types.h"
#include "reports/record/motion_record.h"

namespace nearmiss {

NEARMISS_JSON_ENUM(Level, Level::kStop)
NEARMISS_JSON_ENUM(MotionFault, MotionFault::kContact)

void to_json(nlohmann::json& json, const MotionCounts& counts) {
  for (const auto& [name, member] : MotionCountNames()) json[name] = counts.*member;
}

void from_json(const nlohmann::json& json, MotionCounts& counts) {
  for (const auto& [name, member] : MotionCountNames()) ReadMember(json, name, counts.*member);
}

NEARMISS_JSON(MotionLimits, max_missed_thresholds, min_threats, max_needless_stop_rate,
              min_warning_lead, min_clearance, max_mean_cycle_time, max_worst_cycle_time,
              min_replan_success, replan_deadline)
NEARMISS_JSON(MotionOutcome, contacts, undecided, clear_until, first_contact_time, contact_pair,
              contact_motion, least_clearance, least_bound, least_time, least_pair, least_motion)
NEARMISS_JSON(MotionEvent, time, level, note, alarm, phase, check_class, pair, distance, point, q,
              distances)
NEARMISS_JSON(MotionWitness, motion, fault, story, outcomes, critical_time, pair, point, thresholds,
              times, q, distances, first_poses, moving, poses, absent, reported, levels, events,
              omitted_events, generated)
NEARMISS_JSON(ScenarioRecord, name, kind, monitored, planned, counts, outcomes, least_warning_lead,
              worst_cycle_time, worst_replan_time, witnesses)
NEARMISS_JSON(MotionRecord, monitor, users_monitor, limits, scenarios)

namespace {

using Summary = nlohmann::ordered_json;

Summary BodiesOrNull(const RunRecord& record, int pair) {
  return pair < 0 ? Summary() : Summary(record.cell.BodyNames(pair));
}

Summary OutcomeSummary(const RunRecord& record, const MotionOutcome& outcome) {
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

void AddMotionSummary(const RunRecord& record, nlohmann::ordered_json& summary) {
  Summary& list = summary["scenarios"] = Summary::array();
  if (!record.motion) return;
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    Summary& json = list.emplace_back();
    json["name"] = scenario.name;
    json["kind"] = scenario.kind;
    json["planned"] = scenario.planned;
    json["motions"] = scenario.counts.motions;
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
