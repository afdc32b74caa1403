#include <algorithm>
#include <utility>

#include "reports/record/stored_types.h"
#include "reports/tally/tally.h"

namespace nearmiss {

// How each tally is saved, and added to another. A later release may merge these states.
namespace {

void AddUp(std::int64_t& sum, std::int64_t more) { sum += more; }
void AddUp(Counts& sum, const Counts& more) { sum += more; }

template <class List>
requires requires(List list) { list.size(); }
void AddUp(List& sum, const List& more) {
  for (std::size_t i = 0; i < more.size(); ++i) AddUp(sum.at(i), more[i]);
}

template <class Value>
void AddSaved(Value& sum, const nlohmann::json& more) {
  AddUp(sum, more.get<Value>());
}

void AddPair(PairStatistics& sum, const PairStatistics& more) {
  if (more.counts[kWorstCase].Hazards() > 0) {
    sum.least_deflection = sum.counts[kWorstCase].Hazards() > 0
                               ? std::min(sum.least_deflection, more.least_deflection)
                               : more.least_deflection;
  }
  sum.most_deflection = std::max(sum.most_deflection, more.most_deflection);
  AddUp(sum.counts, more.counts);
}

}  // namespace

void DominanceTally::Save(nlohmann::json& state) const {
  state = {{"samples", samples_},
           {"totals", nlohmann::json::array()},
           {"patterns", nlohmann::json::array()}};
  for (const PairTotals& pair : totals_)
    state["totals"].push_back(nlohmann::json::array({pair.hazards, pair.alarms}));
  for (const Envelope envelope : kEnvelopes) {
    for (const auto& [pattern, count] : patterns_[envelope]) {
      state["patterns"].push_back(nlohmann::json::array(
          {envelope, pattern.hazards, pattern.alarms, pattern.lumped_miss, count}));
    }
  }
}

void DominanceTally::Merge(const nlohmann::json& state) {
  AddSaved(samples_, state.at("samples"));
  for (std::size_t pair = 0; pair < totals_.size(); ++pair) {
    AddSaved(totals_[pair].hazards, state.at("totals").at(pair).at(0));
    AddSaved(totals_[pair].alarms, state.at("totals").at(pair).at(1));
  }
  // Tallies may lump different pairs, but none lumps one that ends up dominant.
  for (const nlohmann::json& entry : state.at("patterns")) {
    AddSaved(patterns_[entry.at(0).get<Envelope>()][{entry.at(1), entry.at(2), entry.at(3)}],
             entry.at(4));
  }
}

void DistributionTally::Save(nlohmann::json& state) const {
  state = {{"strips", strips_},
           {"grid", grid_},
           {"overstatement", overstatement_},
           {"latency", latency_},
           {"total_latency", total_latency_}};
}

void DistributionTally::Merge(const nlohmann::json& state) {
  for (const SweepStrip& more : state.at("strips").get<std::vector<SweepStrip>>()) {
    if (more.bins[kNominal].empty()) continue;
    SweepStrip& strip = strips_.at(more.joint);
    strip.joint = more.joint;
    for (auto& bins : strip.bins) bins.resize(more.bins[kNominal].size());
    AddUp(strip.bins, more.bins);
  }
  AddUp(grid_.columns, state.at("grid").get<DistanceGrid>().columns);
  overstatement_ = std::max(overstatement_, state.at("overstatement").get<std::optional<double>>());
  const Latency latency = state.at("latency");
  latency_.calls += latency.calls;
  latency_.worst = std::max(latency_.worst, latency.worst);
  AddUp(latency_.histogram, latency.histogram);
  total_latency_ += state.at("total_latency").get<double>();
}

void MarginTally::Save(nlohmann::json& state) const {
  state.update({{"hazards", hazards_},
                {"every_pair", every_pair_},
                {"clear", clear_},
                {"far_clear", far_clear_},
                {"farthest", safe_margin_},
                {"lacks_distances", lacks_distances_},
                {"is_partly_older", is_partly_older_}});
}

void MarginTally::Merge(const nlohmann::json& state) {
  is_partly_older_ = is_partly_older_ || state.value("is_partly_older", true);
  lacks_distances_ = lacks_distances_ || state.at("lacks_distances").get<bool>();
  for (const Envelope envelope : kEnvelopes) {
    for (const auto& [key, sums] :
         {std::pair("hazards", &hazards_), std::pair("clear", &clear_),
          std::pair("every_pair", &every_pair_), std::pair("far_clear", &far_clear_)}) {
      if (!state.contains(key)) continue;
      Bins more = state[key].at(std::size_t{envelope});
      // An earlier release has fewer bins, but its last is for no margin too.
      (*sums)[envelope].back() += std::exchange(more.at(more.size() - 1), 0);
      AddUp((*sums)[envelope], more);
    }
    safe_margin_[envelope] = std::max(safe_margin_[envelope],
                                      state.at("farthest").at(std::size_t{envelope}).get<double>());
  }
}

void FindingTally::Save(nlohmann::json& state) const {
  state = {{"findings", Findings()}, {"waivable", waivable_}};
}

void FindingTally::Merge(const nlohmann::json& state) {
  for (const nlohmann::json& finding : state.at("findings")) Absorb(finding.get<Finding>());
  const auto waivable = state.at("waivable").get<WaivableCounts>();
  for (const Envelope envelope : kEnvelopes) {
    for (const auto& [ids, counts] : waivable[envelope]) waivable_[envelope][ids] += counts;
  }
}

void Tally::Save(nlohmann::json& state) const {
  state = {{"statistics", statistics_}, {"deflections", deflections_}};
  findings_.Save(state["findings"]);
  dominance_.Save(state["dominance"]);
  distributions_.Save(state["distributions"]);
  margins_.Save(state["distributions"]);
  state["diagnosis"] = diagnosis_;
}

void Tally::Merge(const nlohmann::json& state) {
  const Statistics more = state.at("statistics");
  AddUp(statistics_.counts, more.counts);
  AddUp(statistics_.random_counts, more.random_counts);
  AddUp(statistics_.classes, more.classes);
  statistics_.alarms_inside_margin += more.alarms_inside_margin;
  for (const auto& [bodies, samples] : more.stray_alarms)
    statistics_.stray_alarms[bodies] += samples;
  for (std::size_t i = 0; i < statistics_.samplers.size(); ++i) {
    SamplerRecord& sampler = statistics_.samplers[i];
    AddUp(sampler.counts, more.samplers.at(i).counts);
    sampler.boundary_samples += more.samplers[i].boundary_samples;
    sampler.units_done += more.samplers[i].units_done;
  }
  for (std::size_t i = 0; i < statistics_.pairs.size(); ++i) {
    AddPair(statistics_.pairs[i], more.pairs.at(i));
    AddTo(deflections_[i], state.at("deflections").at(i).get<ExactSum>());
  }
  findings_.Merge(state.at("findings"));
  dominance_.Merge(state.at("dominance"));
  distributions_.Merge(state.at("distributions"));
  margins_.Merge(state.at("distributions"));
  diagnosis_ += state.value("diagnosis", Diagnosis());
}

}  // namespace nearmiss
