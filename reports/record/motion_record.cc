#include "reports/record/motion_record.h"

#include <algorithm>

namespace nearmiss {
namespace {

constexpr std::size_t kMotionWitnessesKept = 3;
constexpr std::size_t kAlarmsKept = 100;

}  // namespace

const char* NameOf(MotionFault fault) {
  return std::array{"none",      "needless stop",    "undecided",          "short lead",
                    "too close", "missed threshold", "monitor failed",     "checker failed",
                    "no alarm",  "unsafe edge",      "worst-case contact", "contact"}
      .at(static_cast<std::size_t>(fault));
}

const std::vector<std::pair<const char*, std::int64_t MotionCounts::*>>& MotionCountNames() {
  using Of = MotionCounts;
  static const std::vector<std::pair<const char*, std::int64_t Of::*>> kNames = {
      {"motions", &Of::motions},
      {"not_generated", &Of::not_generated},
      {"threats", &Of::threats},
      {"harmless", &Of::harmless},
      {"moved", &Of::moved},
      {"reached_goal", &Of::reached_goal},
      {"cut_short", &Of::cut_short},
      {"skipped_events", &Of::skipped_events},
      {"paused", &Of::paused},
      {"emergency_stops", &Of::emergency_stops},
      {"parked", &Of::parked},
      {"needless_stops", &Of::needless_stops},
      {"tunnelled", &Of::tunnelled},
      {"late_stops", &Of::late_stops},
      {"unnoticed", &Of::unnoticed},
      {"missed_thresholds", &Of::missed_thresholds},
      {"unproven_thresholds", &Of::unproven_thresholds},
      {"monitor_failures", &Of::monitor_failures},
      {"timed_leads", &Of::timed_leads},
      {"warning_lead_us", &Of::warning_lead_us},
      {"cycles", &Of::cycles},
      {"cycle_ns", &Of::cycle_ns},
      {"replans", &Of::replans},
      {"replans_solved", &Of::replans_solved},
      {"replans_in_time", &Of::replans_in_time},
      {"replans_refused", &Of::replans_refused},
      {"replans_impossible", &Of::replans_impossible},
      {"replan_ns", &Of::replan_ns},
      {"audited", &Of::audited}};
  return kNames;
}

void MotionCounts::Merge(const MotionCounts& other) {
  for (const auto& [name, member] : MotionCountNames()) this->*member += other.*member;
}

void MotionOutcome::Merge(const MotionOutcome& other) {
  contacts += other.contacts;
  undecided += other.undecided;
  KeepLeast(clear_until, other.clear_until);
  KeepLeast(least_bound, other.least_bound);
  const auto precedes = [](const std::optional<double>& a, std::int64_t motion_a,
                           const std::optional<double>& b, std::int64_t motion_b) {
    return a && (!b || std::pair(*a, motion_a) < std::pair(*b, motion_b));
  };
  if (precedes(other.first_contact_time, other.contact_motion, first_contact_time,
               contact_motion)) {
    first_contact_time = other.first_contact_time;
    contact_pair = other.contact_pair;
    contact_motion = other.contact_motion;
  }
  if (precedes(other.least_clearance, other.least_motion, least_clearance, least_motion)) {
    least_clearance = other.least_clearance;
    least_time = other.least_time;
    least_pair = other.least_pair;
    least_motion = other.least_motion;
  }
}

std::tuple<int, double, std::int64_t> MotionWitness::Rank() const {
  return {-static_cast<int>(fault), outcomes[kWorstCase].least_clearance.value_or(kInfinity),
          motion};
}

void CheckerResults::Merge(const CheckerResults& other) {
  using Of = CheckerResults;
  for (std::int64_t Of::*count : {&Of::failures, &Of::contacts, &Of::unwarned, &Of::missed_cycles,
                                  &Of::clear_cycles, &Of::false_alarms, &Of::unsafe_edges}) {
    this->*count += other.*count;
  }
  KeepLeast(least_lead, other.least_lead);
  alarms.insert(alarms.end(), other.alarms.begin(), other.alarms.end());
  std::ranges::sort(alarms, {}, [](const ContactAlarm& one) {
    return std::tie(one.lead, one.motion, one.time, one.envelope, one.pair);
  });
  alarms.resize(std::min(alarms.size(), kAlarmsKept));
  if (other.proven) proven = other.proven;
}

std::optional<double> ScenarioRecord::SafeStep() const {
  if (!checker || !checker->proven || checker->proven->excluded_pair >= 0) return std::nullopt;
  const bool is_refuted = UnsafeEdges() > 0 && checker->proven->step >= checker->step;
  return is_refuted ? std::nullopt : checker->proven->step;
}

void ScenarioRecord::Merge(const ScenarioRecord& other) {
  if (other.checker) (checker ? *checker : checker.emplace()).Merge(*other.checker);
  const auto rank = [](const FileResult& one) {
    return std::tuple(-static_cast<int>(one.fault), one.least_clearance, one.motion);
  };
  for (const FileResult& result : other.files) {
    const auto place = std::ranges::lower_bound(files, result.file, {}, &FileResult::file);
    if (place == files.end() || place->file != result.file) {
      files.insert(place, result);
    } else if (rank(result) < rank(*place)) {
      *place = result;
    }
  }
  counts.Merge(other.counts);
  for (const Envelope envelope : kEnvelopes) outcomes[envelope].Merge(other.outcomes[envelope]);
  KeepLeast(least_warning_lead, other.least_warning_lead);
  worst_cycle_time = std::max(worst_cycle_time, other.worst_cycle_time);
  worst_replan_time = std::max(worst_replan_time, other.worst_replan_time);
  witnesses.insert(witnesses.end(), other.witnesses.begin(), other.witnesses.end());
  std::ranges::sort(witnesses, {}, &MotionWitness::Rank);
  // Apart from the worst motion, only those with a fault are kept, to limit the size.
  while (witnesses.size() > kMotionWitnessesKept ||
         (witnesses.size() > 1 && witnesses.back().fault < MotionFault::kUndecided)) {
    witnesses.pop_back();
  }
}

std::string ScenarioRecord::WitnessId(const MotionWitness& witness) const {
  return name + ":" + std::to_string(witness.motion);
}

ScenarioRecord MotionRecord::Monitored() const {
  ScenarioRecord all;
  for (const ScenarioRecord& scenario : scenarios) {
    if (!scenario.monitored) continue;
    all.monitored = true;
    all.Merge(scenario);
    all.witnesses.clear();
  }
  return all;
}

std::vector<Envelope> MotionEnvelopes(const MotionRecord* motion, bool has_deflection) {
  if (has_deflection || (motion != nullptr && motion->has_tracking_error))
    return {kNominal, kWorstCase};
  return {kNominal};
}

}  // namespace nearmiss
