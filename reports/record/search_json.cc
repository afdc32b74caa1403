#include "reports/record/json_types.h"
#include "reports/record/search_record.h"

namespace nearmiss {

/// There are thousands of these, so they are stored as lists.
void to_json(nlohmann::json& json, const PairCoverage& pair) {
  json = {pair.contact, pair.alone, pair.near, pair.closest, pair.out_of_reach, pair.exempt};
}
void from_json(const nlohmann::json& json, PairCoverage& pair) {
  pair = {json.at(0), json.at(1), json.at(2), std::nullopt, json.at(4), json.at(5)};
  json.at(3).get_to(pair.closest);
}

NEARMISS_JSON(JointSpan, lower, upper, matters)
NEARMISS_JSON(DeflectionValue, of, term, unit, value)
NEARMISS_JSON(ActualDeflection, makes_contact, q, distance, bound, deflected_distance, share, parts)
NEARMISS_JSON(MissInStudy, finding, shortfall, q)
NEARMISS_JSON(WitnessStudy, q, spans, deflection, bound_only, misses)
NEARMISS_JSON(JointBins, width, first, counts)
NEARMISS_JSON(JointGrid, joints, columns, rows)
NEARMISS_JSON(RareEstimate, envelope, pair, replicates, replicates_with_misses, probability,
              standard_error)
NEARMISS_JSON(SamplerEffort, queries, worst_condition, estimate, unclosed)
NEARMISS_JSON(WidestFalseAlarm, pair, gap, q)
NEARMISS_JSON(SearchRecord, near, joints, joint_pairs, pairs, samplers, widest_false_alarms,
              min_joint_bins, min_joint_pair_bins, min_pairs_near, samples_per_pair, branch_samples)

}  // namespace nearmiss
