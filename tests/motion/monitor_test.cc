#include "oracles/runtime/monitor/monitor.h"

#include <gtest/gtest.h>

#include <cstdlib>

// This program links the runtime library alone, as a controller would. It counts calls of malloc,
// since Eigen does not allocate through operator new.

namespace {

std::size_t mallocs = 0;

}  // namespace

extern "C" void* __real_malloc(std::size_t size);
extern "C" void* __wrap_malloc(std::size_t size) {
  ++mallocs;
  return __real_malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return __wrap_malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) { return __wrap_malloc(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace nearmiss::runtime {
namespace {

constexpr double kClose = 1e-6;
enum Bodies : std::uint8_t { kLeft, kRight, kWall, kCrate };

Eigen::Isometry3d PoseAt(double x, double y = 0) {
  return Eigen::Isometry3d(Eigen::Translation3d(x, y, 0));
}

/// Balls of radius 0.1 on three slides along x: two robots and a free payload, in lanes at y = 0,
/// 0.5 and -1. A wall's face is at x = 1.1, so that a ball touches it at 1.
Cell Lanes() {
  Cell cell;
  cell.robots = {"left", "right"};
  for (const double y : {0.0, 0.5, -1.0}) {
    Link& link = cell.links.emplace_back();
    link.parent = 0;
    link.X_PJ = PoseAt(0, y);
    link.motion = Motion::kSlides;
    link.axis = Eigen::Vector3d::UnitX();
    link.joint = static_cast<int>(cell.joints.size());
    cell.joints.push_back({"slide", Motion::kSlides, -5, 5});
  }
  const std::vector<Shape> ball = {{Sphere{0.1}}};
  cell.bodies = {{"left", BodyKind::kLink, 1, 0, {}, ball},
                 {"right", BodyKind::kLink, 2, 1, {}, ball},
                 {"wall", BodyKind::kObstacle, 0, kNone, {}, {{Box{{1, 9, 9}}, PoseAt(1.6)}}},
                 {"crate", BodyKind::kPayload, 3, kNone, {}, ball}};
  for (int a = 0; a < 4; ++a) {
    for (int b = a + 1; b < 4; ++b) cell.pairs.push_back({a, b});
  }
  return cell;
}

MonitorSettings Plain() {
  MonitorSettings settings;
  settings.braking = false;
  settings.filter_time = 0;
  settings.filter_rate = 1e3;
  return settings;
}

struct Bench {
  explicit Bench(const MonitorSettings& settings = Plain(), const Cell& cell = Lanes())
      : monitor(cell, settings), snapshot(monitor.MakeSnapshot()) {}

  /// One cycle, with the left ball this far from the wall.
  const Response& At(double gap, double speed = 0) {
    snapshot.q[0] = 1 - gap;
    snapshot.velocity[0] = speed;
    snapshot.time = now += 0.02;
    monitor.Publish(snapshot);
    return monitor.Cycle(now);
  }

  Monitor monitor;
  Snapshot snapshot;
  double now = 0;
};

TEST(Monitor, GradesItsResponseWithHysteresisAndLatchesAStop) {
  Bench bench;
  EXPECT_EQ(bench.At(0.0301).level, Level::kClear);
  EXPECT_EQ(bench.At(0.0299).level, Level::kWarn);
  EXPECT_EQ(bench.At(0.0349).level, Level::kWarn);
  EXPECT_EQ(bench.At(0.0351).level, Level::kClear);
  EXPECT_EQ(bench.At(0.0149).speed_scale, 0.25);
  EXPECT_EQ(bench.At(0.007, -0.001).level, Level::kSlow) << "it is in danger, but parting";
  EXPECT_EQ(bench.At(0.007, 0.001).level, Level::kPause);
  EXPECT_EQ(bench.At(0.012).level, Level::kPause);
  EXPECT_EQ(bench.At(0.0029).level, Level::kStop);
  EXPECT_EQ(bench.At(0.5).level, Level::kStop);
  bench.At(0.002);
  bench.monitor.Reset();
  EXPECT_TRUE(bench.At(0.002, -0.001).backs_away);
  EXPECT_EQ(bench.At(0.002, 0.001).level, Level::kStop) << "after a reset, it may only part";
  bench.monitor.Reset();
  EXPECT_EQ(bench.At(0.5).speed_scale, 0.25);
  bench.monitor.Parked();
  EXPECT_EQ(bench.At(0.5).speed_scale, 1);
}

TEST(Monitor, InflatesByTwoCyclesOfTravelAndByBraking) {
  EXPECT_NEAR(Bench().At(0.05, 0.5).nearest.inflation, 0.020, kClose);
  EXPECT_EQ(Bench().At(0.0501, 0.5).level, Level::kClear);
  EXPECT_EQ(Bench().At(0.0499, -0.5).level, Level::kWarn);
  MonitorSettings settings = Plain();
  settings.inflation = Inflation::kSwept;
  EXPECT_EQ(Bench(settings).At(0.0499, 0.5).level, Level::kWarn);
  EXPECT_EQ(Bench(settings).At(0.031, -0.5).level, Level::kClear);
  settings.braking = true;
  EXPECT_NEAR(Bench(settings).At(0.1, 0.5).nearest.inflation, 0.5 * 0.06 + 0.25 / (2 * 2), kClose);
}

TEST(Monitor, AlarmsOnStaleMissingOrInvalidInput) {
  Bench bench;
  EXPECT_EQ(bench.monitor.Cycle(0).alarm, Alarm::kStale);
  bench.At(0.07, 0.5);
  EXPECT_EQ(bench.monitor.Cycle(bench.now + 0.045).level, Level::kWarn) << "its age inflates it";
  EXPECT_EQ(bench.monitor.Cycle(bench.now + 0.051).alarm, Alarm::kStale);
  EXPECT_EQ(bench.monitor.Cycle(bench.now - 1).alarm, Alarm::kStale);
  EXPECT_EQ(bench.At(0.5).level, Level::kClear);
  EXPECT_EQ(bench.At(std::nan("")).alarm, Alarm::kInvalid);
  EXPECT_EQ(bench.At(0.5).level, Level::kStop);
  Bench thief;
  thief.snapshot.Remove(kLeft);
  EXPECT_EQ(thief.At(0.5).alarm, Alarm::kInvalid);
}

TEST(Monitor, FiltersARiseButNeverAFall) {
  MonitorSettings settings = Plain();
  settings.filter_time = 0.06;
  settings.filter_rate = 0.25;
  Bench bench(settings);
  EXPECT_NEAR(bench.At(0.02).distance, 0.02, kClose);
  EXPECT_NEAR(bench.At(0.024).distance, 0.02 + 0.004 / 4, kClose);
  EXPECT_NEAR(bench.At(0.06).distance, 0.021 + 0.25 * 0.02, kClose);
  EXPECT_EQ(bench.At(0.001).level, Level::kStop);
}

TEST(Monitor, TellsOfEachChangeOfLevel) {
  Bench bench;
  bench.snapshot.phase = 7;
  EXPECT_EQ(bench.At(0.05).event, nullptr);
  bench.At(0.04);
  const Event* event = bench.At(0.01).event;
  ASSERT_NE(event, nullptr);
  EXPECT_EQ(std::tuple(event->from, event->to, event->phase, event->approach.pair, event->time),
            std::tuple(Level::kClear, Level::kSlow, 7, 1, bench.now));
  EXPECT_EQ(event->approach.check_class, CheckClass::kEnvironment);
  EXPECT_LT((event->approach.p_WB - Eigen::Vector3d(1.1, 0, 0)).norm(), kClose);
  EXPECT_EQ(event->q[0], 0.99);
  ASSERT_EQ(event->distances.size(), 3);
  EXPECT_NEAR(event->distances[1], 0.04, kClose);
}

TEST(Monitor, AnswersQueriesAtAnyDistance) {
  Bench bench;
  bench.snapshot.q[1] = -3;
  bench.At(0.4, 0.5);
  EXPECT_NEAR(bench.monitor.Nearest().distance, 0.4, kClose);
  EXPECT_TRUE(bench.monitor.IsImminent(0.381));
  EXPECT_FALSE(bench.monitor.IsImminent(0.379));
  std::array<Risk, 1> risks;
  EXPECT_EQ(bench.monitor.AtRisk(0.78, risks), 0);
  EXPECT_EQ(bench.monitor.AtRisk(2, risks), 2)
      << "the wall, and the crate as far as bounds can tell";
  EXPECT_EQ(risks[0].approach.body_b, kWall);
  EXPECT_NEAR(risks[0].expected, (0.4 - 0.0075) / 0.5, kClose);
}

TEST(Monitor, SetsClassesApartAndCanOnlyAlarm) {
  MonitorSettings settings = Plain();
  settings.classes[static_cast<int>(CheckClass::kEnvironment)].enabled = false;
  settings.classes[static_cast<int>(CheckClass::kArmToArm)].thresholds =
      Thresholds::FromBudget(0.1, 0.1, 0.11);
  Bench bench(settings);
  EXPECT_EQ(bench.At(0).level, Level::kClear);
  EXPECT_EQ(bench.At(1).level, Level::kWarn) << "the lanes are 0.3 apart";
  settings = Plain();
  settings.alarm_only = true;
  Bench alarms(settings);
  EXPECT_EQ(alarms.At(0).level, Level::kStop);
  EXPECT_EQ(alarms.At(0).speed_scale, 1);
  EXPECT_EQ(alarms.At(0.5).level, Level::kClear);
}

TEST(Monitor, GivesAZoneToOneArmAtATime) {
  MonitorSettings settings = Plain();
  settings.zones = {{"bay", {Box{{0.2, 2, 1}}, PoseAt(-2)}, {0, 1}}};
  Bench bench(settings);
  bench.snapshot.q[1] = -2;
  EXPECT_EQ(bench.At(1).level, Level::kClear);
  EXPECT_EQ(bench.monitor.ZoneOwner(0), 1);
  EXPECT_EQ(bench.At(2.795, -0.01).level, Level::kPause);
  EXPECT_EQ(bench.At(2.795).alarm, Alarm::kZone);
  bench.snapshot.q[1] = -3;
  EXPECT_EQ(bench.At(2.795).level, Level::kClear);
  EXPECT_EQ(bench.monitor.ZoneOwner(0), 0);
}

TEST(Monitor, SlowsBeforeASoftLimitAndPausesBeyondIt) {
  EXPECT_EQ(Bench().At(5.87, -0.5).level, Level::kClear);
  EXPECT_EQ(Bench().At(5.89, -0.5).level, Level::kSlow);
  EXPECT_EQ(Bench().At(5.91, -0.5).alarm, Alarm::kJointLimit);
  EXPECT_EQ(Bench().At(5.91, 0.5).level, Level::kClear);
}

TEST(Monitor, FollowsAChangingWorldWithoutAllocating) {
  const std::size_t at_start = mallocs;
  MonitorSettings settings = Plain();
  settings.held_tools = {1};
  Bench bench(settings);
  Snapshot& snapshot = bench.snapshot;
  const int spare = bench.monitor.SpareObstacle(2);
  std::array<double, 3> velocity{};
  std::array<Risk, 4> risks;
  const std::size_t before = mallocs;

  const int first_measured = bench.At(0.5).measured_pairs;
  const int then_measured = bench.At(0.499).measured_pairs;
  snapshot.Add(spare, Cylinder{0.2, 1}, PoseAt(0.5, -0.32));
  const double added = bench.At(0.5).distance;
  snapshot.Move(spare, PoseAt(0.5, -0.31));
  const double moved = bench.At(0.5).distance;
  snapshot.Remove(spare);
  snapshot.Grasp(kCrate, kLeft, PoseAt(0.494));
  const double held = bench.At(0.5, 0.001).distance;
  const bool retreats = bench.monitor.Retreat(velocity);
  bench.monitor.AtRisk(1, risks);
  snapshot.Restore(kCrate);
  snapshot.Move(kWall, PoseAt(-0.48));
  const double walled = bench.At(0.5).nearest.distance;
  snapshot.Remove(kWall);
  const Level unwalled = bench.At(0).level;

  EXPECT_EQ(mallocs, before);
  EXPECT_GT(before, at_start) << "allocations are not being counted";
  EXPECT_GT(first_measured, 0);
  EXPECT_EQ(then_measured, 0) << "far pairs wait";
  EXPECT_NEAR(added, 0.02, kClose);
  EXPECT_NEAR(moved, 0.01, kClose);
  EXPECT_NEAR(held, 0.006, kClose);
  EXPECT_TRUE(retreats);
  EXPECT_NEAR(velocity[0], -0.05, kClose);
  EXPECT_NEAR(walled, 0.02, kClose);
  EXPECT_EQ(unwalled, Level::kClear);
}

}  // namespace
}  // namespace nearmiss::runtime
