#include "reports/record/record_json.h"

#include <stdexcept>

#include "model/settings/document_settings.h"
#include "reports/record/chain_record.h"
#include "reports/record/diagnosis.h"
#include "reports/record/motion_record.h"
#include "reports/record/proof_record.h"
#include "reports/record/search_record.h"
#include "reports/record/stored_types.h"

// Members' names are the keys of a stored format: rename none. A member that is added later must
// be read with a default, so that older logs still open.

namespace nearmiss {
NEARMISS_JSON_ENUM(Envelope, kWorstCase)
NEARMISS_JSON_ENUM(Cause, Cause::kUnknown)
NEARMISS_JSON_ENUM(Verdict, Verdict::kRejected)
NEARMISS_JSON_ENUM(AssumptionStatus, AssumptionStatus::kOpen)
NEARMISS_JSON_ENUM(Stake, Stake::kProof)
NEARMISS_JSON_ENUM(Result, Result::kNotAssessed)
NEARMISS_JSON_ENUM(WaiverStatus, WaiverStatus::kUnused)

/// There are thousands of these, so they are stored as lists.
void to_json(nlohmann::json& json, const Counts& c) {
  json = {c.true_negatives, c.true_positives, c.false_positives, c.false_negatives,
          c.masked_misses};
  if (c.failures != 0) json.push_back(c.failures);
}
void from_json(const nlohmann::json& json, Counts& counts) {
  counts = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)};
  if (json.size() > 5) counts.failures = json[5];
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JointRecord, name, slides, lower, upper)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DisplayShape, kind, size, mesh, pose)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenMesh, source, open_components, components)
NEARMISS_JSON(BodyRecord, name, kind, moves, fitted, hollow, triangles, open_meshes, pose, truth,
              model, least_protrusion, most_protrusion, p_BFarthest, nearest_shape, parent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairRecord, bodies, pair_class, excluded, reason, margin,
                                   clearance, deflection)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AllowedRecord, bodies, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeflectionTerm, name, value)
NEARMISS_JSON(SamplerRecord, kind, planned, boundary_samples, counts, units, units_done)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PairStatistics, counts, least_deflection, mean_deflection,
                                   most_deflection)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DominantPair, pair, envelope, hazard_share, alarm_share)
NEARMISS_JSON(SweepStrip, joint, bins)
NEARMISS_JSON(MarginCurve, margins, misses, false_alarms, least_safe_margin, masked_misses,
              counted_to)
NEARMISS_JSON(DistanceGrid, true_range, checker_range, columns)
NEARMISS_JSON(Latency, calls, mean, p999, worst, histogram)
NEARMISS_JSON(Statistics, counts, random_counts, alarms_inside_margin, overstatement, samplers,
              classes, pairs, dominant_pairs, random_counts_without_dominant, sweeps, margin_curves,
              distances, latency, stray_alarms)
NEARMISS_JSON(Finding, id, envelope, pair, cause, count, masked, count_by_sampler, shortfall,
              waived, q, sample, witness_masked, true_distance, deflection, checker_distance,
              points, poses, study, origin, distance_unknown, failure, depth, former_id,
              renamed_shortfall, kept_shortfall)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Criterion, id, requirement, method, limit, measured, result,
                                   limit_value, measured_value, is_minimum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WaiverRecord, finding, max_shortfall, reason, expires, status)
NEARMISS_JSON(Reason, problem, remedy, campaign_lines, more_remedies)
NEARMISS_JSON(Assumption, kind, status, about, text, remedy, campaign_lines, stake, q)
NEARMISS_JSON(Waiver, finding, max_shortfall, reason, expires)

/// Each limit stands under its key, beside the waivers.
void to_json(nlohmann::json& json, const AcceptanceSettings& acceptance) {
  json = acceptance.limits;
  json["waivers"] = acceptance.waivers;
}

void from_json(const nlohmann::json& json, AcceptanceSettings& acceptance) {
  ReadMember(json, "waivers", acceptance.waivers);
  for (const auto& [key, value] : json.items()) {
    if (value.is_number()) acceptance.limits[key] = value;
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assessment, verdict, reasons, criteria, waivers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputRecord, path, sha256)
NEARMISS_JSON(Provenance, version, seed, campaign_file, campaign_text, inputs, checker_build,
              started, machine, threads, seconds, audited_samples, audited_witnesses,
              oracle_seconds, checker_seconds, audit_seconds, other_seconds, processes,
              last_started, arguments, is_checker_built_in)
NEARMISS_JSON(MeasuredClearance, place, pair, measured, uncertainty, distance, deflection)
NEARMISS_JSON(Shard, index, count)
NEARMISS_JSON(CellRecord, joints, bodies, pairs, allowed, deflection_terms, digests)
NEARMISS_JSON_FLATTENED(PartRecord, cell, name, subject, complete, stop_reason, worst_case_assessed,
                        distance_cap, cylinder_tolerance, provenance, warnings, statistics,
                        findings, assessment, search, proof, motion, counts_masked, keeps_all,
                        rows_per_group, time_limited, shard, measurements, phase, checker,
                        assumptions, acceptance, waivable, document, diagnosis, chain)

std::string Pack(const nlohmann::json& json) {
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  return bytes;
}

nlohmann::json Unpack(std::string_view bytes) { return nlohmann::json::from_cbor(bytes); }

std::string RecordToJson(const PartRecord& record, Verdict stated) {
  nlohmann::json json = record;
  json["own_verdict"] = record.assessment.verdict;
  json["assessment"]["verdict"] = stated;
  return Dump(json);
}

Verdict StatedVerdict(std::string_view text) {
  return nlohmann::json::parse(text).at("assessment").at("verdict");
}

PartRecord RecordFromJson(std::string_view text) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    PartRecord record = json;
    record.assessment = json.at("assessment");
    ReadMember(json, "own_verdict", record.assessment.verdict);
    Validate(record);
    return record;
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(error.what());
  }
}

}  // namespace nearmiss
