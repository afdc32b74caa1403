#include <gtest/gtest.h>

#include "base/named.h"
#include "harness/judge/prepared_cell.h"
#include "harness/load/campaign_file.h"
#include "harness/scenario/scenario_cell.h"
#include "model/io/robot/robot_description.h"
#include "oracles/exact/kinematics.h"
#include "oracles/runtime/monitor/monitor.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

using runtime::Monitor;

Campaign StationInMotion() {
  return ReadCampaign(NEARMISS_SOURCE_DIR "/configs/station-motion.toml",
                      {.overrides = {"oracle.cylinder_tolerance=1mm", "monitor.drive.noise=0"}})
      .front();
}

const runtime::Response& Show(Monitor& monitor, runtime::Snapshot& snapshot) {
  snapshot.time = 0;
  monitor.Publish(snapshot);
  return monitor.Cycle(0);
}

/// Strews small boxes through the arms' reach, so that the hash has work to do.
void AddClutter(Cell& cell, Dice& dice) {
  const int bodies = static_cast<int>(cell.bodies.size());
  for (int i = 0; i < 300; ++i) {
    const std::vector<Shape> box = {At(Box{{0.1, 0.2, 0.3}}, dice.Point(16), dice.Point(3))};
    for (int mover = 0; mover < bodies; ++mover) {
      if (RigidRoot(cell, cell.bodies[mover].link) != 0) cell.pairs.push_back({mover, bodies + i});
    }
    cell.bodies.push_back({"clutter", BodyKind::kObstacle, 0, kNone, box, box});
  }
}

TEST(MonitorProperty, SkipsNoPairThatAFullCheckFinds) {
  Campaign campaign = StationInMotion();
  Cell& cell = campaign.cell;
  Dice dice(1);
  AddClutter(cell, dice);
  MonitorSettings settings = campaign.motion->monitor;
  settings.hash_cell = 1;
  Monitor monitor(cell, settings);
  runtime::RuntimeChecker checker(cell, true);
  runtime::Snapshot snapshot = monitor.MakeSnapshot();
  int near = 0;
  int measured = 0;
  std::vector<double> stride;
  for (int cycle = 0; cycle < 6000; ++cycle) {
    // It jumps, and reports no velocity: the bounds must not rest on either.
    if (cycle % 300 == 0) snapshot.q = dice.Configuration(cell);
    if (cycle % 100 == 0) stride = dice.Configuration(cell);
    for (std::size_t j = 0; j < stride.size(); ++j) snapshot.q[j] += 4e-4 * stride[j];
    const runtime::Response& response = Show(monitor, snapshot);
    const double full = checker.Check(snapshot.q, 0.06).readings[kWorstCase].distance;
    ASSERT_NEAR(std::min(response.nearest.WorstCase(), 0.06), full, 1e-4) << "in cycle " << cycle;
    near += full < 0.06 ? 1 : 0;
    measured += response.measured_pairs;
  }
  EXPECT_GT(near, 600);
  EXPECT_LT(near, 5400);
  EXPECT_LT(measured / 6000, cell.pairs.size() / 100);
}

TEST(MonitorProperty, SweptDistanceHoldsAllAlongTheWayAhead) {
  const Campaign campaign = StationInMotion();
  const Cell& cell = campaign.cell;
  MonitorSettings settings = campaign.motion->monitor;
  settings.braking = false;
  settings.inflation_cycles = 25;
  Monitor monitor(cell, settings);
  runtime::RuntimeChecker checker(cell, true);
  runtime::Snapshot snapshot = monitor.MakeSnapshot();
  Dice dice(2);
  int closing = 0;
  int passing = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    snapshot.q = dice.Configuration(cell);
    for (double& speed : snapshot.velocity) speed = dice.Between(-0.1, 0.1);
    const runtime::Approach nearest = Show(monitor, snapshot).nearest;
    if (nearest.distance <= 0 || nearest.pair == kNone) continue;
    ++(nearest.inflation > 0.01 ? closing : passing);
    for (int step = 0; step < 20; ++step) {
      for (std::size_t j = 0; j < snapshot.q.size(); ++j)
        snapshot.q[j] += snapshot.velocity[j] / 40;
      ASSERT_GE(checker.PairDistance(snapshot.q, nearest.pair)[kNominal],
                nearest.distance - nearest.inflation - 1e-4);
    }
  }
  EXPECT_GT(closing, 10);
  EXPECT_GT(passing, 10);
}

TEST(MonitorProperty, AllowsAHeldPayloadAtLeastItsDeflectionAndReleasesItInPlace) {
  const Campaign campaign = StationInMotion();
  const Cell& cell = campaign.cell;
  const int payload = IndexOf(cell.bodies, "tool_bag");
  const auto oracle = std::make_shared<exact::ContinuousOracle>(exact::MakeExactCell(cell, 1e-3));
  Dice dice(3);
  int compared = 0;
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    if (cell.pairs[index].b != payload) continue;
    ScenarioCell scenario_cell(oracle, {});
    std::vector<double> q = dice.Configuration(cell);
    const char* holder = index % 3 == 0 ? "fore/lower_boom" : "aft/tool";
    scenario_cell.Apply(
        {ScenarioEvent::Kind::kGrasp, 0, kNone, payload, IndexOf(cell.bodies, holder)}, q);
    if (scenario_cell.clearances()[index] < 0) continue;
    Cell one_pair = cell;
    one_pair.pairs = {cell.pairs[index]};
    Monitor monitor(one_pair, campaign.motion->monitor);
    runtime::Snapshot snapshot = monitor.MakeSnapshot();
    snapshot.q = q = dice.Configuration(cell);
    snapshot.changes = scenario_cell.changes();
    Show(monitor, snapshot);
    const runtime::Approach seen = monitor.Nearest();
    const PairTruth truth = scenario_cell.oracle().Measure(q, index);
    EXPECT_LE(seen.distance, truth.distance);
    EXPECT_GT(seen.distance, truth.distance - 0.3);
    EXPECT_GE(seen.allowance, truth.deflection);
    EXPECT_GT(truth.deflection, 0.002);
    scenario_cell.Apply({ScenarioEvent::Kind::kRelease, 0, kNone, payload}, q);
    EXPECT_NEAR(scenario_cell.oracle().Measure(q, index).distance, truth.distance, 1e-8);
    ++compared;
  }
  EXPECT_GT(compared, 20);
}

TEST(MonitorProperty, BacksAwayWithItsToolAtRestAndWarnsOfAStretchedElbow) {
  const Campaign campaign = StationInMotion();
  const Cell& cell = campaign.cell;
  MonitorSettings settings = campaign.motion->monitor;
  settings.held_tools = {0};
  Monitor monitor(cell, settings);
  runtime::Snapshot snapshot = monitor.MakeSnapshot();
  snapshot.q = cell.poses.front().q;
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, snapshot.q, X_WL);
  const Eigen::Isometry3d X_WTool = X_WL[IndexOf(cell.links, "fore/tool")];
  // Beside the middle of the upper boom, out of the plane of the arm.
  const Eigen::Isometry3d X_WBoom = X_WL[IndexOf(cell.links, "fore/upper_boom")];
  snapshot.Add(monitor.SpareObstacle(0), Sphere{0.1}, X_WBoom * Eigen::Translation3d(2, 0, 0.29));
  const double before = Show(monitor, snapshot).nearest.distance;
  std::vector<double> velocity(cell.joints.size());
  ASSERT_TRUE(monitor.Retreat(velocity));
  for (std::size_t j = 0; j < velocity.size(); ++j) snapshot.q[j] += 0.01 * velocity[j];
  EXPECT_GT(Show(monitor, snapshot).nearest.distance - before, 1e-4);
  exact::PlaceLinks(cell, snapshot.q, X_WL);
  EXPECT_LT((X_WL[IndexOf(cell.links, "fore/tool")].matrix() - X_WTool.matrix()).norm(), 5e-6);

  const int elbow = IndexOf(cell.joints, "fore/elbow_pitch");
  snapshot.velocity[elbow] = 0.01;
  EXPECT_EQ(Show(monitor, snapshot).singular_robot, kNone);
  snapshot.q = cell.poses.front().q;
  snapshot.q[elbow] = 0;
  EXPECT_EQ(Show(monitor, snapshot).singular_robot, 0);
}

}  // namespace
}  // namespace nearmiss::test
