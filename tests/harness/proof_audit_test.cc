#include "harness/prove/proof_audit.h"
#include <gmock/gmock.h>
#include "harness/prove/prove.h"
#include "oracles/exact/auditor.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

TEST(ProofAudit, CatchesAWrongClearanceWitnessOrProtrusion) {
  // The ball stops 0.3 short of the roof, and has a knob that stands 0.05 out of its model.
  const PreparedCell prepared(Scratch().Load(R"(
    obstacle = [{ name = "roof", box = [1, 1, 1], xyz = [0, 0, 1.4] }]
    pairs.exclude = [["*", "roof"]]
    [[robot]]
    name = "r"
    [[robot.dh]]
    type = "prismatic"
    limits = [0, 0.5]
    parts = [{ sphere = 0.1 }, { box = [0.001, 0.001, 0.1], xyz = [0, 0, -0.1] }]
    model = [{ sphere = 0.1 }])"));
  const ProofRecord sound = *Prove(prepared);
  const std::vector<std::vector<double>> nearest = {{0.5}};
  EXPECT_NO_THROW(AuditProof(prepared, sound, nearest));

  ProofRecord wrong = sound;
  wrong.pairs[0][kNominal].clearance = 0.301;
  EXPECT_THROW(AuditProof(prepared, wrong, nearest), exact::AuditFailure);
  wrong = sound;
  wrong.pairs[0].fill({.status = ProofStatus::kRefuted,
                       .least_margin = {},
                       .clearance = {},
                       .least_seen = {},
                       .share_left = {},
                       .q = {0.5}});
  EXPECT_THROW(AuditProof(prepared, wrong, nearest), exact::AuditFailure);
  EXPECT_NO_THROW(AuditProtrusion(prepared, 0, 0.05));
  EXPECT_THROW(AuditProtrusion(prepared, 0, 0.049), exact::AuditFailure);
}

}  // namespace

}  // namespace nearmiss::test
