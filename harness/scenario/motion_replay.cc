#include "harness/scenario/motion_replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "base/input_error.h"
#include "base/named.h"
#include "base/quoting.h"
#include "harness/scenario/motion_runner.h"
#include "reports/render/text_table.h"

namespace nearmiss {
namespace {

// Seconds: what a time loses on a clock that counts from 1970.
constexpr double kClockRounding = 1e-6;

bool FailsNeedlessStops(const std::vector<Criterion>& criteria) {
  return std::ranges::any_of(criteria, [](const Criterion& row) {
    return row.id == "MOTION-NEEDLESS" &&
           (row.result == Result::kFailed || row.result == Result::kInconclusive);
  });
}

bool IsFaulty(const ScenarioRecord& scenario, const MotionWitness& witness,
              const MotionLimits& limits, const std::vector<Criterion>& criteria) {
  if (scenario.checker) return witness.fault != MotionFault::kNoFault;
  // The bound also covers a clearance that is not proven, and logs that name no such fault.
  const std::optional<double>& least = witness.outcomes[kWorstCase].least_bound;
  return witness.fault >= MotionFault::kUndecided ||
         (least && limits.min_clearance && *least < *limits.min_clearance) ||
         (witness.fault == MotionFault::kNeedlessStop && FailsNeedlessStops(criteria));
}

template <class Visit>
void ForEachMotionWitness(const MotionRecord* motion, Visit visit) {
  if (motion == nullptr) return;
  for (const ScenarioRecord& scenario : motion->scenarios) {
    for (const MotionWitness& witness : scenario.witnesses) visit(scenario, witness);
  }
}

std::string Timeline(const MotionWitness& witness, const Cell& cell) {
  TextTable table("rllr");
  for (const MotionEvent& event : witness.events) {
    const std::string bodies = event.pair < 0 ? "" : PairLabel(cell, event.pair);
    table.Add({fmt::format("{:.3f} s", event.time), event.note.empty() ? NameOf(event.level) : "",
               event.note.empty() ? (bodies.empty() ? event.alarm : bodies) : event.note,
               event.distance ? FormatLength(*event.distance) : ""});
  }
  return witness.events.empty() ? "" : table.Render("    ");
}

class MotionReplayer {
 public:
  MotionReplayer(const PreparedCell& prepared, const PartRecord& record)
      : prepared_(prepared), campaign_(prepared.campaign), record_(record) {}

  /// The text follows the identifier.
  MotionReplay Replay(const ScenarioRecord& logged_scenario, const MotionWitness& logged) {
    const ScenarioSettings& scenario = ScenarioNamed(logged_scenario.name);
    if (campaign_.cell.pairs.empty()) return Unchecked(logged.pair);
    const bool is_other_test =
        (logged_scenario.checker || TestsChecker(scenario.kind)) &&
        logged_scenario.kind != kScenarioKindNames.at(static_cast<std::size_t>(scenario.kind));
    const std::optional<std::int64_t> number = NumberOf(logged, scenario);
    if (is_other_test || !number) return Unchecked(logged.pair);
    if (!tools_) tools_.emplace(prepared_);
    MotionRunner runner(*tools_, scenario, record_.provenance.seed, false);
    std::optional<RunMotion> again = runner.Run(*number, logged.generated);
    if (!again) return {"cannot be generated in this campaign\n", true};
    runner.Keep(*again, 0);
    const MotionWitness& witness = again->judged.witness;
    const std::string story = Wrap(witness.story, "  ", "  ");
    if (IsFaulty(logged_scenario, witness, campaign_.motion->limits, record_.assessment.criteria)) {
      const MotionFault fault =
          witness.fault == MotionFault::kNoFault ? MotionFault::kUndecided : witness.fault;
      return {
          fmt::format("STANDS: {}\n{}{}", NameOf(fault), story, Timeline(witness, campaign_.cell)),
          true};
    }
    if (again->judged.figures.counts.cut_short > 0) {
      return {"is cut short by the scenario's duration\n", true};
    }
    if (!IsFaulty(logged_scenario, logged, record_.motion->limits, record_.assessment.criteria))
      return {"has no fault\n" + story};
    const std::optional<CheckerResults>& asked = again->judged.figures.checker;
    const bool has_no_test = scenario.kind == ScenarioKind::kChecker && asked &&
                             asked->contacts == 0 && logged.fault != MotionFault::kCheckerFailed;
    if (has_no_test || !IsStillChecked(logged, scenario, again->simulated))
      return Unchecked(logged.pair);
    for (const Assumption& open : campaign_.Doubts()) {
      if (open.stake != Stake::kRun ||
          std::ranges::count(record_.assumptions, open.Id(), &Assumption::Id) > 0)
        continue;
      return {"is clear only under a new open assumption\n" + Wrap(open.text, "  ", "  "), true};
    }
    return {"mended\n" + story};
  }

 private:
  [[nodiscard]] const ScenarioSettings& ScenarioNamed(const std::string& name) const {
    const int index = campaign_.motion ? IndexOf(campaign_.motion->scenarios, name) : kNone;
    if (index != kNone) return campaign_.motion->scenarios[index];
    throw InputError({campaign_.file.string()},
                     fmt::format("it has no scenario \"{}\"{}; add the log's", name,
                                 campaign_.phase.empty() ? "" : " in phase " + campaign_.phase));
  }

  /// A folder may have gained or lost files since, so a motion goes by its file's name.
  [[nodiscard]] static std::optional<std::int64_t> NumberOf(const MotionWitness& logged,
                                                            const ScenarioSettings& scenario) {
    const auto is_its_file = [&](const ScenarioSettings& member) {
      return std::filesystem::path(member.file).filename() ==
             std::filesystem::path(logged.file).filename();
    };
    if (logged.file.empty() ? scenario.members.empty()
                            : is_its_file(scenario.MemberFor(logged.motion)))
      return logged.motion;
    const auto member = std::ranges::find_if(scenario.Members(), is_its_file);
    if (member == scenario.Members().end()) return std::nullopt;
    return member - scenario.Members().begin();
  }

  [[nodiscard]] MotionReplay Unchecked(int logged_pair) const {
    if (logged_pair < 0) return {"no longer checked\n", true};
    const auto [a, b] = record_.cell.BodyNames(logged_pair);
    return {"no longer checked\n" +
                Wrap(fmt::format("Nothing holds {} and {} to what they failed, so nothing shows "
                                 "them to be safe.",
                                 a, b),
                     "  ", "  "),
            true};
  }

  /// Whether the fault's pair is still judged at its time, and for the same thing.
  [[nodiscard]] bool IsStillChecked(const MotionWitness& logged, const ScenarioSettings& scenario,
                                    const Simulated& simulated) const {
    const bool is_of_monitor = logged.fault == MotionFault::kMissedThreshold ||
                               logged.fault == MotionFault::kMonitorFailed ||
                               logged.fault == MotionFault::kShortLead;
    if (is_of_monitor && scenario.kind == ScenarioKind::kTrajectory) return false;
    if (logged.pair < 0 || logged.fault == MotionFault::kMonitorFailed) return true;
    const Cell& cell = campaign_.cell;
    const auto [a, b] = record_.cell.BodyNames(logged.pair);
    const int pair = FindPair(cell, IndexOf(cell.bodies, a), IndexOf(cell.bodies, b));
    if (pair == kNone) return false;
    const double time = simulated.clock.Elapsed(logged.critical_time);
    return std::ranges::any_of(
        std::array{time - kClockRounding, time + kClockRounding}, [&](double near) {
          const ScenarioCell& then = simulated.At(near).scenario_cell;
          const bool is_held_clear = logged.fault == MotionFault::kContact &&
                                     std::ranges::count(then.fastened(), pair) > 0;
          return then.is_judged() && (then.clearances()[pair] >= 0 || is_held_clear) &&
                 (logged.fault != MotionFault::kMissedThreshold ||
                  then.ThresholdsOf(campaign_.motion->monitor, pair) != nullptr);
        });
  }

  const PreparedCell& prepared_;
  const Campaign& campaign_;
  const PartRecord& record_;
  std::optional<MotionTools> tools_;
};

}  // namespace

std::vector<std::string> MotionWitnessIds(const MotionRecord* motion) {
  std::vector<std::string> ids;
  ForEachMotionWitness(motion, [&](const ScenarioRecord& scenario, const MotionWitness& witness) {
    ids.push_back(scenario.WitnessId(witness));
  });
  return ids;
}

std::vector<std::string> FaultyMotionIds(const MotionRecord* motion,
                                         const std::vector<Criterion>& criteria) {
  std::vector<std::string> ids;
  ForEachMotionWitness(motion, [&](const ScenarioRecord& scenario, const MotionWitness& witness) {
    if (IsFaulty(scenario, witness, motion->limits, criteria))
      ids.push_back(scenario.WitnessId(witness));
  });
  return ids;
}

MotionReplay ReplayMotions(const PreparedCell& prepared, const PartRecord& record,
                           const std::vector<std::string>& ids) {
  MotionReplayer replayer(prepared, record);
  MotionReplay all;
  ForEachMotionWitness(record.motion.get(),
                       [&](const ScenarioRecord& scenario, const MotionWitness& witness) {
                         const std::string id = scenario.WitnessId(witness);
                         if (std::ranges::count(ids, id) == 0) return;
                         const MotionReplay one = replayer.Replay(scenario, witness);
                         all.text += fmt::format("{}  {}", Printable(id), one.text);
                         all.stands = all.stands || one.stands;
                       });
  return all;
}

MotionReplay UnreplayedMotionCriteria(const MotionRecord* motion,
                                      const std::vector<Criterion>& criteria) {
  MotionReplay all;
  const bool has_faulty_motion = !FaultyMotionIds(motion, criteria).empty();
  for (const Criterion& row : criteria) {
    if (!row.id.starts_with("MOTION") || row.result != Result::kFailed) continue;
    const bool is_of_whole_run = row.id.starts_with("MOTION-CYCLE") || row.id == "MOTION-REPLAN";
    if (has_faulty_motion && !is_of_whole_run) continue;
    all.text += fmt::format("{}  failed, and no single motion can show it mended; run again\n",
                            Printable(row.id));
    all.stands = true;
  }
  return all;
}

}  // namespace nearmiss
