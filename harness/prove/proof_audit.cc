#include "harness/prove/proof_audit.h"

#include <fmt/format.h>
#include "base/figures.h"
#include "base/named.h"
#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/exact/auditor.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/fit/point_query.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

constexpr int kAuditedPoses = 2;
constexpr std::size_t kAuditedVertices = 200;
constexpr double kOracleAccuracy = 1e-9;

void AuditClaims(const PreparedCell& prepared, int pair, const PerEnvelope<Claim>& claims,
                 const std::vector<double>& nearest) {
  const Cell& cell = prepared.campaign.cell;
  exact::Oracle oracle(prepared.truth, 0);
  const auto audit = [&](const std::vector<double>& q) {
    ThrowIfCancelled();
    const PairTruth truth = oracle.Measure(q, pair);
    exact::AuditPair(*prepared.truth, q, pair, truth);
    for (const Envelope envelope : kEnvelopes) {
      const Claim& claim = claims[envelope];
      const bool is_wrong =
          claim.clearance
              ? truth.hazard[envelope] || truth.distance < *claim.clearance - kOracleAccuracy
              : claim.q == q && !truth.hazard[envelope];
      if (!is_wrong) continue;
      throw exact::AuditFailure(
          fmt::format("the proof is wrong about {}, which are {} m apart at q = {}",
                      PairLabel(cell, pair), truth.distance, JoinNumbers(q, ", ")));
    }
  };
  const Claim& deciding = DecidingClaim(claims);
  if (!deciding.q.empty()) audit(deciding.q);
  if (!claims[kNominal].clearance) return;
  if (!nearest.empty()) audit(nearest);
  RandomStream random(prepared.campaign.seed, 0, pair);
  std::vector<double> q(cell.joints.size());
  for (int pose = 0; pose < kAuditedPoses; ++pose) {
    random.Draw(cell.joints, q);
    audit(q);
  }
}

}  // namespace

void AuditProtrusion(const PreparedCell& prepared, std::size_t body, double bound) {
  const Body& described = prepared.checked_cell().bodies[body];
  const std::vector<Body>& originals = prepared.campaign.cell.bodies;
  const std::size_t original = body < originals.size() ? body : IndexOf(originals, described.name);
  const std::shared_ptr<const exact::Solid>& model = prepared.model->solids[body];
  const std::vector<exact::Element>& elements = prepared.truth->solids[original]->tree.elements;
  const double most = std::max(bound, 0.0) + prepared.truth->cylinder_tolerance + kOracleAccuracy;
  for (std::size_t i = 0; model && i < elements.size();
       i += 1 + elements.size() / kAuditedVertices) {
    const double distance = fit::DistanceFrom(*model, elements[i].core[0]);
    if (distance <= most) continue;
    throw exact::AuditFailure(fmt::format(
        "the proof is wrong about {}, which stands {} m out of its model, not at most {} m",
        described.name, distance, bound));
  }
}

void AuditProof(const PreparedCell& prepared, const ProofRecord& proof,
                const std::vector<std::vector<double>>& nearest) {
  BeginStep("Auditing the proof");
  ParallelFor(proof.pairs.size(),
              [&](int pair) { AuditClaims(prepared, pair, proof.pairs[pair], nearest[pair]); });
}

}  // namespace nearmiss
