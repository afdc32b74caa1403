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
              omitted_events, generated, file)
NEARMISS_JSON(FileResult, file, motion, fault, story, least_clearance)
NEARMISS_JSON(ContactAlarm, motion, envelope, pair, time, lead)
NEARMISS_JSON(ProvenStep, step, pair, excluded_pair)
NEARMISS_JSON(CheckerLimits, min_contacts, min_lead, require_proof)
NEARMISS_JSON(CheckerResults, limits, failures, contacts, unwarned, missed_cycles, clear_cycles,
              false_alarms, least_lead, alarms, unsafe_edges, step, extent, proven)
NEARMISS_JSON(ScenarioRecord, name, kind, monitored, planned, counts, outcomes, least_warning_lead,
              worst_cycle_time, worst_replan_time, witnesses, files, checker)
NEARMISS_JSON(MotionRecord, monitor, users_monitor, limits, scenarios, has_tracking_error)

}  // namespace nearmiss
