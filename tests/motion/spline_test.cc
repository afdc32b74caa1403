#include <gtest/gtest.h>

#include <Eigen/LU>

#include "oracles/exact/motion/continuous_oracle.h"
#include "oracles/exact/oracle.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

/// A polynomial in time, solved from its value and rates at both ends, with no Bézier form.
struct SolvedPiece {
  SolvedPiece(const Eigen::Vector3d& start, const Eigen::Vector3d& end, int rates, double seconds) {
    const int size = 2 * (rates + 1);
    Eigen::MatrixXd conditions = Eigen::MatrixXd::Zero(size, size);
    Eigen::VectorXd given(size);
    for (int row = 0; row < size; ++row) {
      const int order = row / 2;
      given[row] = (row % 2 == 0 ? start : end)[order];
      for (int power = order; power < size; ++power) {
        conditions(row, power) = std::tgamma(power + 1) / std::tgamma(power - order + 1) *
                                 std::pow(row % 2 * seconds, power - order);
      }
    }
    std::ranges::copy(Eigen::VectorXd(conditions.fullPivLu().solve(given)), coefficients.begin());
  }

  [[nodiscard]] double At(double time) const {
    double value = 0;
    for (int power = 5; power >= 0; --power) value = value * time + coefficients[power];
    return value;
  }

  std::array<double, 6> coefficients = {};
};

/// Two pieces of a second each or less, in six joints.
struct RandomSpline {
  RandomSpline(Dice& dice, int rates) : seconds(dice.Between(0.2, 1)) {
    std::vector<Eigen::Vector3d> before;
    for (int knot = 0; knot < 3; ++knot) {
      std::vector<Eigen::Vector3d> states;
      std::vector<double> q;
      std::vector<Bezier> bends;
      for (int joint = 0; joint < 6; ++joint) {
        const Eigen::Vector3d& end =
            states.emplace_back(dice.Point(1).cwiseProduct(Eigen::Vector3d(0.3, 2, 9)));
        q.push_back(end[0]);
        if (knot == 0) continue;
        const Eigen::Vector3d& start = before[joint];
        const double rise = end[0] - start[0];
        const std::array slopes = {start[1] * seconds - rise, end[1] * seconds - rise};
        bends.push_back(rates == 1 ? CubicBend(slopes)
                                   : QuinticBend(slopes, {start[2] * seconds * seconds,
                                                          end[2] * seconds * seconds}));
        pieces.emplace_back(start, end, rates, seconds);
      }
      path.Add(knot * seconds, q, bends);
      before = states;
    }
  }

  [[nodiscard]] std::vector<double> At(double time) const {
    const int piece = time < seconds ? 0 : 1;
    std::vector<double> q(6);
    for (int joint = 0; joint < 6; ++joint)
      q[joint] = pieces[6 * piece + joint].At(time - piece * seconds);
    return q;
  }

  double seconds;
  JointPath path;
  std::vector<SolvedPiece> pieces;
};

TEST(Spline, IsThePolynomialOfItsEndsHoweverItIsCutOrStraightened) {
  Dice dice(1);
  std::vector<double> q;
  std::vector<double> merged_q;
  std::vector<double> straight_q;
  for (int trial = 0; trial < 20; ++trial) {
    const RandomSpline spline(dice, 1 + trial % 2);
    JointPath other;
    for (const double time : {-1.0, 0.13, 0.31, 5.0}) other.Add(time, std::array{time});
    const JointPath merged = MergedPath(std::array{spline.path, other});
    const JointPath straight = Straightened(spline.path, 1e-4);
    for (int step = 0; step <= 200; ++step) {
      const double time = spline.seconds * step / 100;
      spline.path.At(time, q);
      merged.At(time, merged_q);
      straight.At(time, straight_q);
      for (int joint = 0; joint < 6; ++joint) {
        ASSERT_NEAR(q[joint], spline.At(time)[joint], 1e-11);
        ASSERT_NEAR(merged_q[joint], q[joint], 1e-12);
        ASSERT_NEAR(straight_q[joint], q[joint], 1e-4);
      }
    }
    merged.At(3, merged_q);
    EXPECT_EQ(merged_q[0], spline.path.Last()[0]);
  }
}

TEST(Spline, MissesNoThinObstacleThatDenseSamplesFind) {
  constexpr int kSplines = 10'000;
  constexpr int kSamples = 400;
  constexpr double kRadius = 5e-4;
  const Eigen::Vector3d p_BBall(0.5, 0, 0);
  const Eigen::Vector3d half(0.01, 0.01, 5e-5);
  Dice dice(2);
  int sampled = 0;
  int found = 0;
  for (int trial = 0; trial < kSplines; ++trial) {
    const RandomSpline spline(dice, 1 + trial % 2);
    const double step = 2 * spline.seconds / kSamples;
    // A foil lies across or just beside the way, and the samples are 500 times as dense there.
    const double near = dice.Between(step, 2 * spline.seconds - step);
    const Shape foil =
        At(Box{2 * half}, PoseOfB(spline.At(near)) * p_BBall + dice.Point(0.008), dice.Point(3));
    exact::ContinuousOracle oracle(
        exact::MakeExactCell(TwoBodies({foil}, {At(Sphere{kRadius}, p_BBall)}), 1e-5));
    const exact::MotionTruth truth = oracle.Judge(
        spline.path,
        {.envelopes = {true, false}, .distance_cap = 0.02, .tolerance = 1e-3})[kNominal];
    const Eigen::Isometry3d X_FW = foil.X_BG.inverse();
    const auto distance_at = [&](double time) {
      const Eigen::Vector3d p_F = X_FW * (PoseOfB(spline.At(time)) * p_BBall);
      return (p_F.cwiseAbs() - half).cwiseMax(0).norm() - kRadius;
    };
    bool is_hit = false;
    for (int i = 0; i <= kSamples + 1000; ++i) {
      const double time = i <= kSamples ? i * step : near + (i - kSamples - 500) * step / 500;
      const double distance = distance_at(time);
      ASSERT_GE(std::max(distance, 0.0), truth.least_bound - 1e-9) << trial;
      if (distance > -1e-9) continue;
      is_hit = true;
      ASSERT_LE(truth.contact.value_or(kInfinity), time) << trial;
    }
    if (truth.contact) {
      ASSERT_LE(distance_at(*truth.contact), 1e-9) << trial;
    }
    sampled += is_hit ? 1 : 0;
    found += truth.contact ? 1 : 0;
  }
  RecordProperty("sampled", sampled);
  RecordProperty("found", found);
  EXPECT_GT(sampled, kSplines / 4);
  EXPECT_LT(found, kSplines * 9 / 10);
}

}  // namespace
}  // namespace nearmiss::test
