#include "harness/judge/witnesses.h"

#include "base/parallel.h"
#include "base/supervision.h"
#include "harness/judge/display.h"
#include "oracles/exact/auditor.h"
#include "oracles/exact/kinematics.h"
#include "oracles/external/isolated_checker.h"

namespace nearmiss {

void MeasureWitnesses(const PreparedCell& prepared, const std::vector<Finding*>& findings) {
  const Cell& cell = prepared.campaign.cell;
  exact::Oracle oracle(prepared.truth, 0);
  std::vector<Eigen::Isometry3d> X_WL;
  for (Finding* finding : findings) {
    if (!finding->poses.empty()) continue;
    exact::PlaceLinks(cell, finding->q, X_WL);
    for (const Body& body : cell.bodies) {
      if (RigidRoot(cell, body.link) != 0) finding->poses.push_back(ToPoseRecord(X_WL[body.link]));
    }
    if (finding->pair == kNone) continue;
    oracle.Forget();  // So that it does not matter which others this process has measured.
    const PairTruth truth = oracle.Measure(finding->q, finding->pair);
    finding->true_distance = truth.distance;
    finding->deflection = truth.deflection;
    finding->points = {{{truth.p_WA.x(), truth.p_WA.y(), truth.p_WA.z()},
                        {truth.p_WB.x(), truth.p_WB.y(), truth.p_WB.z()}}};
  }
}

void KeepFailure(const PreparedCell& prepared, int part, RunTally& run_tally) {
  std::optional<external::CheckerFailure> failure = external::TakeFailure(*prepared.checker);
  if (!failure) return;
  run_tally.AddUnsampledFailure(part, std::move(failure->q), std::move(failure->how));
  MeasureWitnesses(prepared, run_tally.Findings(part));
}

void AuditWitnesses(const PreparedCell& prepared, const std::vector<Finding>& findings) {
  BeginStep("Auditing the witnesses");
  ParallelForEach(findings, [&](const Finding& finding) {
    if (finding.pair == kNone) return;
    const double clearance = prepared.campaign.cell.pairs[finding.pair].clearance;
    PairTruth claim{
        finding.true_distance, finding.deflection, {finding.true_distance <= clearance, true}};
    if (finding.envelope == kNominal) claim.hazard[kNominal] = true;  // As the run said it was.
    exact::AuditPair(*prepared.truth, finding.q, finding.pair, claim);
  });
}

}  // namespace nearmiss
