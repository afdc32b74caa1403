#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/record/motion_record.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

// A monitor that stops this share of at least so many harmless motions stops whatever happens.
constexpr double kAlwaysStopsShare = 0.99;
constexpr std::int64_t kAlwaysStopsEvidence = 5;

std::string GeneratedScenarioLines(std::string_view name) {
  return fmt::format("[[scenario]]\nname = \"{}\"\nkind = \"generated\"\ncount = 1000", name);
}

class MotionJudge {
 public:
  MotionJudge(const MotionRecord& motion, bool has_deflection)
      : motion_(motion),
        monitored_(motion.Monitored()),
        has_worst_case_(MotionEnvelopes(&motion, has_deflection).size() > 1) {}

  std::vector<JudgedCriterion> Run() {
    Completeness();
    if (motion_.scenarios.empty() || !std::ranges::all_of(motion_.scenarios, TestsChecker) ||
        motion_.limits.min_clearance) {
      for (const Envelope envelope : kEnvelopes) Contacts(envelope);
      Clearance();
    }
    if (monitored_.monitored) {
      Responses();
      Evidence();
      Timing();
    } else {
      LimitsWithoutMonitor();
    }
    return std::move(rows_);
  }

 private:
  /// Its contacts are the test, and have rows of their own.
  static bool TestsChecker(const ScenarioRecord& scenario) { return scenario.checker.has_value(); }

  JudgedCriterion& Add(Requirement requirement, std::optional<double> measured,
                       std::optional<double> limit, std::string remedy) {
    requirement.id = "MOTION-" + requirement.id;
    Criterion row = AgainstLimit(std::move(requirement), measured, limit);
    Reason reason{fmt::format("{}: {}; it must be {}.", row.requirement, row.measured, row.limit),
                  std::move(remedy)};
    return rows_.emplace_back(JudgedCriterion{std::move(row), std::move(reason)});
  }

  /// Describes the first witness with this fault.
  [[nodiscard]] std::string ExampleOf(MotionFault fault) const {
    for (const ScenarioRecord& scenario : motion_.scenarios) {
      if (TestsChecker(scenario)) continue;
      if (std::string story = StoryOf(scenario, fault); !story.empty()) return story;
    }
    return {};
  }

  void Completeness() {
    std::int64_t planned = 0;
    std::int64_t judged = 0;
    for (const ScenarioRecord& scenario : motion_.scenarios) {
      planned += scenario.planned;
      judged += scenario.counts.motions - scenario.counts.cut_short;
    }
    JudgedCriterion& row = Add({"COUNT", "Motions judged", "All that the scenarios plan",
                                FormatWhole, true, Result::kInconclusive},
                               judged, planned, "Run the scenarios to their end.");
    if (monitored_.counts.not_generated > 0) {
      row.reason.problem +=
          fmt::format(" {} could not be generated.", FormatCount(monitored_.counts.not_generated));
      row.reason.remedy =
          "A generated motion starts beyond every warning distance, and aims at a contact. Give "
          "pairs that are close by design a [[monitor.rule]], or use family = \"free\".";
    }
    for (const ScenarioRecord& scenario : motion_.scenarios) {
      const MotionCounts& counts = scenario.counts;
      if (scenario.HuntsEdges() && counts.not_generated > 0) {
        row.reason = {
            fmt::format(
                "In scenario {}, {} found no way from a pose without an alarm to a contact.",
                scenario.name, CountOf(counts.not_generated, "search", "searches")),
            "If some joints stand still, give it a `pose` in which they raise no alarm. Else check "
            "that the pairs of `between` can touch, and what the checker alarms for."};
      } else if (counts.cut_short > 0) {
        row.reason = {fmt::format("In scenario {}, the duration cut {} short.", scenario.name,
                                  CountOf(counts.cut_short, "motion")),
                      "Raise the scenario's duration."};
      } else if (counts.motions > 0 && counts.skipped_events == counts.motions) {
        row.criterion.result = Result::kInconclusive;
        row.reason = {fmt::format("In scenario {}, no motion came as far as all of its events.",
                                  scenario.name),
                      "Clear the way to them, or remove those beyond the stop."};
      }
    }
    if (planned == 0 || (motion_.users_monitor && !monitored_.monitored)) {
      row.criterion.result = Result::kInconclusive;
      row.reason = {"No scenario puts the monitor to the test.",
                    "Add one, or remove the [monitor] table.", GeneratedScenarioLines("generated")};
    }
  }

  void Contacts(Envelope envelope) {
    MotionOutcome all;
    bool is_monitored = false;
    for (const ScenarioRecord& scenario : motion_.scenarios) {
      if (!TestsChecker(scenario)) all.Merge(scenario.outcomes[envelope]);
      is_monitored |= scenario.monitored && scenario.outcomes[envelope].contacts > 0;
    }
    JudgedCriterion& row = Add(
        {"CONTACT", "Motions with a contact",
         "The whole of each motion, against the continuous oracle"},
        all.contacts, 0,
        is_monitored ? "Make the monitor act sooner, or the arms slower; replay shows the motion."
                     : "Move the trajectory clear.");
    row.reason.problem =
        fmt::format("{} made contact ({}).", CountOf(all.contacts, "motion"), Label(envelope)) +
        ExampleOf(envelope == kNominal ? MotionFault::kContact : MotionFault::kWorstCaseContact);
    if (all.undecided > 0) {
      row.criterion.measured += fmt::format(", and {} undecided", FormatCount(all.undecided));
    }
    if (all.undecided > 0 && all.contacts == 0) {
      row.criterion.result = Result::kInconclusive;
      row.reason = {
          fmt::format("{} could not be proven clear ({}).", CountOf(all.undecided, "motion"),
                      Label(envelope)) +
              ExampleOf(MotionFault::kUndecided),
          "Give it more room or, unless it is a graze, raise the scenario's max_queries."};
    }
    row.criterion = InEnvelope(std::move(row.criterion), envelope, has_worst_case_);
  }

  void Clearance() {
    MotionOutcome all;
    for (const ScenarioRecord& scenario : motion_.scenarios) {
      if (!TestsChecker(scenario)) all.Merge(scenario.outcomes[kWorstCase]);
    }
    const std::optional<double> limit = motion_.limits.min_clearance;
    JudgedCriterion& row =
        Add({"CLEARANCE", "Least clearance in motion",
             has_worst_case_ ? "The continuous oracle, in the worst case" : "The continuous oracle",
             FormatLength, true},
            all.least_clearance, limit, "Widen the thresholds, or move the trajectory.");
    row.reason.problem += ExampleOf(MotionFault::kTooClose);
    const bool is_reached = all.least_pair >= 0 && row.criterion.result == Result::kFailed;
    if (limit && all.least_bound && *all.least_bound < *limit && !is_reached) {
      row.criterion.result = Result::kInconclusive;
      row.reason = {fmt::format("The clearance in motion is only proven to be {}; it must be {}.",
                                FormatLength(*all.least_bound), row.criterion.limit),
                    "Lower the scenario's tolerance, or raise its clearance_cap or max_queries."};
    }
  }

  void Responses() {
    const MotionCounts& counts = monitored_.counts;
    const MotionLimits& limits = motion_.limits;
    JudgedCriterion& missed =
        Add({"THRESHOLD", "Motions in which a threshold raised no response in time",
             "Each level, against the true distance"},
            counts.missed_thresholds, limits.max_missed_thresholds,
            "Make the monitor's model enclose the truth, and allow for deflection and noise.");
    missed.reason.problem += ExampleOf(MotionFault::kMissedThreshold);
    if (missed.criterion.result == Result::kPassed &&
        counts.missed_thresholds + counts.unproven_thresholds > limits.max_missed_thresholds) {
      missed.criterion.result = Result::kInconclusive;
      missed.reason = {fmt::format("In {}, the oracle could not tell if a threshold was crossed.",
                                   CountOf(counts.unproven_thresholds, "motion")),
                       "Raise the scenario's max_queries."};
    }
    Add({"FAILURE", "Motions in which the monitor crashed, hung or answered nonsense",
         "Every cycle"},
        counts.monitor_failures, 0, "Mend the monitor; replay repeats the motion.")
        .reason.problem += ExampleOf(MotionFault::kMonitorFailed);
    const std::optional<double> rate = RatioOf(counts.needless_stops, counts.harmless);
    JudgedCriterion& needless =
        Add({"NEEDLESS", "Needless stops",
             fmt::format("Of {} that would stay beyond the warning distance",
                         CountOf(counts.harmless, "motion")),
             FormatShare},
            rate, limits.max_needless_stop_rate,
            "Try inflation = \"swept\", a finer model, or lower speeds.");
    if (!limits.max_needless_stop_rate && counts.harmless >= kAlwaysStopsEvidence &&
        rate >= kAlwaysStopsShare) {
      needless.criterion.result = Result::kInconclusive;
      needless.reason = {"The monitor stops every harmless motion too, so its stops show nothing.",
                         "Find what it stops for or, if that is intended, set "
                         "acceptance.motion.max_needless_stop_rate."};
    }
    Add({"LEAD", "Least warning lead", "From the first warning to the contact with no monitor",
         FormatTime, true},
        monitored_.least_warning_lead, limits.min_warning_lead,
        "Widen the warning distance, or the inflation.")
        .reason.problem += ExampleOf(MotionFault::kShortLead);
  }

  /// Keeps the rows whose limits cannot be measured.
  void LimitsWithoutMonitor() {
    const auto first = std::ssize(rows_);
    Responses();
    Timing();
    rows_.erase(std::remove_if(rows_.begin() + first, rows_.end(),
                               [](const JudgedCriterion& row) {
                                 return row.criterion.result != Result::kInconclusive;
                               }),
                rows_.end());
    for (auto row = rows_.begin() + first; row != rows_.end(); ++row) {
      row->reason.remedy = "Add a scenario with a monitor, or remove the limit.";
    }
  }

  void Evidence() {
    const MotionCounts& counts = monitored_.counts;
    JudgedCriterion& row =
        Add({"THREATS", "Motions that end in contact with no monitor",
             "Each motion again, unmonitored", FormatWhole, true, Result::kInconclusive},
            counts.threats, motion_.limits.min_threats,
            "Aim a scenario at a contact or, if only harmless motions are meant, lower "
            "acceptance.motion.min_threats.");
    row.reason.campaign_lines = GeneratedScenarioLines("aimed") + "\nfamily = \"collide\"";
    if (counts.motions > 0 && counts.moved == 0) {
      row.criterion.result = Result::kInconclusive;
      row.reason = {"The monitor stopped every motion at or near its start.",
                    "Start further from contact, or give pairs that are close by design a "
                    "[[monitor.rule]]."};
    }
  }

  void Timing() {
    const MotionCounts& counts = monitored_.counts;
    const MotionLimits& limits = motion_.limits;
    const std::string method =
        fmt::format("Wall time of {}, on this machine", CountOf(counts.cycles, "cycle"));
    const char* remedy = "Simplify the model, or measure on a quiet machine like the controller's.";
    Add({"CYCLE-MEAN", "Monitor cycle time, mean", method, FormatTime},
        RatioOf(counts.cycle_ns, counts.cycles, 1e-9), limits.max_mean_cycle_time, remedy);
    Add({"CYCLE-WORST", "Monitor cycle time, worst", method, FormatTime},
        counts.cycles > 0 ? std::optional(monitored_.worst_cycle_time) : std::nullopt,
        limits.max_worst_cycle_time, remedy);
    Add({"REPLAN", fmt::format("Replans done within {}", FormatTime(limits.replan_deadline)),
         fmt::format("Of {} between clear poses, each verified by the oracle",
                     CountOf(counts.replans, "replan")),
         FormatShare, true},
        RatioOf(counts.replans_in_time, counts.replans), limits.min_replan_success,
        "Raise replan_iterations, or add a scenario whose goal lies beyond a blockage.");
  }

  const MotionRecord& motion_;
  const ScenarioRecord monitored_;
  const bool has_worst_case_;
  std::vector<JudgedCriterion> rows_;
};

CriterionRows JudgeMotion(const Evidence& evidence) {
  if (!evidence.record.motion) return {};
  return MotionJudge(*evidence.record.motion, evidence.record.worst_case_assessed).Run();
}

}  // namespace

CriterionKind MotionCriterion() {
  return {.ids = {"MOTION"},
          .limits = {},
          .judge = JudgeMotion,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
