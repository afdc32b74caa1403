#include "reports/summary/summary_json.h"
#include "reports/summary/topics.h"
#include "reports/verdict/assessment.h"

namespace nearmiss {

namespace {

Json ClaimJson(const Claim& claim) {
  Json json = {{"status", NameOf(claim.status)}, {"least_margin", claim.least_margin}};
  if (claim.status == ProofStatus::kProven) {
    json["method"] = claim.clearance ? "separation" : "enclosure";
  }
  if (claim.clearance) json["clearance"] = *claim.clearance;
  if (claim.least_seen) json["least_seen"] = *claim.least_seen;
  if (claim.share_left) json["share_left"] = *claim.share_left;
  if (claim.status == ProofStatus::kRefuted) {
    json["masked"] = claim.masked;
    json["true_distance"] = claim.true_distance;
    json["deflection"] = claim.deflection;
  }
  json["q"] = claim.q;
  return json;
}

}  // namespace

Json WholeProof(const PartRecord& record) {
  const ProofRecord& proof = *record.proof;
  Json json = {{"proven", StatusOf(record) == ProofStatus::kProven},
               {"status", NameOf(StatusOf(record))},
               {"worst_case_assessed", record.worst_case_assessed},
               {"timed_out", proof.timed_out},
               {"least_margin", LeastMargin(proof, record.cell, kWorstCase)}};
  for (const Envelope envelope : kEnvelopes) {
    Json& counts = json[NameOf(envelope)];
    for (const auto status :
         {ProofStatus::kProven, ProofStatus::kRefuted, ProofStatus::kUndecided}) {
      counts[NameOf(status)] = CountPairs(proof, envelope, status);
    }
    counts["least_margin"] = LeastMargin(proof, record.cell, envelope);
  }
  json["name"] = record.name;
  json["subject"] = record.subject;
  if (const std::string part = record.PartName(); !part.empty()) json["part"] = part;
  json["checker_rounding"] = proof.checker_rounding;
  json["warnings"] = record.warnings;
  json["assumptions"] = AssumptionsJson(record.assumptions);
  json["reasons"] = ReasonsJson(ProofReasons(proof, record.cell, record.assumptions));
  for (const char* list : {"bodies", "pairs", "joints", "inputs"}) json[list] = Json::array();
  for (std::size_t i = 0; i < proof.bodies.size(); ++i) {
    const BodyProof& body = proof.bodies[i];
    Json entry = {{"name", record.cell.bodies[i].name}, {"protrusion", body.protrusion}};
    if (body.protrusion) entry.update({{"attained", body.attained}, {"point", body.point}});
    if (!body.note.empty()) entry["note"] = body.note;
    json["bodies"].push_back(std::move(entry));
  }
  for (int pair = 0; pair < std::ssize(proof.pairs); ++pair) {
    const PerEnvelope<Claim>& claims = proof.pairs[pair];
    const Envelope deciding = DecidingEnvelope(claims);
    Json entry = {{"bodies", record.cell.BodyNames(pair)},
                  {"excluded", record.cell.pairs[pair].excluded},
                  {"envelope", NameOf(deciding)}};
    entry.update(ClaimJson(claims[deciding]));
    entry["least_margin"] = claims[kWorstCase].least_margin;
    for (const Envelope envelope : kEnvelopes)
      entry[NameOf(envelope)] = ClaimJson(claims[envelope]);
    json["pairs"].push_back(std::move(entry));
  }
  for (const JointRecord& joint : record.cell.joints) json["joints"].push_back(joint.name);
  for (const InputRecord& input : record.provenance.inputs) {
    json["inputs"].push_back({{"path", input.path}, {"sha256", input.sha256}});
  }
  return json;
}

std::string ProofJson(const RunRecord& run) {
  Json json;
  AddProofOfAllParts(run, json);
  return Dump(json.at("proof"), 2) + "\n";
}

void AddProofOfAllParts(const RunRecord& run, Json& summary) {
  Json json;
  for (const PartRecord& part : run.parts) {
    if (part.proof) (json.is_null() ? json : json["others"].emplace_back()) = WholeProof(part);
  }
  if (json.is_null()) return;
  json["proven"] = StatusOf(run) == ProofStatus::kProven;
  json["status"] = NameOf(StatusOf(run));
  summary["proof"] = std::move(json);
}

}  // namespace nearmiss
