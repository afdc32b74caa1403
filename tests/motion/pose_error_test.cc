#include <gtest/gtest.h>

#include "base/named.h"
#include "harness/scenario/scenario_cell.h"
#include "oracles/exact/motion/travel_bounds.h"
#include "oracles/exact/oracle.h"
#include "oracles/runtime/monitor/monitor.h"
#include "tests/support/flexing_arm.h"

namespace nearmiss::test {
namespace {

std::vector<std::string> PoseErrorTerms() {
  return {TableKeys("parent", ", joint = 'joint2'"), TableKeys("base", ", joint = 'joint2'"),
          kUncertainBase + kUncertainBall};
}

TEST(PoseErrors, ChangeNoFasterThanTheirTravelBounds) {
  for (const std::string& terms : PoseErrorTerms()) {
    SCOPED_TRACE(terms);
    const Cell cell = FlexingArm(terms + kUncertainGrasp, true, "[3, 1, -2]", kAngleRows);
    const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
    const exact::TravelBounds bounds(*exact_cell, cell.joints);
    exact::Oracle oracle(exact_cell, 0);
    Dice dice(1);
    double tightest = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      std::vector<double> q = dice.Configuration(cell);
      const int pair = dice.Below(static_cast<int>(cell.pairs.size()));
      const int joint = dice.Below(static_cast<int>(q.size()));
      const double before = oracle.Measure(q, pair).deflection;
      // Long steps cross the rows, and the seam of the turn.
      const double step = joint != 2 && trial % 2 == 0 ? 0.5 : 1e-3;
      q[joint] += step;
      const double change = std::abs(oracle.Measure(q, pair).deflection - before);
      const double most = step * bounds.deflection(joint, pair);
      ASSERT_LE(change, most + 1e-9) << "in trial " << trial;
      if (most > 0) tightest = std::max(tightest, change / most);
    }
    EXPECT_GT(tightest, 0.5);
  }
}

TEST(PoseErrors, AreAllowedForByTheMonitorBeforeAndAfterAGrasp) {
  const std::string free_payload =
      "[[payload]]\nname = 'load'\nfree = { x = [-3, 3], y = [-3, 3], z = [-3, 3] }\n"
      "parts = [{ sphere = 0.05, xyz = [0.5, 0, 0] }]\n"
      "uncertainty = { translation = 0.05, rotation = 0.02 }\n";
  for (const std::string& terms : PoseErrorTerms()) {
    SCOPED_TRACE(terms);
    const Cell cell = FlexingArm(terms + free_payload, true, "[3, 1, -2]", kAngleRows);
    const int payload = IndexOf(cell.bodies, "load");
    const auto oracle = std::make_shared<exact::ContinuousOracle>(exact::MakeExactCell(cell, 1e-3));
    Dice dice(3);
    int held = 0;
    for (int trial = 0; trial < 150; ++trial) {
      const int index = trial % static_cast<int>(cell.pairs.size());
      ScenarioCell scenario_cell(oracle, {});
      std::vector<double> q = dice.Configuration(cell);
      const int holder = dice.Below(4);  // One of the arm's three bodies, or none.
      if (holder < 3)
        scenario_cell.Apply({ScenarioEvent::Kind::kGrasp, 0, kNone, payload, holder}, q);
      if (scenario_cell.clearances()[index] < 0) continue;
      Cell one_pair = cell;
      one_pair.pairs = {cell.pairs[index]};
      MonitorSettings settings;
      for (ClassSettings& checks : settings.classes) checks.thresholds.warn = 30;
      settings.hash_cell = 30;
      runtime::Monitor monitor(one_pair, settings);
      runtime::Snapshot snapshot = monitor.MakeSnapshot();
      snapshot.q = q = dice.Configuration(cell);
      snapshot.changes = scenario_cell.changes();
      snapshot.time = 0;
      monitor.Publish(snapshot);
      (void)monitor.Cycle(0);
      const double bound = scenario_cell.oracle().Measure(q, index).deflection;
      ASSERT_GE(monitor.Nearest().allowance, bound - 1e-12) << "in trial " << trial;
      if (cell.pairs[index].b != payload) continue;
      EXPECT_GE(bound, 0.05 + 0.02 * 0.55 - 1e-12);
      held += holder < 3 ? 1 : 0;
    }
    EXPECT_GT(held, 20);
  }
}

}  // namespace
}  // namespace nearmiss::test
