#include "tests/search/cells.h"
#include "tests/search/planted_faults/expected_fixes.h"
#include "tests/search/planted_faults/trials.h"

namespace nearmiss::test {
namespace {

TEST(PlantedFaults, TheDefaultMixCatchesEach) {
  const Campaign sound = SoundCampaign(1);
  const std::vector<Fault> faults = PlantedFaults();
  EXPECT_GE(faults.size(), 20);
  for (const Fault& fault : faults) {
    EXPECT_LE(QueriesOfTheMix(Plant(fault, sound)).value_or(200'001), 200'000) << fault.name;
  }
}

TEST(PlantedFaults, HuntFindsThePinWithOrWithoutTheShapes) {
  const std::vector<Fault> faults = PlantedFaults();
  const auto pin = std::ranges::find_if(
      faults, [](const Fault& fault) { return fault.name.starts_with("A 10 mm pin"); });
  ASSERT_NE(pin, faults.end());
  PreparedCell prepared = Plant(*pin, SoundCampaign(1));
  for (const bool is_terse : {false, true}) {
    if (is_terse) prepared.checker = YesOrNo(prepared.checker->Clone());
    Trial hunt(prepared, "hunt");
    EXPECT_TRUE(hunt.Catches()) << is_terse;
    EXPECT_LE(hunt.queries(), 100'000);
  }
}

TEST(PlantedFaults, TheFirstFixSaysWhatTheMissesShare) {
  const Campaign sound = SoundCampaign(1);
  const std::vector<Fault> faults = PlantedFaults();
  for (const auto& [name, shared] :
       std::vector<std::pair<std::string, std::string>>{{"A wrist joint's sign", "offset"},
                                                        {"A bead wholly", "containment"},
                                                        {"Boxes with faces", "parallel"},
                                                        {"No answer within 1 µrad", "joint"}}) {
    const auto fault = std::ranges::find_if(
        faults, [&start = name](const Fault& one) { return one.name.starts_with(start); });
    ASSERT_NE(fault, faults.end());
    const std::vector<Fix> fixes = FixesOfTheMix(Plant(*fault, sound), 0.2);
    ASSERT_EQ(fixes.size(), 1) << name;
    EXPECT_TRUE(ExpectedFixOf(*fault).IsMetBy(fixes[0], sound.cell)) << fixes[0].title;
    EXPECT_EQ(std::ranges::count(fixes[0].shared, shared), 1) << name << ": " << fixes[0].detail;
  }
}

TEST(PlantedFaults, TheSoundModelYieldsNoFinding) {
  EXPECT_EQ(QueriesOfTheMix(Plant({}, SoundCampaign(1))), std::nullopt);
}

}  // namespace
}  // namespace nearmiss::test
