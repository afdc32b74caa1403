#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracles/api/envelope.h"
#include "reports/record/cell_record.h"
#include "reports/record/counts.h"

namespace nearmiss {

// What the samples showed.

/// The bin of a place that is counted in bins. The first and the last take what lies beyond.
[[nodiscard]] inline std::size_t BinAt(double place, std::size_t bins) {
  return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(bins - 1)));
}

[[nodiscard]] inline double FractionOf(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// `unit` times the quotient; empty if `whole` is 0.
[[nodiscard]] inline std::optional<double> RatioOf(std::int64_t part, std::int64_t whole,
                                                   double unit = 1) {
  if (whole == 0) return std::nullopt;
  return unit * static_cast<double>(part) / static_cast<double>(whole);
}

inline void KeepLeast(std::optional<double>& least, std::optional<double> offered) {
  if (offered && (!least || *offered < *least)) least = offered;
}

struct SamplerRecord {
  std::string kind;
  std::int64_t planned = 0;
  std::int64_t boundary_samples = 0;  ///< Extra ones; they are in `counts` too.
  PerEnvelope<Counts> counts;
  std::int64_t units = 0;  ///< Of work, in the whole campaign.
  std::int64_t units_done = 0;
};

struct PairStatistics {
  /// The pair judged as if it were the only one.
  PerEnvelope<Counts> counts;
  /// δ over the samples in which the pair is a worst-case hazard; zeros if there is none.
  double least_deflection = 0;
  double mean_deflection = 0;
  double most_deflection = 0;
};

/// A pair that is a hazard, or alarms, in this share of the random samples hides the other pairs.
constexpr double kDominantShare = 0.99;

/// Pairs that are a hazard, or alarm, in nearly every random sample.
struct DominantPair {
  int pair = 0;
  Envelope envelope = kNominal;  ///< The first in which it does.
  double hazard_share = 0;
  double alarm_share = 0;
};

/// Outcomes while one joint was swept, over all bases, in equal bins from limit to limit.
struct SweepStrip {
  int joint = 0;
  PerEnvelope<std::vector<Counts>> bins;
};

/// What other margins would have given, were one margin used for every pair.
struct MarginCurve {
  std::vector<double> margins;             ///< Ascending, from 0 to where no miss is left.
  std::vector<std::int64_t> misses;        ///< Over all samples.
  std::vector<std::int64_t> false_alarms;  ///< Over all samples.
  /// The least margin with no miss, masked or not. Empty if none would do, or there was no hazard.
  std::optional<double> least_safe_margin;
  /// Over all samples. Empty in an older log, and if the checker does not name all its pairs.
  std::vector<std::int64_t> masked_misses = {};
  /// Beyond this margin, the false alarms are estimated from a share of the samples.
  std::optional<double> counted_to = {};
};

/// Nominal samples whose true distance is below the cap, by true and checker distance. Column 0 is
/// contact, and the others divide (0, true_range] evenly. The rows divide [-checker_range,
/// checker_range] evenly, from below; the first and last also hold what lies beyond.
struct DistanceGrid {
  double true_range = 0;
  double checker_range = 0;
  std::vector<std::vector<std::int64_t>> columns;
};

/// Wall time of one-configuration calls. Bin i of the histogram starts at
/// kShortest * 10^(i / kBinsPerDecade).
struct Latency {
  static constexpr double kShortest = 1e-8;
  static constexpr int kBinsPerDecade = 100;
  static constexpr int kBins = 11 * kBinsPerDecade;

  std::int64_t calls = 0;
  double mean = 0;
  double p999 = 0;  ///< The upper edge of its bin, so at most 2.4% high.
  double worst = 0;
  std::vector<std::int64_t> histogram;
};

struct Statistics {
  PerEnvelope<Counts> counts;
  PerEnvelope<Counts> random_counts;
  /// Nominal false positives of the random samples in which a flagged pair truly is within its
  /// margin. They are in `random_counts` too.
  std::int64_t alarms_inside_margin = 0;
  /// The most by which the checker's nominal distance exceeded a true one below the cap. Empty if
  /// there was no such sample; infinite distances count as the largest double.
  std::optional<double> overstatement;
  std::vector<SamplerRecord> samplers;
  /// Each class judged as if its pairs were the only ones.
  std::array<PerEnvelope<Counts>, kPairClasses.size()> classes;
  std::vector<PairStatistics> pairs;
  std::vector<DominantPair> dominant_pairs;
  PerEnvelope<Counts> random_counts_without_dominant;
  std::vector<SweepStrip> sweeps;
  PerEnvelope<MarginCurve> margin_curves;
  DistanceGrid distances;
  Latency latency;
  /// Nominal samples with an alarm on two bodies that are no pair, by those bodies.
  std::map<std::array<int, 2>, std::int64_t> stray_alarms;
};

/// Samples whose missed pairs are all named by waivers, by the set of those findings. Whether each
/// waiver holds is known only at the end.
using WaivableCounts = PerEnvelope<std::map<std::set<std::string>, Counts>>;

}  // namespace nearmiss
