#include "reports/tally/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nearmiss {
namespace {

constexpr int kGridColumns = 40;
constexpr int kGridRows = 80;
constexpr int kMostStripBins = 720;
constexpr int kSlidingStripBins = 100;

std::size_t StripBins(const JointRecord& joint) {
  const double degrees = (joint.upper - joint.lower) * 180 / std::numbers::pi;
  return joint.slides ? kSlidingStripBins : 1 + BinAt(std::round(degrees) - 1, kMostStripBins);
}

}  // namespace

DistributionTally::DistributionTally(std::vector<JointRecord> joints, double oracle_cap,
                                     double checker_cap)
    : joints_(std::move(joints)),
      oracle_cap_(oracle_cap),
      checker_cap_(checker_cap),
      strips_(joints_.size()),
      grid_{oracle_cap, checker_cap, {1 + kGridColumns, std::vector<std::int64_t>(kGridRows)}} {
  latency_.histogram.resize(Latency::kBins);
}

void DistributionTally::Add(const JudgedUnit& unit) {
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (unit.checker.at(i, kNominal).failed) continue;
    if (unit.tags[i].swept_joint != kNone) AddToStrip(unit, i);
    AddDistances(unit.oracle[i][kNominal], unit.checker.at(i, kNominal));
  }
  for (const double seconds : unit.latencies) AddLatency(seconds);
}

void DistributionTally::AddToStrip(const JudgedUnit& unit, std::size_t i) {
  const int index = unit.tags[i].swept_joint;
  const JointRecord& joint = joints_[index];
  SweepStrip& strip = strips_[index];
  if (strip.bins[kNominal].empty()) {
    strip.joint = index;
    strip.bins.fill(std::vector<Counts>(StripBins(joint)));
  }
  const std::size_t bins = strip.bins[kNominal].size();
  const double range = joint.upper - joint.lower;
  const double share = range > 0 ? (unit.configurations()[i][index] - joint.lower) / range : 0;
  // Steps and bins can share their edges, and rounding must not leave a bin empty.
  const std::size_t bin = BinAt(share * static_cast<double>(bins) + 1e-6, bins);
  for (const Envelope envelope : kEnvelopes)
    strip.bins[envelope][bin].Add(unit.OutcomeAt(i, envelope));
}

void DistributionTally::AddDistances(const Reading& truth, const Reading& answer) {
  const bool is_known = truth.distance < oracle_cap_ || (truth.raised && oracle_cap_ == 0);
  if (!is_known || std::isnan(answer.distance)) return;
  const double excess =
      std::min(answer.distance - truth.distance, std::numeric_limits<double>::max());
  overstatement_ = std::max(overstatement_.value_or(excess), excess);
  if (oracle_cap_ == 0) return;
  const std::size_t column =
      BinAt(std::ceil(truth.distance / oracle_cap_ * kGridColumns), 1 + kGridColumns);
  ++grid_.columns[column][BinAt(std::ceil((answer.distance / checker_cap_ + 1) / 2 * kGridRows) - 1,
                                kGridRows)];
}

void DistributionTally::AddLatency(double seconds) {
  ++latency_.calls;
  total_latency_ += seconds;
  latency_.worst = std::max(latency_.worst, seconds);
  const double decades = std::log10(std::max(seconds / Latency::kShortest, 1.0));
  ++latency_.histogram[BinAt(decades * Latency::kBinsPerDecade, Latency::kBins)];
}

void DistributionTally::Finish(Statistics& statistics) const {
  for (const SweepStrip& strip : strips_) {
    if (!strip.bins[kNominal].empty()) statistics.sweeps.push_back(strip);
  }
  statistics.distances = grid_;
  statistics.overstatement = overstatement_;

  Latency& latency = statistics.latency = latency_;
  if (latency.calls == 0) return;
  latency.mean = total_latency_ / static_cast<double>(latency.calls);
  int bins = 0;
  for (std::int64_t below = 0; below < latency.calls - latency.calls / 1000; ++bins) {
    below += latency.histogram[bins];
  }
  latency.p999 = std::min(
      latency.worst,
      Latency::kShortest * std::pow(10.0, static_cast<double>(bins) / Latency::kBinsPerDecade));
}

}  // namespace nearmiss
