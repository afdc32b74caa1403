#include "samplers/sampler.h"

#include <gmock/gmock.h>

#include <numbers>

#include "samplers/random_stream.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Pose = std::vector<double>;

constexpr double kDegree = std::numbers::pi / 180;

/// A hazard is a first joint above 0.3, or above 0.2 in the worst case.
struct Recorder : SampleSink {
  PerEnvelope<bool> Take(std::span<const double> q, SampleTag tag) override {
    (tag.at_boundary ? boundary : steps).emplace_back(q.begin(), q.end());
    return {IsHazard(q, kNominal), IsHazard(q, kWorstCase)};
  }
  bool IsHazard(std::span<const double> q, Envelope envelope) override {
    return q[0] > (envelope == kNominal ? 0.3 : 0.2);
  }

  std::vector<Pose> steps;
  std::vector<Pose> boundary;
};

Recorder Sample(const std::string& keys, const std::string& limits = "[-1, 1]",
                const std::vector<std::string>& overrides = {}) {
  Scratch scratch;
  std::string rows = "r/joint2,r/joint1\n";
  for (int row = 0; row < 1500; ++row) rows += "0.001," + std::to_string(row / 2000.0) + "\n";
  scratch.Write("rows.csv", rows);
  const Campaign campaign = scratch.Load(
      "pose = [{ name = 'home', joints = { 'r/joint2' = '2 mm' } }]\n[[robot]]\nname = "
      "'r'\ndeflection.fixed = 0.1\n"
      "dh = [{ limits = " +
          limits +
          ", parts = [{ sphere = 1 }] }, { type = 'prismatic', limits = [0.0005, 0.003] "
          "}]\n[[sampler]]\n" +
          keys,
      overrides);
  const auto sampler = MakeSampler(campaign, 0);
  Recorder forwards;
  Recorder backwards;
  for (std::int64_t unit = 0; unit < sampler->units(); ++unit) {
    sampler->Generate(unit, forwards);
    Recorder one;
    sampler->Generate(sampler->units() - 1 - unit, one);
    backwards.steps.insert(backwards.steps.begin(), one.steps.begin(), one.steps.end());
  }
  // What every sampler owes.
  EXPECT_EQ(forwards.steps, backwards.steps) << "a unit depends on the ones before it";
  EXPECT_EQ(std::ssize(forwards.steps), sampler->planned_samples());
  for (const Pose& q : forwards.steps) {
    for (std::size_t j = 0; j < q.size(); ++j)
      EXPECT_EQ(q[j],
                std::clamp(q[j], campaign.cell.joints[j].lower, campaign.cell.joints[j].upper));
  }
  return forwards;
}

Pose Column(const std::vector<Pose>& poses, std::size_t joint, std::size_t first,
            std::size_t count) {
  Pose values;
  for (std::size_t i = first; i < first + count; ++i) values.push_back(poses.at(i)[joint]);
  return values;
}

TEST(RandomStream,
     IsPhilox) {  // The known answer for a zero key and counter, from Random123's list.
  EXPECT_EQ(RandomStream(0, 0, 0).Next(),
            static_cast<double>(0x16554d9eca36314cULL >> 11U) * 0x1p-53);
}

TEST(RandomSampler, IsUniformAndFollowsTheSeed) {
  const std::vector<Pose> poses = Sample("kind = 'random'\ncount = 16000").steps;
  std::array<int, 16> cells{};
  for (const Pose& q : poses)
    ++cells.at(4 * static_cast<int>(2 * (q[0] + 1)) + static_cast<int>((q[1] - 0.0005) * 1600));
  double chi_square = 0;
  for (const int count : cells) chi_square += (count - 1000.0) * (count - 1000.0) / 1000;
  EXPECT_LT(chi_square, 37.7);  // The 99.9th percentile for 15 degrees of freedom.
  EXPECT_EQ(Sample("kind = 'random'\ncount = 1").steps[0], poses[0]);
  EXPECT_NE(Sample("kind = 'random'\ncount = 1", "[-1, 1]", {"seed=2"}).steps[0], poses[0]);
}

TEST(ListSampler, KeepsTheRowsInOrder) {
  const std::vector<Pose> poses = Sample("kind = 'list'\nfile = 'rows.csv'").steps;
  ASSERT_EQ(poses.size(), 1500);
  for (std::size_t row = 0; row < poses.size(); ++row)
    ASSERT_THAT(poses[row], ElementsAre(static_cast<double>(row) / 2000, 0.001));
}

TEST(Sweep, VisitsBothLimitsAndEveryMultipleOnce) {
  const std::vector<Pose> poses =
      Sample("kind = 'sweep'\nbases = 1", "['-1.5 deg', '3 deg']").steps;
  ASSERT_EQ(poses.size(), 10);
  EXPECT_THAT(Column(poses, 0, 0, 6),
              Pointwise(DoubleNear(1e-15),
                        Pose{-1.5 * kDegree, -kDegree, 0, kDegree, 2 * kDegree, 3 * kDegree}));
  EXPECT_THAT(Column(poses, 1, 6, 4),
              Pointwise(DoubleNear(1e-15), Pose{0.0005, 0.001, 0.002, 0.003}));
  EXPECT_EQ(Sample("kind = 'sweep'\nbases = 1", "['-85 deg', '125 deg']").steps.size(), 211 + 4);
}

TEST(Sweep, BasesAreNamedZeroLimitRandomAndNearContact) {
  const std::vector<Pose> poses =
      Sample("kind = 'sweep'\nbases = 5\nstep = 1\nlinear_step = 1").steps;
  ASSERT_EQ(poses.size(), 25);
  const auto base = [&](std::size_t i) { return Pose{poses[5 * i + 4][0], poses[5 * i][1]}; };
  EXPECT_THAT(base(0), ElementsAre(0, 0.002));
  EXPECT_THAT(base(1), ElementsAre(0, 0.0005));
  EXPECT_THAT(base(2), ElementsAre(testing::AnyOf(-1, 1), testing::AnyOf(0.0005, 0.003)));
  EXPECT_GT(std::min(std::abs(base(3)[0]), 1 - std::abs(base(3)[0])), 0);
  EXPECT_THAT(base(4)[0], testing::AllOf(testing::Le(0.3), testing::Ge(0.3 - 1e-6)));
}

TEST(Sweep, BracketsEachFlipInEachEnvelopeEvenAcrossUnits) {
  // With the second step, the nominal flip falls between the last step of one unit and the next.
  for (const char* step : {"0.017", "0.000635"}) {
    const std::vector<Pose> boundary =
        Sample(std::string("kind = 'sweep'\nbases = 1\nstep = ") + step).boundary;
    ASSERT_EQ(boundary.size(), 4) << step;
    EXPECT_THAT(Column(boundary, 0, 0, 4), Pointwise(DoubleNear(1e-6), Pose{0.2, 0.2, 0.3, 0.3}));
    EXPECT_LE(boundary[2][0], 0.3);
    EXPECT_GT(boundary[3][0], 0.3);
  }
}

}  // namespace
}  // namespace nearmiss::test
