#pragma once

#include <span>
#include <vector>

#include "oracles/api/sample_sink.h"
#include "oracles/api/truth.h"
#include "reports/record/run_record.h"

namespace nearmiss {

struct SearchNotes;

/// A hazardous pair that the checker did not flag.
struct Miss {
  std::size_t sample;  ///< Within its unit.
  Envelope envelope;
  int pair;
  Cause cause;
  double checker_distance;  ///< The pair's, uncapped; infinite without a model, NaN if unknown.
  double margin = 0;        ///< What that distance was compared with.
  bool short_allowance =
      false;                ///< The checker would have flagged it, had it allowed for all of δ.
  bool is_renamed = false;  ///< Earlier releases gave it the cause `deflection`.

  /// The extra margin that it needed. Empty if none would do, or it is not known.
  [[nodiscard]] std::optional<double> Shortfall() const {
    if (!std::isfinite(checker_distance) || cause == Cause::kExclusion) return std::nullopt;
    return std::max(0.0, checker_distance - margin);
  }
};

/// Whether no margin up to the cap would raise an alarm.
[[nodiscard]] inline bool IsBeyondCap(const Reading& answer, double cap) {
  return answer.pair == kNone ? answer.distance >= cap && !answer.raised : answer.distance > cap;
}

/// One unit of work, with the oracle's and the checker's answers side by side.
struct JudgedUnit {
  int sampler = 0;
  std::size_t joints = 0;
  std::vector<double> q;
  std::vector<SampleTag> tags;

  std::vector<PerEnvelope<Reading>> oracle;
  std::vector<Hazard> hazards;  ///< Of all the samples, in order.
  std::vector<std::size_t> hazards_end;
  CheckerAnswers checker;
  /// Wrong answers that a search had from the checker, by sample. They count, whatever it says
  /// next.
  std::multimap<std::size_t, CheckerAnswers> earlier_answers;

  std::vector<Miss> misses;  ///< By sample, then envelope.
  std::int64_t alarms_inside_margin = 0;
  /// For each sample, a margin at which every hazardous pair is flagged. Infinite if none is known.
  std::vector<PerEnvelope<double>> margins_needed;
  /// In a surveyed unit: the checker's distances at some of the clear samples beyond its cap.
  PerEnvelope<std::vector<double>> far_distances;
  std::shared_ptr<const Diagnosis> diagnosis;  ///< Null unless a sampler made it.
  bool is_sampled = false;
  /// Some answer was a bare yes or no. A mild miss may then have only a bound for its distance.
  bool lacks_distances = false;
  std::vector<double> latencies;
  std::shared_ptr<const SearchNotes> notes;  ///< What a directed sampler learnt on the way, if any.
  std::int64_t number = 0;                   ///< Among its sampler's units.

  [[nodiscard]] std::size_t size() const { return tags.size(); }
  [[nodiscard]] Configurations configurations() const { return {q, joints}; }
  /// The configurations of some samples, one after the other.
  [[nodiscard]] std::vector<double> ValuesOf(std::span<const std::size_t> samples) const {
    std::vector<double> values;
    for (const std::size_t i : samples)
      values.insert(values.end(), configurations()[i].begin(), configurations()[i].end());
    return values;
  }
  /// Dearer measurements are made in a sampler's first four units, in every second of the next
  /// eight, and so on. This is how many units one stands for; 0 if it is passed over.
  [[nodiscard]] std::int64_t SurveyWeight() const {
    const auto weight = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(1 + number / 4));
    return is_sampled && number % weight == 0 ? weight : 0;
  }
  [[nodiscard]] std::span<const Hazard> HazardsOf(std::size_t i) const {
    const std::size_t first = i == 0 ? 0 : hazards_end[i - 1];
    return std::span(hazards).subspan(first, hazards_end[i] - first);
  }
  [[nodiscard]] Outcome OutcomeAt(std::size_t i, Envelope envelope) const {
    if (checker.at(i, envelope).failed) return Outcome::kCheckerFailed;
    return OutcomeOf(oracle[i][envelope].raised, checker.at(i, envelope).raised);
  }
};

}  // namespace nearmiss
