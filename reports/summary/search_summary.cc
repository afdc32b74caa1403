#include "reports/record/chain_record.h"
#include "reports/record/search_record.h"
#include "reports/summary/topics.h"

namespace nearmiss {
namespace {

void AddStudy(const CellRecord& cell, const WitnessStudy& study, Json& finding) {
  finding["shown_by_bound_only"] = study.bound_only;
  if (!study.q.empty()) {
    finding["simple_q"] = study.q;
    Json& joints = finding["joints_that_matter"] = Json::array();
    for (std::size_t j = 0; j < study.spans.size(); ++j) {
      const JointSpan& span = study.spans[j];
      if (!span.matters) continue;
      joints.push_back(
          {{"name", cell.joints[j].name}, {"lower", span.lower}, {"upper", span.upper}});
    }
  }
  if (study.deflection) finding["actual_deflection"] = nlohmann::json(*study.deflection);
}

void AddEffort(const CellRecord& cell, const SamplerEffort& effort, Json& sampler) {
  sampler["queries"] = effort.queries;
  if (effort.worst_condition) sampler["worst_condition"] = *effort.worst_condition;
  if (!effort.estimate) return;
  const RareEstimate& estimate = *effort.estimate;
  sampler["estimate"] = {{"envelope", NameOf(estimate.envelope)},
                         {"bodies", BodiesOrNull(cell, estimate.pair)},
                         {"probability", estimate.probability},
                         {"standard_error", estimate.standard_error},
                         {"replicates", estimate.replicates},
                         {"replicates_with_misses", estimate.replicates_with_misses}};
}

Json CoverageJson(const CellRecord& cell, const SearchRecord& search) {
  Json json = {{"near", search.near}};
  for (const char* list : {"joints", "joint_pairs", "pairs", "never_near"})
    json[list] = Json::array();
  for (std::size_t j = 0; j < search.joints.size(); ++j) {
    const JointBins& bins = search.joints[j];
    json["joints"].push_back({{"name", cell.joints[j].name},
                              {"bin_width", bins.width},
                              {"bins", bins.counts.size()},
                              {"visited", bins.Visited()}});
  }
  for (const JointGrid& grid : search.joint_pairs) {
    json["joint_pairs"].push_back(
        {{"joints", std::array{cell.joints[grid.joints[0]].name, cell.joints[grid.joints[1]].name}},
         {"bins", grid.Bins()},
         {"visited", grid.Visited()}});
  }
  for (int index = 0; index < std::ssize(search.pairs); ++index) {
    const PairCoverage& pair = search.pairs[index];
    json["pairs"].push_back({{"bodies", cell.BodyNames(index)},
                             {"contact", pair.contact},
                             {"alone", pair.alone},
                             {"near", pair.near},
                             {"closest", pair.closest},
                             {"out_of_reach", pair.out_of_reach}});
  }
  for (const int pair : search.PairsNeverNear()) json["never_near"].push_back(cell.BodyNames(pair));
  return json;
}

void AddChain(const PartRecord& record, Json& summary) {
  Json& chain = summary["closed_chain"] = nlohmann::json(*record.chain);
  chain["branches"] = SamplesByBranch(*record.chain, record.search.get());
  for (Json& sampler : summary["samplers"]) {
    if (sampler["nominal"].contains("miss_probability_upper"))
      sampler["distribution"] = "uniform within the limits, then moved onto the closed chain";
  }
}

}  // namespace

void AddSearchSummary(const PartRecord& record, Json& summary) {
  if (record.chain) AddChain(record, summary);
  for (std::size_t i = 0; i < record.findings.size(); ++i) {
    if (const auto& study = record.findings[i].study)
      AddStudy(record.cell, *study, summary["findings"][i]);
  }
  if (!record.search) return;
  const SearchRecord& search = *record.search;
  for (std::size_t i = 0; i < search.samplers.size(); ++i) {
    AddEffort(record.cell, search.samplers[i], summary["samplers"][i]);
    if (record.chain) summary["samplers"][i]["unclosed"] = search.samplers[i].unclosed;
  }
  for (const Envelope envelope : kEnvelopes) {
    if (const auto& alarm = search.widest_false_alarms[envelope]) {
      summary[NameOf(envelope)]["widest_false_alarm"] = {
          {"bodies", record.cell.BodyNames(alarm->pair)}, {"gap", alarm->gap}, {"q", alarm->q}};
    }
  }
  summary["coverage"] = CoverageJson(record.cell, search);
}

}  // namespace nearmiss
