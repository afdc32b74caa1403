#include "harness/scenario/motion_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/figures.h"
#include "model/settings/cell_notes.h"

namespace nearmiss {
namespace {

/// `xs` does not fall, and starts at or below `x`.
double InterpolateAt(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(xs, x) - xs.begin());
  if (next == xs.size()) return ys.back();
  return std::lerp(ys[next - 1], ys[next], (x - xs[next - 1]) / (xs[next] - xs[next - 1]));
}

/// Progress along a path: how far the arms have gone by each time, in seconds at their top speed.
/// It matches up two runs along one path at different speeds.
class PathProgress {
 public:
  PathProgress(const Simulated& simulated, const DriveSettings& drive) {
    const std::vector<bool> passive =
        PassiveJoints(simulated.segments.front().scenario_cell.cell());
    for (const MotionSegment& segment : simulated.segments) {
      const JointPath& path = segment.path;
      for (std::size_t knot = 1; knot < path.times.size(); ++knot) {
        double step = 0;
        for (std::size_t j = 0; j < passive.size(); ++j) {
          const double move = std::abs(path.Knot(knot)[j] - path.Knot(knot - 1)[j]);
          if (!passive[j]) step = std::max(step, move / drive.joints[j].speed);
        }
        times_.push_back(path.times[knot]);
        travels_.push_back(travels_.back() + step);
      }
    }
  }

  [[nodiscard]] double TravelAt(double time) const { return InterpolateAt(times_, travels_, time); }
  /// The last time at which they have gone no further.
  [[nodiscard]] double TimeAt(double travel) const {
    return InterpolateAt(travels_, times_, travel);
  }

 private:
  std::vector<double> times_ = {0};
  std::vector<double> travels_ = {0};
};

// Of a cycle: how closely a threshold's crossing, or an unmonitored contact, is timed.
constexpr double kCrossingResolution = 0.01;
// Of the way to its contact or its goal. A motion that is stopped sooner has not moved.
constexpr double kLeastShareMoved = 0.25;

struct MissedThreshold {
  double time;
  int pair;
  Level level;
};

class MotionEvaluator {
 public:
  MotionEvaluator(const MotionCase& motion, const Simulated& simulated)
      : motion_(motion),
        scenario_(motion.scenario),
        monitor_(motion.settings.monitor),
        simulated_(simulated),
        cell_(simulated.segments.front().scenario_cell.cell()),
        result_{simulated.figures, {}},
        counts_(result_.figures.counts),
        witness_(result_.witness) {}

  JudgedMotion Run(const Simulated* unmonitored) {
    counts_.motions = 1;
    witness_.motion = motion_.number;
    MeasureTruth();
    const MotionOutcome& worst = witness_.outcomes[kWorstCase];
    witness_.critical_time = worst.least_time;
    witness_.pair = worst.least_pair;
    witness_.story =
        worst.least_pair == kNone
            ? fmt::format("No pair comes within {}.",
                          FormatLength(worst.least_clearance.value_or(0)))
            : fmt::format("{} come within {} at {}.", PairLabel(cell_, worst.least_pair),
                          FormatLength(worst.least_clearance.value_or(0)), When(worst.least_time));
    if (!worst.least_clearance) witness_.story = "It never comes into this phase.";
    if (unmonitored != nullptr) CompareWith(*unmonitored);
    if (witness_.outcomes[kNominal].undecided + worst.undecided > 0) {
      const double time =
          worst.clear_until.value_or(witness_.outcomes[kNominal].clear_until.value_or(0));
      witness_.Blame(
          MotionFault::kUndecided, time, worst.least_pair,
          fmt::format("It is proven clear only until {}. {}", When(time), witness_.story));
    }
    if (!TestsChecker(scenario_.kind)) BlameLimits();
    if (unmonitored != nullptr) JudgeResponses();
    for (const Envelope envelope : {kWorstCase, kNominal}) BlameContact(envelope);
    if (unmonitored != nullptr && worst.contacts > 0) ExplainContact();
    result_.figures.outcomes = witness_.outcomes;
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::string When(double time) const {
    return scenario_.is_timed ? fmt::format("{:.6f} s", time)
                              : fmt::format("waypoint {:.6f}", time);
  }

  /// A time on the file's own clock.
  [[nodiscard]] double Shown(double time) const { return simulated_.clock.Shown(time); }

  /// Holds this motion against the limits of `[acceptance.motion]` that each motion must meet.
  void BlameLimits() {
    const MotionLimits& limits = motion_.settings.limits;
    const MotionOutcome& worst = witness_.outcomes[kWorstCase];
    const std::optional<double>& lead = result_.figures.least_warning_lead;
    if (lead && limits.min_warning_lead && *lead < *limits.min_warning_lead) {
      witness_.fault = MotionFault::kShortLead;
      witness_.story += fmt::format(" The warning comes {} before the contact with no monitor.",
                                    FormatTime(*lead));
    }
    if (worst.least_pair != kNone && worst.least_clearance < limits.min_clearance) {
      witness_.fault = MotionFault::kTooClose;
    }
  }

  void MeasureTruth() {
    for (const MotionSegment& segment : simulated_.segments) {
      PerEnvelope<exact::MotionTruth>& truths = result_.truths.emplace_back();
      if (!segment.scenario_cell.is_judged()) continue;
      truths = segment.scenario_cell.oracle().Judge(
          segment.path, {.limits = segment.scenario_cell.clearances(),
                         .distance_cap = scenario_.clearance_cap.value_or(kLargestLength),
                         .tolerance = scenario_.tolerance,
                         .polishes = scenario_.count == 1,
                         .max_queries = scenario_.max_queries});
      for (const Envelope envelope : kEnvelopes) {
        const exact::MotionTruth& truth = truths[envelope];
        const auto shown = [&](const std::optional<double>& time) {
          return time ? std::optional(Shown(*time)) : std::nullopt;
        };
        witness_.outcomes[envelope].Merge({0, 0, shown(truth.clear_until), shown(truth.contact),
                                           truth.contact_pair, motion_.number, truth.least,
                                           truth.least_bound, Shown(truth.least_time),
                                           truth.least_pair, motion_.number});
      }
      MeasureFastened(segment);
    }
    for (MotionOutcome& outcome : witness_.outcomes) {
      outcome.contacts = outcome.first_contact_time ? 1 : 0;
      outcome.undecided = outcome.clear_until && !outcome.first_contact_time ? 1 : 0;
    }
  }

  /// The motion before a grasp need not show an overlap that the grasp makes last: there may be
  /// none, or it may lack one of the bodies, or belong to another phase.
  void MeasureFastened(const MotionSegment& segment) {
    const double time = Shown(segment.path.times.front());
    for (const int pair : segment.scenario_cell.fastened()) {
      const PairTruth truth = segment.scenario_cell.oracle().Measure(segment.path.Knot(0), pair);
      if (!truth.hazard[kNominal]) continue;
      for (MotionOutcome& outcome : witness_.outcomes) {
        outcome.Merge({0, 0, time, time, pair, motion_.number, truth.distance, truth.distance, time,
                       pair, motion_.number});
      }
    }
  }

  /// When, in the worst case, a pair first comes within a level's threshold; or with kClear, into
  /// contact.
  [[nodiscard]] exact::MotionTruth FirstWithin(const Simulated& simulated, Level level, double from,
                                               double to,
                                               const std::vector<int>& left_out = {}) const {
    exact::MotionTruth first;
    for (const auto& [scenario_cell, path] : simulated.segments) {
      if (!scenario_cell.is_judged() || path.times.back() < from || path.times.front() > to)
        continue;
      // At the instant of a change, the monitor already sees the changed cell.
      if (path.times.back() == from && &path != &simulated.At(from).path) continue;
      std::vector<double> limits = level == Level::kClear ? scenario_cell.clearances()
                                                          : scenario_cell.LimitsOf(monitor_, level);
      for (const int pair : left_out) limits[pair] = -1;
      const exact::MotionTruth truth = scenario_cell.oracle().Judge(
          path, {.from = from,
                 .to = to,
                 .envelopes = {false, true},
                 .limits = limits,
                 .time_resolution = kCrossingResolution * monitor_.cycle,
                 .max_queries = scenario_.max_queries})[kWorstCase];
      if (truth.contact) return truth;
      if (truth.clear_until) first = truth;
    }
    return first;
  }

  void CompareWith(const Simulated& unmonitored) {
    const std::vector<CycleNote>& cycles = simulated_.cycles;
    counts_.paused = std::ranges::count(cycles, Level::kPause, &CycleNote::level) > 0;
    counts_.emergency_stops = std::ranges::count(cycles, Level::kStop, &CycleNote::level) > 0;
    counts_.cut_short |= unmonitored.figures.counts.cut_short;
    const auto contact = FirstWithin(unmonitored, Level::kClear, 0, kInfinity).contact;
    const PathProgress watched(simulated_, scenario_.drive);
    const PathProgress free(unmonitored, scenario_.drive);
    counts_.moved = !cycles.empty() && cycles.front().level < Level::kPause &&
                    watched.TravelAt(kInfinity) >=
                        kLeastShareMoved * free.TravelAt(contact.value_or(kInfinity));
    counts_.moved |= counts_.reached_goal;
    if (contact) {
      counts_.threats = 1;
      MeasureWarningLead(watched, free, *contact);
      return;
    }
    // A stop for lack of input is not needless, however clear the way.
    if (std::ranges::count(cycles, true, &CycleNote::is_blind) > 0) return;
    counts_.harmless = !FirstWithin(unmonitored, Level::kWarn, 0, kInfinity).clear_until;
    counts_.needless_stops = counts_.harmless * std::max(counts_.paused, counts_.emergency_stops);
    if (counts_.needless_stops == 0) return;
    witness_.fault = MotionFault::kNeedlessStop;
    witness_.story += " The monitor stopped a motion that would have kept the warning distance.";
  }

  /// A monitor may slow the arms before it warns of a pair, so the warning's lead time counts from
  /// when they would have been at the same place without it.
  void MeasureWarningLead(const PathProgress& watched, const PathProgress& free, double contact) {
    const std::vector<CycleNote>& cycles = simulated_.cycles;
    const auto warning = std::ranges::find_if(cycles, [](const CycleNote& cycle) {
      return cycle.level >= Level::kWarn && !cycle.is_incidental &&
             (!cycle.is_blind || cycle.level < Level::kPause);
    });
    double lead = 0;
    if (warning != cycles.end() && warning->time <= simulated_.detour_time.value_or(kInfinity)) {
      const double time = std::min(warning->time, free.TimeAt(watched.TravelAt(warning->time)));
      lead = std::max(contact - time, 0.0);
    } else if (witness_.outcomes[kWorstCase].contacts == 0) {
      return;  // It never came that far along its plan.
    }
    counts_.timed_leads = 1;
    counts_.warning_lead_us = std::llround(1e6 * lead);
    result_.figures.least_warning_lead = lead;
  }

  /// Looks through each run of cycles below the level, but for its last cycles, in which the answer
  /// may still be on its way.
  void FindMiss(Level level, std::optional<MissedThreshold>& missed) {
    const std::vector<CycleNote>& cycles = simulated_.cycles;
    const auto is_below = [&](const CycleNote& cycle) {
      return cycle.level < level && cycle.time < simulated_.reset_time.value_or(kInfinity);
    };
    for (auto first = std::ranges::find_if(cycles, is_below); first != cycles.end();) {
      const auto end = std::find_if_not(first, cycles.end(), is_below);
      const double from = first->time;
      const double to = std::prev(end)->time - motion_.settings.response_cycles * monitor_.cycle;
      first = std::find_if(end, cycles.end(), is_below);
      if (to < from) continue;
      exact::MotionTruth truth = FirstWithin(simulated_, level, from, to);
      // The monitor need only pause for a pair that is closing, as any is that starts outside the
      // threshold.
      for (std::vector<int> inside; level == Level::kPause && truth.contact == from;) {
        inside.push_back(truth.contact_pair);
        truth = FirstWithin(simulated_, level, from, to, inside);
      }
      counts_.unproven_thresholds |= truth.IsUndecided() ? 1 : 0;
      if (!truth.contact) continue;
      if (!missed || *truth.contact < missed->time) {
        missed = {*truth.contact, truth.contact_pair, level};
      }
      return;
    }
  }

  void JudgeResponses() {
    std::optional<MissedThreshold> missed;
    const double least = witness_.outcomes[kWorstCase].least_bound.value_or(0);
    for (const Level level : kRaisedLevels) {
      double widest = 0;
      for (const MotionSegment& segment : simulated_.segments) {
        widest =
            std::max(widest, std::ranges::max(segment.scenario_cell.LimitsOf(monitor_, level)));
      }
      if (least <= widest) FindMiss(level, missed);
    }
    if (missed) {
      counts_.missed_thresholds = 1;
      counts_.unproven_thresholds = 0;
      const ScenarioCell& scenario_cell = simulated_.At(missed->time).scenario_cell;
      witness_.Blame(
          MotionFault::kMissedThreshold, Shown(missed->time), missed->pair,
          fmt::format("{} come within {} at {}, and the monitor does not answer \"{}\" in time.",
                      PairLabel(cell_, missed->pair),
                      FormatLength(scenario_cell.LimitsOf(monitor_, missed->level)[missed->pair]),
                      When(Shown(missed->time)), NameOf(missed->level)));
    }
    if (simulated_.failure.empty()) return;
    counts_.monitor_failures = 1;
    const double time = Shown(simulated_.segments.back().path.times.back());
    witness_.Blame(MotionFault::kMonitorFailed, time, witness_.pair,
                   fmt::format("At {}, the monitor {}.", When(time), simulated_.failure));
  }

  void BlameContact(Envelope envelope) {
    const MotionOutcome& outcome = witness_.outcomes[envelope];
    if (!outcome.first_contact_time) return;
    const double time = *outcome.first_contact_time;
    const std::string earliest = When(outcome.clear_until.value_or(time));
    const bool is_graze = time - outcome.clear_until.value_or(time) > 2e-6;
    const double clearance = cell_.pairs[outcome.contact_pair].clearance;
    witness_.Blame(envelope == kNominal ? MotionFault::kContact : MotionFault::kWorstCaseContact,
                   time, outcome.contact_pair,
                   fmt::format("{} {}{} {}.", PairLabel(cell_, outcome.contact_pair),
                               envelope == kNominal ? "" : "can ",
                               clearance > 0 ? "come within " + FormatLength(clearance) : "touch",
                               is_graze ? fmt::format("between {} and {}", earliest, When(time))
                                        : "at " + When(time)));
    if (IsFastened(outcome.contact_pair, time))
      witness_.story += " A grasp holds them so; if that is by design, list them in pairs.allow.";
  }

  [[nodiscard]] bool IsFastened(int pair, double shown_time) const {
    return std::ranges::any_of(simulated_.segments, [&](const MotionSegment& segment) {
      return Shown(segment.path.times.front()) == shown_time &&
             std::ranges::count(segment.scenario_cell.fastened(), pair) > 0;
    });
  }

  void ExplainContact() {
    const double time = simulated_.clock.Elapsed(witness_.critical_time);
    const std::vector<CycleNote>& cycles = simulated_.cycles;
    const auto next = std::ranges::upper_bound(cycles, time, {}, &CycleNote::time);
    const auto stops = [](const CycleNote& cycle) { return cycle.level >= Level::kPause; };
    if (time == 0) {
      witness_.story += " The motion starts in contact.";
    } else if (next != cycles.begin() && stops(*std::prev(next))) {
      counts_.late_stops = 1;
      witness_.story +=
          monitor_.alarm_only ? " The monitor only raises alarms." : " The stop came too late.";
    } else if (next != cycles.end() && !IsStillInContact(next->time)) {
      counts_.tunnelled = 1;
      witness_.story += " They pass through each other between two cycles.";
    } else {
      counts_.unnoticed = 1;
      witness_.story += " No stop was under way.";
    }
  }

  [[nodiscard]] bool IsStillInContact(double time) const {
    const MotionSegment& segment = simulated_.At(time);
    std::vector<double> q;
    segment.path.At(time, q);
    return segment.scenario_cell.oracle()
        .Measure(q, witness_.pair)
        .hazard[witness_.fault == MotionFault::kContact ? kNominal : kWorstCase];
  }

  const MotionCase& motion_;
  const ScenarioSettings& scenario_;
  const MonitorSettings& monitor_;
  const Simulated& simulated_;
  const Cell& cell_;
  JudgedMotion result_;
  MotionCounts& counts_;
  MotionWitness& witness_;
};

}  // namespace

JudgedMotion JudgeMotion(const MotionCase& motion, const Simulated& simulated,
                         const Simulated* unmonitored) {
  return MotionEvaluator(motion, simulated).Run(unmonitored);
}

}  // namespace nearmiss
