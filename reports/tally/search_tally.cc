#include "reports/tally/search_tally.h"

#include <algorithm>
#include <cmath>

#include "model/geometry/out_of_reach.h"
#include "model/settings/search_settings.h"
#include "reports/record/json_types.h"
#include "reports/tally/search_notes.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

// A joint with more gets bins of a whole number of widths.
constexpr double kMostJointBins = 4000;
// Of a bin. A sweep's step, which lies on an edge, may be rounded to just below it.
constexpr double kOnEdge = 1e-9;
// A replicate is kept to five digits, far finer than its noise.
constexpr int kMantissaBits = 16;

JointBins MakeBins(const Joint& joint, double width) {
  width *= std::max(1.0, std::ceil((joint.upper - joint.lower) / width / kMostJointBins));
  const double first = std::floor(joint.lower / width + kOnEdge);
  const double bins = std::max(1.0, std::ceil(joint.upper / width - kOnEdge) - first);
  return {width, first, std::vector<std::int64_t>(static_cast<std::size_t>(bins))};
}

void KeepWidest(std::optional<WidestFalseAlarm>& widest, const WidestFalseAlarm& offered) {
  const auto rank = [](const WidestFalseAlarm& alarm) {
    return std::tie(alarm.gap, alarm.pair, alarm.q);
  };
  if (!widest || rank(offered) > rank(*widest)) widest = offered;
}

void AddEffort(SamplerEffort& total, const SamplerEffort& more) {
  if (total.queries) *total.queries += more.queries.value_or(0);
  total.unclosed += more.unclosed;
  total.worst_condition = std::max(total.worst_condition, more.worst_condition);
  if (!total.estimate || !more.estimate) return;
  total.estimate->replicates += more.estimate->replicates;
  total.estimate->replicates_with_misses += more.estimate->replicates_with_misses;
}

}  // namespace

SearchTally::SearchTally(const Cell& cell, const SearchSettings& settings, const Samplers& samplers,
                         const PartRecord& record)
    : record_(&record), sums_(record.statistics.samplers.size()) {
  search_.near = settings.near;
  const auto side = [&](int j) {
    return cell.joints[j].upper > cell.joints[j].lower ? settings.pair_bins : 1;
  };
  for (int j = 0; j < std::ssize(cell.joints); ++j) {
    const Joint& joint = cell.joints[j];
    search_.joints.push_back(MakeBins(
        joint, joint.motion == Motion::kSlides ? settings.linear_bin : settings.joint_bin));
    for (int k = j + 1; k < std::ssize(cell.joints); ++k) {
      search_.joint_pairs.push_back({{j, k}, side(k), std::vector<std::uint64_t>(side(j))});
    }
  }
  for (const bool is_far : FindPairsOutOfReach(cell, settings.near)) {
    search_.pairs.emplace_back().out_of_reach = is_far;
  }
  const CoverageLimits& limits = settings.coverage;
  for (const int pair : limits.exempt_pairs) search_.pairs[pair].exempt = true;
  search_.min_joint_bins = limits.min_joint_bins;
  search_.min_joint_pair_bins = limits.min_joint_pair_bins;
  search_.min_pairs_near = limits.min_pairs_near;
  search_.samples_per_pair = limits.samples_per_pair;

  search_.samplers.resize(sums_.size());
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    if (TraitsOfSampler(record.statistics.samplers[i].kind).budget != Budget::kSteps)
      search_.samplers[i].queries = 0;
    if (const std::optional<EstimatedMisses> misses = samplers[i]->estimates()) {
      RareEstimate& estimate = search_.samplers[i].estimate.emplace();
      estimate.envelope = misses->envelope;
      estimate.pair = misses->pair;
    }
  }
}

SearchTally::SearchTally(std::string_view saved, const PartRecord& record) : record_(&record) {
  const nlohmann::json state = Unpack(saved);
  state.at(0).get_to(search_);
  state.at(1).get_to(sums_);
}

void SearchTally::Add(const JudgedUnit& unit) {
  AddJoints(unit);
  AddPairs(unit);
  SamplerEffort effort{std::ssize(unit.tags) + (unit.notes ? unit.notes->questions : 0), {}, {}};
  for (const SampleTag& tag : unit.tags) {
    if (std::isnan(tag.condition)) continue;
    // JSON has no infinity.
    effort.worst_condition = std::clamp(tag.condition, effort.worst_condition.value_or(0),
                                        std::numeric_limits<double>::max());
  }
  AddEffort(search_.samplers[unit.sampler], effort);
  if (unit.notes) AddNotes(*unit.notes, unit.sampler);
}

void SearchTally::AddJoints(const JudgedUnit& unit) {
  const std::size_t side = search_.GridSide();
  const std::size_t samples = unit.size();
  std::vector<std::uint8_t> coarse(unit.joints * samples);  // Joint by joint.
  for (std::size_t j = 0; j < unit.joints; ++j) {
    JointBins& bins = search_.joints[j];
    const JointRecord& joint = record_->cell.joints[j];
    const double per_unit =
        joint.upper > joint.lower ? static_cast<double>(side) / (joint.upper - joint.lower) : 0;
    for (std::size_t i = 0; i < samples; ++i) {
      const double value = unit.q[i * unit.joints + j];
      ++bins.counts[BinAt(value / bins.width - bins.first + kOnEdge, bins.counts.size())];
      coarse[j * samples + i] = BinAt((value - joint.lower) * per_unit, side);
    }
  }
  for (JointGrid& grid : search_.joint_pairs) {
    if (grid.Visited() == grid.Bins()) continue;
    const std::uint8_t* rows = coarse.data() + grid.joints[0] * samples;
    const std::uint8_t* columns = coarse.data() + grid.joints[1] * samples;
    for (std::size_t i = 0; i < samples; ++i) grid.rows[rows[i]] |= std::uint64_t{1} << columns[i];
  }
}

void SearchTally::AddPairs(const JudgedUnit& unit) {
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Reading& nearest = unit.oracle[i][kNominal];
    const std::span<const Hazard> hazards = unit.HazardsOf(i);
    const bool is_alone = std::ranges::count(hazards, true, &Hazard::nominal) == 1;
    bool is_nearest_a_hazard = false;
    for (const Hazard& hazard : hazards) {
      if (!hazard.nominal) continue;
      PairCoverage& pair = search_.pairs[hazard.pair];
      ++pair.contact;
      if (is_alone) ++pair.alone;
      // Only the nearest pair's distance is known, but no hazard's exceeds its clearance.
      KeepLeast(pair.closest, record_->cell.pairs[hazard.pair].clearance);
      is_nearest_a_hazard = is_nearest_a_hazard || hazard.pair == nearest.pair;
    }
    if (nearest.pair == kNone || nearest.distance >= record_->distance_cap) continue;
    PairCoverage& pair = search_.pairs[nearest.pair];
    KeepLeast(pair.closest, nearest.distance);
    if (!is_nearest_a_hazard &&
        nearest.distance <= record_->cell.pairs[nearest.pair].clearance + search_.near) {
      ++pair.near;
    }
  }
}

void SearchTally::AddNotes(const SearchNotes& notes, int sampler) {
  for (const auto& [pair, distance] : notes.closest)
    KeepLeast(search_.pairs[pair].closest, distance);
  for (const auto& [branch, samples] : notes.branch_samples)
    search_.branch_samples[branch] += samples;
  search_.samplers[sampler].unclosed += notes.unclosed;
  for (const int pair : notes.also_near) ++search_.pairs[pair].near;
  for (const Envelope envelope : kEnvelopes) {
    const FalseAlarm& alarm = notes.widest_false_alarms[envelope];
    if (alarm.pair != kNone)
      KeepWidest(search_.widest_false_alarms[envelope], {alarm.pair, alarm.gap, alarm.q});
  }
  std::optional<RareEstimate>& estimate = search_.samplers[sampler].estimate;
  if (!notes.estimate || !estimate) return;
  ++estimate->replicates;
  if (*notes.estimate == 0) return;
  ++estimate->replicates_with_misses;
  int exponent = 0;
  const std::int64_t mantissa =
      std::llround(std::ldexp(std::frexp(*notes.estimate, &exponent), kMantissaBits));
  auto& [sum, sum_of_squares] = sums_[sampler][exponent - kMantissaBits];
  sum += mantissa;
  sum_of_squares += mantissa * mantissa;
}

std::string SearchTally::Save() const { return Pack(nlohmann::json::array({search_, sums_})); }

void SearchTally::Merge(std::string_view saved) {
  const SearchTally other(saved, *record_);
  const SearchRecord& more = other.search_;
  // Saved states come from files, so each index is checked.
  for (std::size_t j = 0; j < search_.joints.size(); ++j) {
    std::vector<std::int64_t>& counts = search_.joints[j].counts;
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += more.joints.at(j).counts.at(i);
  }
  for (std::size_t j = 0; j < search_.joint_pairs.size(); ++j) {
    std::vector<std::uint64_t>& rows = search_.joint_pairs[j].rows;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] |= more.joint_pairs.at(j).rows.at(i);
  }
  for (std::size_t i = 0; i < search_.pairs.size(); ++i) {
    PairCoverage& pair = search_.pairs[i];
    const PairCoverage& added = more.pairs.at(i);
    pair.contact += added.contact;
    pair.alone += added.alone;
    pair.near += added.near;
    KeepLeast(pair.closest, added.closest);
  }
  for (const auto& [branch, samples] : more.branch_samples)
    search_.branch_samples[branch] += samples;
  for (std::size_t i = 0; i < search_.samplers.size(); ++i) {
    AddEffort(search_.samplers[i], more.samplers.at(i));
    for (const auto& [exponent, sums] : other.sums_.at(i)) {
      for (std::size_t power = 0; power < sums.size(); ++power)
        sums_.at(i)[exponent][power] += sums[power];
    }
  }
  for (const Envelope envelope : kEnvelopes) {
    if (const auto& alarm = more.widest_false_alarms[envelope])
      KeepWidest(search_.widest_false_alarms[envelope], *alarm);
  }
}

void SearchTally::Finish(PartRecord& record) const {
  auto search = std::make_shared<SearchRecord>(search_);
  for (std::size_t i = 0; i < search->samplers.size(); ++i) {
    std::optional<RareEstimate>& estimate = search->samplers[i].estimate;
    if (!estimate || estimate->replicates_with_misses == 0) continue;
    double sum = 0;
    double sum_of_squares = 0;
    for (const auto& [exponent, sums] : sums_.at(i)) {
      sum += std::ldexp(static_cast<double>(sums[0]), exponent);
      sum_of_squares += std::ldexp(static_cast<double>(sums[1]), 2 * exponent);
    }
    const auto n = static_cast<double>(estimate->replicates);
    estimate->probability = sum / n;
    if (n > 1)
      estimate->standard_error =
          std::sqrt(std::max(sum_of_squares - sum * sum / n, 0.0) / (n - 1) / n);
  }
  record.search = std::move(search);
}

}  // namespace nearmiss
