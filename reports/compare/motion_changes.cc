#include "reports/compare/motion_changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "base/named.h"
#include "reports/compare/comparison.h"
#include "reports/record/confidence.h"
#include "reports/record/motion_record.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

// Seconds. Times of contact are found far more finely, and a monitor's cycle is far longer.
constexpr double kSameTime = 1e-6;

/// The motions of a scenario that went wrong in one way.
struct MotionFailing {
  std::string words;
  std::int64_t count = 0;
  bool is_grave = false;  ///< The first is a regression, even where it may be chance.
};

std::vector<MotionFailing> FailingsOf(const ScenarioRecord& scenario,
                                      const std::vector<Envelope>& envelopes) {
  std::vector<MotionFailing> failings;
  if (const std::optional<CheckerResults>& checker = scenario.checker) {
    failings.push_back({"in which the checker failed", checker->failures, true});
    if (!scenario.HuntsEdges()) {
      failings.push_back({"into a contact with no alarm before it", checker->unwarned, true});
      failings.push_back(
          {"through a cycle in contact with no alarm", checker->missed_cycles, true});
      return failings;
    }
  }
  for (const Envelope envelope : envelopes) {
    const MotionOutcome& outcome = scenario.outcomes[envelope];
    failings.push_back(
        {fmt::format("with a contact ({})", Label(envelope)), outcome.contacts, true});
    failings.push_back({fmt::format("not proven clear ({})", Label(envelope)),
                        outcome.contacts + outcome.undecided, true});
  }
  const MotionCounts& c = scenario.counts;
  failings.insert(failings.end(),
                  {{"in which the monitor failed", c.monitor_failures, true},
                   {"with a missed threshold", c.missed_thresholds},
                   {"with a threshold in doubt", c.missed_thresholds + c.unproven_thresholds},
                   {"with a needless stop", c.needless_stops},
                   {"cut short or not generated", c.cut_short + c.not_generated}});
  return failings;
}

/// Whether the seed bears on the scenario's motions.
bool IsDrawn(const LoggedCampaign& run, const ScenarioRecord& scenario) {
  if (!scenario.monitored) return scenario.HuntsEdges();
  const auto has_noise = [](const Node* table) {
    return ValueAt(ValueAt(table, "drive"), "noise") != nullptr;
  };
  const auto draws = [&](const Node& table) {
    const Node* speed = ValueAt(&table, "speed");
    return TextIn(ValueAt(&table, "name")) == scenario.name &&
           (has_noise(&table) || ValueAt(&table, "vary") != nullptr ||
            (speed != nullptr && speed->kind == Node::Kind::kArray));
  };
  const Node* tables = ValueAt(&run.root(), "scenario");
  return scenario.kind == "generated" || scenario.counts.replans > 0 ||
         has_noise(ValueAt(&run.root(), "monitor")) ||
         (tables != nullptr && std::ranges::any_of(tables->children, draws));
}

class ScenarioComparer {
 public:
  ScenarioComparer(const LoggedCampaign& baseline, const ScenarioRecord& was,
                   const PartRecord& candidate, const ScenarioRecord& is)
      : before_(baseline.part()),
        after_(candidate),
        was_(was),
        is_(is),
        has_same_motions_(!IsDrawn(baseline, was) || HasSameDraws()) {}

  /// A clause for the first way in which it is worse; empty if there is none.
  [[nodiscard]] std::string FindWorse() const {
    if (is_.kind != was_.kind && (is_.checker || was_.checker))
      return fmt::format("it is of the kind {}, and was of the kind {}", is_.kind, was_.kind);
    if (is_.planned < was_.planned) {
      return fmt::format("it has {}, and had {}", CountOf(is_.planned, "motion"),
                         FormatCount(was_.planned));
    }
    const std::vector<Envelope> envelopes =
        MotionEnvelopes(after_.motion.get(), after_.worst_case_assessed);
    const std::vector<MotionFailing> was = FailingsOf(was_, envelopes);
    const std::vector<MotionFailing> is = FailingsOf(is_, envelopes);
    for (std::size_t i = 0; i < is.size(); ++i) {
      if (!HasRisen(was[i].count, is[i], is.size() * after_.motion->scenarios.size())) continue;
      return fmt::format("it has {} {}, and had {}", CountOf(is[i].count, "motion"), is[i].words,
                         FormatCount(was[i].count));
    }
    if (was_.checker && is_.checker) return FindWorseChecker(*was_.checker, *is_.checker);
    // Another release may simulate the same campaign otherwise.
    const bool is_comparable = has_same_motions_ && (!is_.monitored || IsOfThisRelease());
    return is_comparable ? FindWorseFigure(envelopes) : "";
  }

 private:
  [[nodiscard]] bool HasSameDraws() const {
    // Generated motions depend on the thresholds too, and so does what they would come to.
    const bool has_same_aims =
        is_.kind != "generated" ||
        (was_.counts.threats == is_.counts.threats && was_.counts.harmless == is_.counts.harmless);
    return before_.provenance.seed == after_.provenance.seed && was_.planned == is_.planned &&
           was_.counts.motions == is_.counts.motions && has_same_aims;
  }

  [[nodiscard]] bool IsOfThisRelease() const { return !before_.cell.digests.empty(); }

  [[nodiscard]] bool HasRisen(std::int64_t was, const MotionFailing& is, std::size_t tests) const {
    if (is.count <= was && is_.planned == was_.planned) return false;
    if (is.is_grave && was == 0 && is.count > 0) return true;
    const std::int64_t tried = was_.counts.motions + was_.counts.not_generated;
    const std::int64_t tries = is_.counts.motions + is_.counts.not_generated;
    if (tried == 0 || tries == 0) return false;
    if (has_same_motions_) return is.count * tried > was * tries;
    return RateRoseP(was, tried, is.count, tries) <= kFamilyWiseError / static_cast<double>(tests);
  }

  /// A new pair, a wider clearance or a wider δ brings a motion nearer without making it worse.
  [[nodiscard]] bool IsMeasuredAlike(int pair, Envelope envelope) const {
    const auto term = [](const DeflectionTerm& t) { return std::pair(t.name, t.value); };
    if (pair < 0) return false;
    if (envelope == kWorstCase && after_.motion->has_tracking_error &&
        !before_.motion->has_tracking_error) {
      return false;
    }
    if (envelope == kWorstCase &&
        !(IsOfThisRelease() && std::ranges::equal(before_.cell.deflection_terms,
                                                  after_.cell.deflection_terms, {}, term, term))) {
      return false;
    }
    for (int i = 0; i < std::ssize(before_.cell.pairs); ++i) {
      if (PairKey(before_.cell, i) != PairKey(after_.cell, pair)) continue;
      const PairRecord& was = before_.cell.pairs[i];
      const PairRecord& is = after_.cell.pairs[pair];
      return was.clearance == is.clearance && was.deflection == is.deflection;
    }
    return false;
  }

  [[nodiscard]] std::string FindWorseChecker(const CheckerResults& was,
                                             const CheckerResults& is) const {
    if (was.least_lead && is.least_lead && *is.least_lead < *was.least_lead - kSameTime) {
      return fmt::format("its least alarm lead fell from {} to {}", FormatTime(*was.least_lead),
                         FormatTime(*is.least_lead));
    }
    const bool is_lost = was_.SafeStep() >= was.step && is_.SafeStep() < is.step;
    return is_lost ? "its step is no longer proven safe" : "";
  }

  [[nodiscard]] std::string FindWorseFigure(const std::vector<Envelope>& envelopes) const {
    for (const Envelope envelope : envelopes) {
      const MotionOutcome& was = was_.outcomes[envelope];
      const MotionOutcome& is = is_.outcomes[envelope];
      // The baseline's bound is proven and the candidate's clearance attained, so no tolerance of
      // the search is taken for a change.
      if (was.least_bound && is.least_clearance &&
          *is.least_clearance < *was.least_bound - kSameShortfall &&
          IsMeasuredAlike(is.least_pair, envelope)) {
        return fmt::format("its least clearance fell from {} to {} ({})",
                           FormatLength(was.least_clearance.value_or(*was.least_bound)),
                           FormatLength(*is.least_clearance), Label(envelope));
      }
      if (was.first_contact_time && was.clear_until && is.first_contact_time &&
          *is.first_contact_time < *was.clear_until - kSameTime &&
          IsMeasuredAlike(is.contact_pair, envelope)) {
        return fmt::format("its first contact came at {}, and comes at {} ({})",
                           FormatTime(*was.first_contact_time), FormatTime(*is.first_contact_time),
                           Label(envelope));
      }
    }
    if (was_.least_warning_lead && is_.least_warning_lead &&
        *is_.least_warning_lead < *was_.least_warning_lead - kSameTime) {
      return fmt::format("its least warning lead fell from {} to {}",
                         FormatTime(*was_.least_warning_lead), FormatTime(*is_.least_warning_lead));
    }
    return "";
  }

  const PartRecord& before_;
  const PartRecord& after_;
  const ScenarioRecord& was_;
  const ScenarioRecord& is_;
  bool has_same_motions_;
};

}  // namespace

std::vector<std::string> FindWorseMotions(const LoggedCampaign& baseline,
                                          const PartRecord& candidate) {
  const std::vector<ScenarioRecord> none;
  const auto& before = baseline.part().motion ? baseline.part().motion->scenarios : none;
  const auto& after = candidate.motion ? candidate.motion->scenarios : none;
  std::vector<std::string> sentences;
  for (const ScenarioRecord& was : before) {
    const int index = IndexOf(after, was.name);
    const std::string worse =
        index < 0 ? "it is no longer run"
                  : ScenarioComparer(baseline, was, candidate, after[index]).FindWorse();
    if (!worse.empty())
      sentences.push_back(fmt::format("Scenario {} is worse: {}.", was.name, worse));
  }
  for (const ScenarioRecord& is : after) {
    if (IndexOf(before, is.name) >= 0) continue;
    const std::vector<MotionFailing> failings =
        FailingsOf(is, MotionEnvelopes(candidate.motion.get(), candidate.worst_case_assessed));
    const auto grave = std::ranges::find_if(failings, [](const MotionFailing& failing) {
      return failing.is_grave && failing.count > 0;
    });
    if (grave == failings.end()) continue;
    sentences.push_back(fmt::format("Scenario {} is new, and has {} {}.", is.name,
                                    CountOf(grave->count, "motion"), grave->words));
  }
  return sentences;
}

}  // namespace nearmiss
