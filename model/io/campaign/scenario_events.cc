#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/named.h"
#include "model/io/campaign/joint_tracks.h"
#include "model/io/campaign/monitor_table.h"
#include "model/io/campaign/scenario_table.h"

namespace nearmiss {
namespace {

using Action = ScenarioEvent::Kind;

int BodyNamed(const Setting& name, const Cell& cell) {
  return IndexOf(cell.bodies, name.Choice(NamesOf(cell.bodies)));
}

double ReadEventTime(const Setting& at, const ScenarioSettings& scenario) {
  const double time = Elapsed(scenario.time_offset, at.Quantity(Dimension::kTime, Sign::kAny));
  double end = scenario.kind == ScenarioKind::kTrajectory ? 0 : scenario.duration;
  if (!scenario.path.times.empty()) end = std::max(end, scenario.path.times.back());
  if (time < 0 || time > end) {
    at.Expected(fmt::format("a time within the scenario, from {} s to {} s", scenario.time_offset,
                            scenario.time_offset + end));
  }
  return time;
}

ScenarioEvent ReadEvent(const Setting& table, const Cell& cell, const ScenarioSettings& scenario) {
  const std::vector<std::string> actions = {"grasp",  "release", "add",
                                            "remove", "phase",   "dropout"};
  const auto is_given = [&](const std::string& key) { return table.Find(key).has_value(); };
  std::vector<std::string> keys = {"at", "waypoint", "by", "judged"};
  std::ranges::copy(actions, std::back_inserter(keys));
  table.AllowOnly(keys);
  if (std::ranges::count_if(actions, is_given) != 1) {
    table.Fail("needs exactly one of grasp, release, add, remove, phase and dropout");
  }
  if (is_given("at") == is_given("waypoint")) table.Fail("needs either `at` or `waypoint`");
  const auto action = std::ranges::find_if(actions, is_given);
  const Setting what = table.Require(*action);
  ScenarioEvent event{static_cast<Action>(action - actions.begin())};
  if (const std::optional<Setting> at = table.Find("at")) {
    if (!scenario.is_timed)
      at->Fail("is a time, and the file has none; give `waypoint`, a row from 0");
    event.at = ReadEventTime(*at, scenario);
  } else if (!scenario.is_timed) {
    const auto last = static_cast<std::int64_t>(scenario.path.times.back());
    event.at = static_cast<double>(table.Require("waypoint").Count(0, last));
  } else {
    if (scenario.waypoints.empty()) table.Fail("has no waypoint to wait for; use `at`");
    event.waypoint =
        static_cast<int>(table.Require("waypoint").Count(0, std::ssize(scenario.waypoints) - 1));
  }
  if (event.kind == Action::kPhase) {
    event.phase = what.Text();
    if (const auto judged = table.Find("judged")) event.judged = judged->Flag();
  } else if (event.kind == Action::kDropout) {
    if (scenario.kind == ScenarioKind::kTrajectory) what.Fail("needs a monitor; use a recording");
    event.duration = ReadSeconds(what, Sign::kPositive);
  } else {
    event.body = BodyNamed(what, cell);
    const Body& body = cell.bodies[event.body];
    const bool changes_hands = event.kind == Action::kGrasp || event.kind == Action::kRelease;
    if (body.robot != kNone || (changes_hands && body.kind != BodyKind::kPayload)) {
      what.Expected(changes_hands ? "a payload with `free`; one that starts held is grasped at 0"
                                  : "an obstacle or a free payload");
    }
  }
  if (event.kind == Action::kGrasp) {
    event.holder = BodyNamed(table.Require("by"), cell);
    if (cell.bodies[event.holder].robot == kNone) table.Require("by").Expected("a robot's body");
  } else {
    table.Forbid({"by"}, "applies to a grasp only; remove it");
  }
  if (event.kind != Action::kPhase) table.Forbid({"judged"}, "applies to a phase only; remove it");
  return event;
}

/// Whether they are about one body, or both change the phase.
bool AreRelated(const ScenarioEvent& event, const ScenarioEvent& other) {
  return event.judged ? other.judged.has_value() : event.body != kNone && other.body == event.body;
}

/// The first that is listed says whether a body is there at the start, or which phase comes first.
void RequireOrder(const Setting& item, const ScenarioEvent& event,
                  const ScenarioSettings& scenario) {
  for (const ScenarioEvent& earlier : scenario.events) {
    if (AreRelated(event, earlier) && (earlier.waypoint == kNone) == (event.waypoint == kNone) &&
        std::tie(earlier.waypoint, earlier.at) > std::tie(event.waypoint, event.at)) {
      item.Fail(fmt::format("happens before an earlier entry for {}; list them in order",
                            event.judged ? "a phase" : "the same body"));
    }
  }
}

/// The first waypoint is reached at the start.
bool AreAtOneInstant(const ScenarioEvent& event, const ScenarioEvent& other) {
  return event.at == other.at && std::max(event.waypoint, 0) == std::max(other.waypoint, 0);
}

/// Whether the event takes away a body, or leaves a phase, at the instant that another brings it.
bool EndsAtOnce(const ScenarioEvent& event, const ScenarioSettings& scenario) {
  return (event.kind == Action::kRemove || event.judged == false) &&
         std::ranges::any_of(scenario.events, [&](const ScenarioEvent& earlier) {
           return AreRelated(event, earlier) && AreAtOneInstant(event, earlier) &&
                  (earlier.kind == Action::kAdd || earlier.kind == Action::kGrasp ||
                   earlier.judged == true);
         });
}

/// Reports an event that changes nothing. That is open if the user must have meant a motion with
/// more in it than is judged.
void NoteIdleEvent(const Setting& item, const ScenarioEvent& event,
                   const ScenarioSettings& scenario) {
  const std::vector<std::string> about = {scenario.name,
                                          fmt::format("events[{}]", scenario.events.size())};
  const auto doubt = [&](const char* text, const char* remedy) {
    item.Assume(Open("idle-event", about, text, remedy, "", Stake::kRun));
  };
  const ScenarioEvent* before = nullptr;
  for (const ScenarioEvent& earlier : scenario.events) {
    if (AreRelated(event, earlier)) before = &earlier;
  }
  const auto follows = [&](Action action) { return before != nullptr && before->kind == action; };
  const bool is_late = !scenario.path.times.empty() && event.at > scenario.path.times.back();
  if (is_late && (event.kind == Action::kAdd || event.kind == Action::kGrasp || event.judged)) {
    doubt("comes after the file's last row, so no part of the motion is judged with it.",
          "Give its time on the file's clock.");
  } else if (event.kind == Action::kRelease && !follows(Action::kGrasp)) {
    doubt("releases a payload that is not held, and so was never carried.",
          "Grasp it first, at the start if it is held from there.");
  } else if (EndsAtOnce(event, scenario)) {
    doubt(event.judged ? "leaves a phase at the instant that it is entered, so nothing is judged "
                         "in it there."
                       : "removes a body at the instant that it appears or is grasped, so it is "
                         "never judged there.",
          "Give it some time.");
  } else if (event.kind == Action::kRemove && AreAtOneInstant(event, {})) {
    item.Assume(Declared("absent-body", about,
                         "removes a body at the start, so the motion is judged without it"));
  } else if (is_late) {
    item.Assume(Checked("idle-event", about, "comes after the file's last row"));
  } else if ((event.kind == Action::kAdd && before != nullptr && !follows(Action::kRemove)) ||
             (event.kind == Action::kRemove && follows(Action::kRemove))) {
    item.Assume(Checked("idle-event", about, "leaves its body as it is"));
  }
}

/// Reports the stretches of the motion that are left to other phases.
void NoteStretches(const Setting& table, ScenarioSettings& scenario) {
  bool enters = false;
  bool leaves = false;
  for (ScenarioEvent& event : scenario.events) {
    if (event.judged && event.at == 0 && event.waypoint <= 0) {
      scenario.judged = *std::exchange(event.judged, std::nullopt);
    }
    enters = enters || event.judged == true;
    leaves = leaves || event.judged == false;
  }
  if (!scenario.judged && !enters) {
    table.Fail("has no stretch that is judged here; let an event enter this phase");
  }
  if (scenario.judged && !leaves) return;
  if (scenario.kind == ScenarioKind::kTrajectory) {
    table.Assume(
        Declared("phase-event", {scenario.name},
                 "changes phase on its way, so only its stretches in this phase are judged here"));
    return;
  }
  table.Assume(Open("phase-event", {scenario.name},
                    "changes phase on its way. Each stretch is judged in its own phase, but the "
                    "monitor sees that phase's cell from the start, and so never meets the change.",
                    "Give each phase a scenario of its own, or make the change with grasp, add and "
                    "remove events, under labels that no [[phase]] has.",
                    "", Stake::kRun));
}

/// A payload that is grasped on the way has no mass, so it adds nothing to its holder's δ.
void NoteWeight(const Setting& item, const ScenarioEvent& event, const Cell& cell,
                const ScenarioSettings& scenario) {
  bool has_gravity = false;
  for (int link = cell.bodies[event.holder].link; link != 0; link = cell.links[link].parent) {
    has_gravity = has_gravity || !cell.links[link].weight_W.isZero(0);
  }
  if (!has_gravity) return;
  item.Warn(Open("payload-weight", {scenario.name, cell.bodies[event.body].name},
                 "grasps a free payload, which has no weight, so the arm sags less than it will.",
                 "Allow for the weight in tip_force, and say so.", "", Stake::kRun));
}

}  // namespace

void ReadEvents(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  for (const Setting& item : table.ItemsOf("events")) {
    const ScenarioEvent event = ReadEvent(item, cell, scenario);
    RequireOrder(item, event, scenario);
    NoteIdleEvent(item, event, scenario);
    if (event.kind == Action::kGrasp) NoteWeight(item, event, cell, scenario);
    scenario.events.push_back(event);
  }
  if (const auto judged = table.Find("judged")) scenario.judged = judged->Flag();
  NoteStretches(table, scenario);
}

}  // namespace nearmiss
