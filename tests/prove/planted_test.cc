#include <gtest/gtest.h>

#include <algorithm>

#include "harness/prove/prove.h"
#include "reports/record/proof_record.h"
#include "tests/search/planted_faults/faults.h"

namespace nearmiss::test {
namespace {

ProofStatus StatusOfProof(std::shared_ptr<const ProofRecord> proof) {
  PartRecord part;
  part.proof = std::move(proof);
  return StatusOf(part);
}

TEST(ProvePlanted, ProvesTheSoundModel) {
  EXPECT_EQ(StatusOfProof(Prove(Plant({}, SoundCampaign(1)))), ProofStatus::kProven);
}

TEST(ProvePlanted, RefutesEachFaultOfGeometryOrExclusionWithARealMiss) {
  const Campaign sound = SoundCampaign(1);
  int declared = 0;
  for (const Fault& fault : PlantedFaults()) {
    if (!fault.declare) continue;
    ++declared;
    const PreparedCell prepared = Plant(fault, sound);
    const std::shared_ptr<const ProofRecord> proof = Prove(prepared);
    EXPECT_EQ(StatusOfProof(proof), ProofStatus::kRefuted) << fault.name;
    exact::Oracle oracle(prepared.truth, 0);
    const std::unique_ptr<Checker> checker = prepared.checker->Clone();
    CheckerAnswers answers;
    for (int pair = 0; pair < std::ssize(proof->pairs); ++pair) {
      for (const Envelope envelope : kEnvelopes) {
        const Claim& claim = proof->pairs[pair][envelope];
        if (claim.status != ProofStatus::kRefuted) continue;
        checker->Check({claim.q, claim.q.size()}, 0, answers);
        EXPECT_FALSE(answers.IsFlagged(0, envelope, pair)) << fault.name;
        EXPECT_TRUE(std::ranges::any_of(oracle.Judge(claim.q).hazards, [&](const Hazard& hazard) {
          return hazard.pair == pair && hazard.In(envelope);
        })) << fault.name;
      }
    }
  }
  EXPECT_GE(declared, 12);
}

}  // namespace
}  // namespace nearmiss::test
