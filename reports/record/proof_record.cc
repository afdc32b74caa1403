#include "reports/record/proof_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.h"
#include "reports/record/json_types.h"
#include "reports/verdict/words.h"

namespace nearmiss {

NEARMISS_JSON_ENUM(ProofStatus, ProofStatus::kRefuted)
NEARMISS_JSON(ProofDoubt, problem, remedy)
NEARMISS_JSON(BodyProof, protrusion, attained, point, note)
NEARMISS_JSON(Claim, status, least_margin, clearance, least_seen, share_left, q, masked,
              true_distance, deflection)
NEARMISS_JSON(ProofRecord, timed_out, checker_rounding, bodies, pairs, doubts)

namespace {

using OrderedJson = nlohmann::ordered_json;

/// The pairs whose deciding claim has this status, among the excluded or the checked.
std::vector<int> PairsWith(const RunRecord& record, ProofStatus status, bool excluded) {
  std::vector<int> pairs;
  for (int pair = 0; pair < std::ssize(record.cell.pairs); ++pair) {
    const PerEnvelope<Claim>& claims = record.proof->pairs[pair];
    if (claims[DecidingEnvelope(claims)].status == status &&
        record.cell.pairs[pair].excluded == excluded) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

std::string FirstOf(const RunRecord& record, const std::vector<int>& pairs) {
  return (pairs.size() > 1 ? "the first is " : "") + PairLabel(record.cell, pairs.front());
}

/// What would prove the checked pairs.
Reason ModelRemedy(const RunRecord& record, std::string problem) {
  const std::optional<double> margin = LeastMargin(record, kWorstCase);
  if (!margin) {
    return {std::move(problem),
            "Give every body a model of solid shapes; `nearmiss fit` writes one that is proven."};
  }
  const double margin_mm = std::ceil(*margin * 1e5) / 100;
  return {std::move(problem),
          fmt::format("Mend the model with `nearmiss fit --repair`, or give every pair a margin of "
                      "{:.2f} mm.",
                      margin_mm),
          fmt::format("[checker]\nmargin = \"{:.2f} mm\"", margin_mm)};
}

OrderedJson ClaimJson(const Claim& claim) {
  OrderedJson json = {{"status", NameOf(claim.status)}, {"least_margin", claim.least_margin}};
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

OrderedJson Overview(const RunRecord& record) {
  const ProofRecord& proof = *record.proof;
  OrderedJson json = {{"proven", StatusOf(proof) == ProofStatus::kProven},
                      {"status", NameOf(StatusOf(proof))},
                      {"worst_case_assessed", record.worst_case_assessed},
                      {"timed_out", proof.timed_out},
                      {"least_margin", LeastMargin(record, kWorstCase)}};
  for (const Envelope envelope : kEnvelopes) {
    OrderedJson& counts = json[NameOf(envelope)];
    for (const auto status :
         {ProofStatus::kProven, ProofStatus::kRefuted, ProofStatus::kUndecided}) {
      counts[NameOf(status)] = CountPairs(proof, envelope, status);
    }
    counts["least_margin"] = LeastMargin(record, envelope);
  }
  return json;
}

OrderedJson WholeProof(const RunRecord& record) {
  const ProofRecord& proof = *record.proof;
  OrderedJson json = Overview(record);
  json["name"] = record.name;
  json["subject"] = record.subject;
  if (const std::string part = record.PartName(); !part.empty()) json["part"] = part;
  json["checker_rounding"] = proof.checker_rounding;
  json["warnings"] = record.warnings;
  for (const char* list : {"reasons", "bodies", "pairs", "joints", "inputs"}) {
    json[list] = OrderedJson::array();
  }
  for (const Reason& reason : ProofReasons(record)) {
    json["reasons"].push_back({{"problem", reason.problem}, {"remedy", reason.remedy}});
  }
  for (std::size_t i = 0; i < proof.bodies.size(); ++i) {
    const BodyProof& body = proof.bodies[i];
    OrderedJson entry = {{"name", record.cell.bodies[i].name}, {"protrusion", body.protrusion}};
    if (body.protrusion) entry.update({{"attained", body.attained}, {"point", body.point}});
    if (!body.note.empty()) entry["note"] = body.note;
    json["bodies"].push_back(std::move(entry));
  }
  for (int pair = 0; pair < std::ssize(proof.pairs); ++pair) {
    const PerEnvelope<Claim>& claims = proof.pairs[pair];
    const Envelope deciding = DecidingEnvelope(claims);
    OrderedJson entry = {{"bodies", record.cell.BodyNames(pair)},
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

}  // namespace

const char* NameOf(ProofStatus status) {
  constexpr std::array kNames = {"proven", "undecided", "refuted"};
  return kNames.at(static_cast<std::size_t>(status));
}

Envelope DecidingEnvelope(const PerEnvelope<Claim>& pair) {
  return pair[kWorstCase].status > pair[kNominal].status ? kWorstCase : kNominal;
}

ProofStatus StatusOf(const ProofRecord& proof) {
  ProofStatus status = proof.doubts.empty() ? ProofStatus::kProven : ProofStatus::kUndecided;
  for (const PerEnvelope<Claim>& pair : proof.pairs) {
    status = std::max(status, pair[DecidingEnvelope(pair)].status);
  }
  return status;
}

ProofStatus StatusOfAllParts(const RunRecord& record) {
  ProofStatus status = ProofStatus::kProven;
  for (const RunRecord* part : record.Parts()) {
    status = std::max(status, part->proof ? StatusOf(*part->proof) : ProofStatus::kUndecided);
  }
  return status;
}

std::int64_t CountPairs(const ProofRecord& proof, Envelope envelope, ProofStatus status) {
  return std::ranges::count(proof.pairs, status,
                            [&](const PerEnvelope<Claim>& pair) { return pair[envelope].status; });
}

std::optional<double> LeastMargin(const RunRecord& record, Envelope envelope) {
  double margin = 0;
  for (std::size_t pair = 0; pair < record.cell.pairs.size(); ++pair) {
    const Claim& claim = record.proof->pairs[pair][envelope];
    if (record.cell.pairs[pair].excluded || claim.clearance) continue;
    if (!claim.least_margin) return std::nullopt;
    margin = std::max(margin, *claim.least_margin);
  }
  return margin;
}

std::vector<Reason> ProofReasons(const RunRecord& record) {
  std::vector<Reason> reasons;
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kRefuted, false);
      !pairs.empty()) {
    reasons.push_back(ModelRemedy(
        record, fmt::format("{} can be missed: {}.", CountOf(std::ssize(pairs), "checked pair"),
                            FirstOf(record, pairs))));
  }
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kRefuted, true);
      !pairs.empty()) {
    reasons.push_back(
        {fmt::format("{} can be a hazard: {}.", CountOf(std::ssize(pairs), "excluded pair"),
                     FirstOf(record, pairs)),
         "Check such pairs, or use the SRDF that `nearmiss fit` writes."});
  }
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kUndecided, false);
      !pairs.empty()) {
    std::string problem =
        fmt::format("For {}, no miss was found, but none is ruled out: {}.",
                    CountOf(std::ssize(pairs), "checked pair"), FirstOf(record, pairs));
    const bool is_told = !PairsWith(record, ProofStatus::kRefuted, false).empty();
    reasons.push_back(is_told ? Reason{std::move(problem), "The remedy for misses settles these."}
                              : ModelRemedy(record, std::move(problem)));
  }
  if (const std::vector<int> pairs = PairsWith(record, ProofStatus::kUndecided, true);
      !pairs.empty()) {
    reasons.push_back({fmt::format("{} could not be decided: {}.",
                                   CountOf(std::ssize(pairs), "exclusion"), FirstOf(record, pairs)),
                       fmt::format("Check such pairs, or raise `proof.{}`.",
                                   record.proof->timed_out ? "time_limit" : "boxes")});
  }
  for (const auto& [problem, remedy] : record.proof->doubts) reasons.push_back({problem, remedy});
  return reasons;
}

std::vector<JudgedCriterion> ProofCriteria(const RunRecord& record) {
  if (!record.proof) return {};
  const ProofStatus status = StatusOf(*record.proof);
  const auto proven = std::ranges::count_if(record.proof->pairs, [](const PerEnvelope<Claim>& p) {
    return p[DecidingEnvelope(p)].status == ProofStatus::kProven;
  });
  constexpr std::array kResults = {Result::kPassed, Result::kInconclusive, Result::kFailed};
  JudgedCriterion row{
      {"PROOF", "Pairs proven never to be missed",
       "Protrusion bounds, and branch and bound over the joints",
       "all " + FormatCount(std::ssize(record.cell.pairs)), FormatCount(proven),
       kResults.at(static_cast<std::size_t>(status)), static_cast<double>(record.cell.pairs.size()),
       static_cast<double>(proven), true},
      {}};
  if (status != ProofStatus::kProven) {
    row.reason = ProofReasons(record).front();
    row.reason.problem = "The required proof fails. " + row.reason.problem;
  }
  return {row};
}

std::string ProofJson(const RunRecord& record) {
  OrderedJson json;
  AddProofOfAllParts(record, json);
  return Dump(json.at("proof"), 2) + "\n";
}

void AddProofOfAllParts(const RunRecord& record, nlohmann::ordered_json& summary) {
  if (!record.proof) return;
  OrderedJson& json = summary["proof"] = WholeProof(record);
  json["proven"] = StatusOfAllParts(record) == ProofStatus::kProven;
  json["status"] = NameOf(StatusOfAllParts(record));
  for (const RunRecord& other : record.others) {
    if (other.proof) json["others"].push_back(WholeProof(other));
  }
}

void AddProofSummary(const RunRecord& record, nlohmann::ordered_json& summary) {
  if (record.proof) summary["proof"] = WholeProof(record);
}

void ValidateProof(const RunRecord& record) {
  if (!record.proof) return;
  const auto has_whole_witnesses = [&](const PerEnvelope<Claim>& pair) {
    return std::ranges::all_of(pair, [&](const Claim& claim) {
      return claim.q.size() ==
             (claim.status == ProofStatus::kRefuted ? record.cell.joints.size() : 0);
    });
  };
  if (record.proof->bodies.size() != record.cell.bodies.size() ||
      record.proof->pairs.size() != record.cell.pairs.size() ||
      !std::ranges::all_of(record.proof->pairs, has_whole_witnesses)) {
    throw std::runtime_error("the proof does not fit the record's bodies, pairs and joints");
  }
}

}  // namespace nearmiss
