#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "base/supervision.h"
#include "harness/scenario/checker_tests.h"
#include "model/settings/cell_notes.h"
#include "oracles/exact/oracle.h"

namespace nearmiss {
namespace {

constexpr std::size_t kCyclesInABatch = 512;

/// What is so at one cycle, in one envelope.
struct CycleState {
  std::vector<int> hazards;
  std::vector<int> flagged;
  bool is_raised = false;
};

class AlarmTimer {
 public:
  AlarmTimer(const MotionCase& motion, Checker& checker, RunMotion& run)
      : motion_(motion),
        checker_(checker),
        flags_pairs_(checker.abilities().flags_pairs),
        simulated_(run.simulated),
        path_(simulated_.segments.front().path),
        continuous_(simulated_.segments.front().scenario_cell.oracle()),
        cell_(continuous_.cell()),
        figures_(run.judged.figures),
        results_(figures_.checker.emplace()),
        witness_(run.judged.witness) {}

  void Run() {
    if (witness_.fault >= MotionFault::kWorstCaseContact) witness_.fault = MotionFault::kNoFault;
    for (std::int64_t k = 0; static_cast<double>(k) * motion_.scenario.cycle < path_.times.back();
         ++k)
      times_.push_back(static_cast<double>(k) * motion_.scenario.cycle);
    // The arms stay where they end, and the checker sees them there.
    times_.push_back(static_cast<double>(times_.size()) * motion_.scenario.cycle);
    if (!AskAll()) return;
    for (const Envelope envelope : kEnvelopes) {
      if (envelope == kWorstCase && !HasDeflection(cell_)) continue;
      FindContacts(envelope);
      CountCycles(envelope);
    }
    BlameWorst();
  }

 private:
  [[nodiscard]] double Shown(double time) const { return simulated_.clock.Shown(time); }

  void Blame(MotionFault fault, double shown_time, int pair, std::string story) {
    if (fault >= witness_.fault) witness_.Blame(fault, shown_time, pair, std::move(story));
  }

  /// False if the checker failed.
  bool AskAll() {
    exact::Oracle oracle(continuous_.shared_cell(), 0);
    CheckerAnswers answers;
    std::vector<double> q;
    for (std::size_t first = 0; first < times_.size(); first += kCyclesInABatch) {
      ThrowIfCancelled();
      std::vector<double> values;
      for (std::size_t k = first; k < std::min(first + kCyclesInABatch, times_.size()); ++k) {
        path_.At(times_[k], q);
        values.insert(values.end(), q.begin(), q.end());
      }
      const Configurations poses{values, path_.joints()};
      checker_.Check(poses, kInfinity, answers);
      if (!answers.failures().empty()) {
        const auto& [row, how] = *answers.failures().begin();
        const double time = Shown(std::min(times_[first + row], path_.times.back()));
        results_.failures = 1;
        Blame(MotionFault::kCheckerFailed, time, witness_.pair,
              fmt::format("At {:.6f} s, the checker {}.", time, how.substr(0, how.find('\n'))));
        return false;
      }
      for (std::size_t row = 0; row < poses.size(); ++row)
        Note(oracle.Judge(poses[row]), answers, row);
    }
    return true;
  }

  void Note(const Truth& truth, const CheckerAnswers& answers, std::size_t row) {
    const double time = times_[states_.size()];
    PerEnvelope<CycleState>& states = states_.emplace_back();
    for (const Envelope envelope : kEnvelopes) {
      CycleState& state = states[envelope];
      for (const Hazard& hazard : truth.hazards) {
        if (hazard.In(envelope)) state.hazards.push_back(hazard.pair);
      }
      answers.ForEachFlagged(row, envelope, [&](int pair) { state.flagged.push_back(pair); });
      state.is_raised = answers.at(row, envelope).raised;
    }
    const Reading& answer = answers.at(row, kWorstCase);
    simulated_.cycles.push_back(
        {time, answer.raised ? Level::kWarn : Level::kClear, answer.distance});
  }

  /// An alarm for another pair does not count, if the checker says which it means.
  [[nodiscard]] bool Alarms(std::size_t cycle, Envelope envelope, int pair) const {
    const CycleState& state = states_[cycle][envelope];
    return flags_pairs_ ? std::ranges::binary_search(state.flagged, pair) : state.is_raised;
  }

  /// The contact begins at this cycle, or before the next.
  void AddContact(Envelope envelope, int pair, double time, std::size_t cycle) {
    ContactAlarm alarm{motion_.number, envelope, pair, Shown(time), {}};
    const bool is_at_start = time == 0;
    if (Alarms(cycle, envelope, pair)) {
      while (cycle > 0 && Alarms(cycle - 1, envelope, pair)) --cycle;
      alarm.lead = time - times_[cycle];
    }
    while (!alarm.lead && ++cycle < times_.size()) {
      if (Alarms(cycle, envelope, pair)) alarm.lead = time - times_[cycle];
      if (!std::ranges::binary_search(states_[cycle][envelope].hazards, pair)) break;
    }
    // Nothing can come before the start, so such a contact shows only whether the checker sees it.
    if (is_at_start && alarm.IsWarned()) return;
    CheckerResults one;
    one.contacts = 1;
    one.unwarned = alarm.IsWarned() ? 0 : 1;
    one.least_lead = alarm.lead;
    one.alarms = {alarm};
    results_.Merge(one);
  }

  /// Follows each stretch in which the same pairs are in contact, with those left out.
  void FindContacts(Envelope envelope) {
    for (const int pair : states_[0][envelope].hazards) AddContact(envelope, pair, 0, 0);
    for (std::size_t cycle = 0, end = 0; cycle + 1 < times_.size();) {
      const std::vector<int>& touching = states_[cycle][envelope].hazards;
      std::vector<double> limits = simulated_.segments.front().scenario_cell.clearances();
      for (const int pair : touching) limits[pair] = -1;
      for (end = std::max(end, cycle + 1);
           end + 1 < times_.size() && states_[end][envelope].hazards == touching;)
        ++end;
      std::size_t next = end;
      while (true) {
        const exact::MotionTruth truth =
            continuous_.Judge(path_, {.from = times_[cycle],
                                      .to = times_[next],
                                      .envelopes = {envelope == kNominal, envelope == kWorstCase},
                                      .limits = limits,
                                      .max_queries = motion_.scenario.max_queries})[envelope];
        // A graze before a contact is as undecided as one without.
        const double until = truth.contact.value_or(kInfinity) - motion_.scenario.cycle;
        if (truth.clear_until && *truth.clear_until < until)
          NoteUndecided(envelope, *truth.clear_until);
        if (!truth.contact) break;
        while (times_[cycle + 1] < *truth.contact) ++cycle;
        next = cycle + 1;
        AddContact(envelope, truth.contact_pair, *truth.contact,
                   *truth.contact == times_[next] ? next : cycle);
        limits[truth.contact_pair] = -1;
      }
      cycle = next;
    }
  }

  void NoteUndecided(Envelope envelope, double time) {
    figures_.outcomes[envelope].undecided = 1;
    Blame(MotionFault::kUndecided, Shown(time), witness_.pair,
          fmt::format("Whether a contact begins at {:.6f} s is undecided.", Shown(time)));
  }

  void CountCycles(Envelope envelope) {
    bool has_missed = false;
    for (std::size_t cycle = 0; cycle < times_.size(); ++cycle) {
      const CycleState& state = states_[cycle][envelope];
      results_.clear_cycles += state.hazards.empty() ? 1 : 0;
      results_.false_alarms += state.hazards.empty() && state.is_raised ? 1 : 0;
      const auto missed = std::ranges::find_if_not(
          state.hazards, [&](int pair) { return Alarms(cycle, envelope, pair); });
      if (missed == state.hazards.end()) continue;
      ++results_.missed_cycles;
      if (std::exchange(has_missed, true) || witness_.fault == MotionFault::kNoAlarm) continue;
      const double time = Shown(std::min(times_[cycle], path_.times.back()));
      Blame(MotionFault::kNoAlarm, time, *missed,
            fmt::format("At {:.6f} s, {} {} in contact, and the checker gives no alarm for them.",
                        time, PairLabel(cell_, *missed), envelope == kNominal ? "are" : "can be"));
    }
  }

  void BlameWorst() {
    if (results_.alarms.empty()) return;
    const ContactAlarm& worst = results_.alarms.front();
    MotionFault fault = MotionFault::kNoAlarm;
    std::string answer = "never alarms for them";
    if (worst.lead) {
      answer = fmt::format("alarms {} {}", FormatTime(std::abs(*worst.lead)),
                           worst.IsWarned() ? "before" : "too late");
    }
    if (worst.IsWarned()) {
      fault = worst.lead < motion_.scenario.checker_limits.min_lead ? MotionFault::kShortLead
                                                                    : MotionFault::kNoFault;
    }
    Blame(fault, worst.time, worst.pair,
          fmt::format("{} {}touch at {:.6f} s, and the checker {}.", PairLabel(cell_, worst.pair),
                      worst.envelope == kNominal ? "" : "can ", worst.time, answer));
  }

  const MotionCase& motion_;
  Checker& checker_;
  bool flags_pairs_;
  Simulated& simulated_;
  const JointPath& path_;
  exact::ContinuousOracle& continuous_;
  const Cell& cell_;
  ScenarioRecord& figures_;
  CheckerResults& results_;
  MotionWitness& witness_;
  std::vector<double> times_;
  std::vector<PerEnvelope<CycleState>> states_;  ///< For each of the times.
};

}  // namespace

void TimeAlarms(const MotionCase& motion, Checker& checker, RunMotion& run) {
  AlarmTimer(motion, checker, run).Run();
}

}  // namespace nearmiss
