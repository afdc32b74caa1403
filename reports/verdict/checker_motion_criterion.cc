#include <fmt/core.h>

#include "base/figures.h"
#include "reports/record/motion_record.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

// A checker that alarms in this share of the clear cycles is early for any contact.
constexpr double kAlwaysAlarmsInMotion = 0.99;

std::string FormatStep(double step) { return fmt::format("{:.3g}", step); }

/// The rows of one scenario. Each has the scenario's name in its identifier.
class CheckerMotionJudge {
 public:
  CheckerMotionJudge(const CellRecord& cell, const ScenarioRecord& scenario,
                     const CheckerResults& results, CriterionRows& rows)
      : cell_(cell), scenario_(scenario), results_(results), rows_(rows) {}

  void Run() {
    Add({"ANSWER", "Motions in which the checker gave no usable answer", "Every question"},
        results_.failures, 0, MotionFault::kCheckerFailed,
        "Fix the checker; replay repeats the motion.");
    JudgedCriterion& row = scenario_.HuntsEdges() ? Edges() : Alarms();
    const std::int64_t undecided =
        scenario_.outcomes[kNominal].undecided + scenario_.outcomes[kWorstCase].undecided;
    if (undecided > 0) {
      Doubt(row,
            "the oracle could not decide a contact." + StoryOf(scenario_, MotionFault::kUndecided),
            "Unless it is a graze, raise the scenario's max_queries.");
    }
  }

 private:
  JudgedCriterion& Add(Requirement requirement, std::optional<double> measured,
                       std::optional<double> limit, MotionFault fault, std::string remedy) {
    requirement.id = fmt::format("MOTION-{}-{}", requirement.id, scenario_.name);
    requirement.text += fmt::format(", in {}", scenario_.name);
    Criterion row = AgainstLimit(std::move(requirement), measured, limit);
    Reason reason{fmt::format("{}: {}; it must be {}.{}", row.requirement, row.measured, row.limit,
                              fault == MotionFault::kNoFault ? "" : StoryOf(scenario_, fault)),
                  std::move(remedy)};
    return rows_.emplace_back(JudgedCriterion{std::move(row), std::move(reason)});
  }

  void Doubt(JudgedCriterion& row, const std::string& problem, std::string remedy) const {
    if (row.criterion.result != Result::kPassed) return;
    row.criterion.result = Result::kInconclusive;
    row.reason = {fmt::format("In scenario {}, {}", scenario_.name, problem), std::move(remedy)};
  }

  JudgedCriterion& Alarms() {
    const CheckerLimits& limits = results_.limits;
    Add({"MISS", "Cycles in contact with no alarm", "The oracle, at each cycle"},
        results_.missed_cycles, 0,
        results_.unwarned > 0 ? MotionFault::kNoFault : MotionFault::kNoAlarm,
        "Add a sampler, such as kind = \"hunt\", whose findings say what to fix.");
    Add({"ALARM-LEAD", "Least alarm lead", "From the start of an unbroken alarm to the contact",
         FormatTime, true},
        results_.least_lead, limits.min_lead, MotionFault::kShortLead,
        results_.contacts > 0 ? "Widen the margin." : "Give it a motion into a contact.");
    JudgedCriterion& row =
        Add({"ALARM", "Contacts with no alarm before them",
             fmt::format("Of {}, found by the continuous oracle",
                         CountOf(results_.contacts, "contact"))},
            results_.unwarned, 0, MotionFault::kNoAlarm,
            "Widen the margin by what the pair travels in a cycle, or shorten the cycle.");
    if (results_.contacts < limits.min_contacts) {
      Doubt(row,
            fmt::format("the checker met {}, and must meet {}.",
                        CountOf(results_.contacts, "contact"), limits.min_contacts),
            "Give it a motion from a clear pose into a contact, or lower its min_contacts.");
    } else if (static_cast<double>(results_.false_alarms) >=
               kAlwaysAlarmsInMotion * static_cast<double>(results_.clear_cycles)) {
      Doubt(row, "the checker alarms nearly all the time, so its alarms show nothing.",
            "Start the motion further from contact, or find what the checker alarms for.");
    }
    return row;
  }

  JudgedCriterion& Edges() {
    const std::string proven = ProvenStepInWords(cell_, scenario_);
    const std::string remedy =
        scenario_.SafeStep()
            ? "Shorten the planner's step, or widen the margin. " + proven
            : proven + " Give the checker a margin and a model that nearmiss prove accepts.";
    Add({"STEP", "Longest step that is proven safe",
         "From the model, the margin and the arms' reach", FormatStep, true, Result::kInconclusive},
        scenario_.SafeStep(),
        results_.limits.require_proof ? std::optional(results_.step) : std::nullopt,
        MotionFault::kNoFault, remedy);
    return Add(
        {"EDGE", "Edges that pass the checker and collide",
         fmt::format("{} at a step of {}", CountOf(scenario_.counts.motions, "search", "searches"),
                     FormatStep(results_.step))},
        scenario_.UnsafeEdges(), 0, MotionFault::kUnsafeEdge, remedy);
  }

  const CellRecord& cell_;
  const ScenarioRecord& scenario_;
  const CheckerResults& results_;
  CriterionRows& rows_;
};

CriterionRows JudgeCheckerMotion(const Evidence& evidence) {
  CriterionRows rows;
  if (!evidence.record.motion) return rows;
  for (const ScenarioRecord& scenario : evidence.record.motion->scenarios) {
    if (scenario.checker)
      CheckerMotionJudge(evidence.record.cell, scenario, *scenario.checker, rows).Run();
  }
  return rows;
}

}  // namespace

CriterionKind CheckerMotionCriterion() {
  return {.ids = {"MOTION"},
          .limits = {},
          .judge = JudgeCheckerMotion,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
