#include "tests/search/cells.h"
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

TEST(PlantedFaults, TheSoundModelYieldsNoFinding) {
  EXPECT_EQ(QueriesOfTheMix(Plant({}, SoundCampaign(1))), std::nullopt);
}

}  // namespace
}  // namespace nearmiss::test
