#include "reports/record/proof_record.h"

#include <algorithm>

#include "reports/record/json_types.h"

namespace nearmiss {

NEARMISS_JSON_ENUM(ProofStatus, ProofStatus::kRefuted)
NEARMISS_JSON(ProofDoubt, problem, remedy)
NEARMISS_JSON(BodyProof, protrusion, attained, point, note)
NEARMISS_JSON(Claim, status, least_margin, clearance, least_seen, share_left, q, masked,
              true_distance, deflection)
NEARMISS_JSON(ProofRecord, timed_out, checker_rounding, bodies, pairs, doubts)

const char* NameOf(ProofStatus status) {
  constexpr std::array kNames = {"proven", "undecided", "refuted"};
  return kNames.at(static_cast<std::size_t>(status));
}

Envelope DecidingEnvelope(const PerEnvelope<Claim>& pair) {
  return pair[kWorstCase].status > pair[kNominal].status ? kWorstCase : kNominal;
}

const Claim& DecidingClaim(const PerEnvelope<Claim>& pair) { return pair[DecidingEnvelope(pair)]; }

ProofStatus StatusOf(const PartRecord& part) {
  if (!part.proof) return ProofStatus::kUndecided;
  const bool is_sure =
      part.proof->doubts.empty() && Blocking(part.assumptions, Stake::kProof).empty();
  ProofStatus status = is_sure ? ProofStatus::kProven : ProofStatus::kUndecided;
  for (const PerEnvelope<Claim>& pair : part.proof->pairs) {
    status = std::max(status, DecidingClaim(pair).status);
  }
  return status;
}

ProofStatus StatusOf(const RunRecord& run) {
  ProofStatus status = ProofStatus::kProven;
  for (const PartRecord& part : run.parts) status = std::max(status, StatusOf(part));
  return status;
}

std::int64_t CountPairs(const ProofRecord& proof, Envelope envelope, ProofStatus status) {
  return std::ranges::count(proof.pairs, status,
                            [&](const PerEnvelope<Claim>& pair) { return pair[envelope].status; });
}

std::optional<double> LeastMargin(const ProofRecord& proof, const CellRecord& cell,
                                  Envelope envelope) {
  double margin = 0;
  for (std::size_t pair = 0; pair < cell.pairs.size(); ++pair) {
    const Claim& claim = proof.pairs[pair][envelope];
    if (cell.pairs[pair].excluded || claim.clearance) continue;
    if (!claim.least_margin) return std::nullopt;
    margin = std::max(margin, *claim.least_margin);
  }
  return margin;
}

}  // namespace nearmiss
