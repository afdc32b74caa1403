// SPDX-License-Identifier: MIT
#include <gtest/gtest.h>

#include <algorithm>
#include <complex>

#include "harness/api/run.h"

namespace {

/// The checker under test: the arm's least distance from the post. Points are complex numbers.
double DistanceToPost(std::span<const double> q, double link_radius) {
  const std::complex<double> post = 0.55;
  const double post_radius = 0.1;
  std::complex<double> start = 0;
  double angle = 0;
  double least = nearmiss::kInfinity;
  for (const auto& [joint, length] : {std::pair(q[0], 0.5), std::pair(q[1], 0.4)}) {
    angle += joint;
    const std::complex<double> along = std::polar(1.0, angle);
    const double reach = std::clamp(((post - start) / along).real(), 0.0, length);
    least = std::min(least, std::abs(post - start - along * reach) - link_radius - post_radius);
    start += along * length;
  }
  return least;
}

nearmiss::harness::RunResult RunWith(double link_radius) {
  const nearmiss::CallableChecker checker{
      .name = "DistanceToPost 1.0",
      .check = [=](std::span<const double> q) { return DistanceToPost(q, link_radius); }};
  return nearmiss::harness::Run({.file = CAMPAIGN, .checker = checker});
}

TEST(Checker, HasNoMiss) {
  const nearmiss::harness::RunResult result = RunWith(0.04);
  EXPECT_TRUE(result.accepted()) << result.text;
}

// The test above can fail: links that are 5 mm too thin need 4 mm more than the margin of 1 mm.
TEST(Checker, WouldBeRejectedWithThinnerLinks) {
  const nearmiss::harness::RunResult result = RunWith(0.035);
  ASSERT_EQ(result.verdict, nearmiss::harness::Verdict::kRejected) << result.text;
  EXPECT_NEAR(result.parts.front().findings.at(0).shortfall.value_or(0), 0.004, 1e-4);
}

}  // namespace
