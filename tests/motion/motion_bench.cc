// Times the monitor's cycle and the replanner, in this thread's processor time.

#include <fmt/core.h>

#include <algorithm>

#include "harness/judge/prepared_cell.h"
#include "harness/load/campaign_file.h"
#include "harness/scenario/simulation.h"

namespace nearmiss {
namespace {

/// What a monitor was shown in one motion, and when.
using Recording = std::vector<std::pair<double, runtime::Snapshot>>;

class Recorder final : public TestedMonitor {
 public:
  explicit Recorder(const runtime::Monitor& prototype) : monitor_(TestRuntimeMonitor(prototype)) {}

  void Begin() override {
    recordings.emplace_back();
    monitor_->Begin();
  }
  MonitorAnswer Cycle(double now, const runtime::Snapshot& snapshot) override {
    recordings.back().emplace_back(now, snapshot);
    return monitor_->Cycle(now, snapshot);
  }
  void Reset() override { monitor_->Reset(); }

  std::vector<Recording> recordings;

 private:
  std::unique_ptr<TestedMonitor> monitor_;
};

void TimeCycles(const Campaign& campaign, const std::vector<Recording>& recordings) {
  double cycles = 0;
  runtime::RuntimeChecker checker(campaign.cell, true);
  MonitorSettings settings = campaign.motion->monitor;
  const double began = ThreadSeconds();
  for (const Recording& recording : recordings) {
    cycles += static_cast<double>(recording.size());
    for (const auto& [now, snapshot] : recording) {
      (void)checker.Check(snapshot.q, 2 * settings.classes.front().thresholds.warn);
    }
  }
  const double peer = (ThreadSeconds() - began) / cycles;
  fmt::print("{:.0f} cycles of {} motions, {} pairs\n  {:34}{:7.2f} us\n", cycles,
             recordings.size(), campaign.cell.pairs.size(), "the checker, on each pose afresh",
             1e6 * peer);
  for (const auto& [name, inflation] : {std::pair("monitor, inflation by speed", Inflation::kSpeed),
                                        {"monitor, swept volumes", Inflation::kSwept}}) {
    settings.inflation = inflation;
    const runtime::Monitor prototype(campaign.cell, settings);
    double seconds = 0;
    double measured = 0;
    for (const Recording& recording : recordings) {
      runtime::Monitor monitor(prototype);
      seconds -= ThreadSeconds();
      for (const auto& [now, snapshot] : recording) {
        monitor.Publish(snapshot);
        measured += monitor.Cycle(now).measured_pairs;
      }
      seconds += ThreadSeconds();
    }
    fmt::print("  {:34}{:7.2f} us, {:.2f} of the checker's; {:.1f} pairs measured a cycle\n", name,
               1e6 * seconds / cycles, seconds / cycles / peer, measured / cycles);
  }
}

/// `draw` gives a start and a goal. Those that are not clear, or need no detour, are passed over.
template <class Draw>
void TimeReplans(const char* name, int count, const MotionSettings& settings,
                 const ScenarioCell& scenario_cell, Replanner& replanner, Draw draw) {
  constexpr int kMostDrawsEach = 1000;
  std::vector<double> times;
  int verified = 0;
  int in_time = 0;
  int refused = 0;
  for (int number = 0; std::ssize(times) < count && number < kMostDrawsEach * count; ++number) {
    const Route::Points ends = draw(number);
    if (ends.empty() || replanner.IsFree(scenario_cell, ends)) continue;
    RandomStream random(1, 0, number);
    const Replan replan = replanner.Plan(scenario_cell, ends.front(), ends.back(), random);
    if (replan.result == Replan::Result::kImpossible) continue;
    times.push_back(replan.seconds);
    const bool is_verified = replan.result == Replan::Result::kVerified;
    verified += is_verified ? 1 : 0;
    in_time += is_verified && replan.seconds <= settings.limits.replan_deadline ? 1 : 0;
    refused += replan.result == Replan::Result::kRefused ? 1 : 0;
  }
  if (times.empty()) return;
  std::ranges::sort(times);
  fmt::print(
      "  {:20}{:5} replans, {} verified, {} of those in time, {} refused; median {:.1f} ms, 95th "
      "percentile {:.1f} ms\n",
      name, times.size(), verified, in_time, refused, 1e3 * times[times.size() / 2],
      1e3 * times[times.size() * 95 / 100]);
}

void RunMotionBench(const char* file, int count) {
  const PreparedCell prepared(ReadCampaign(file).front());
  const Campaign& campaign = prepared.campaign;
  if (!campaign.motion || campaign.motion->scenarios.empty() ||
      campaign.motion->scenarios.back().kind != ScenarioKind::kGenerated) {
    throw std::runtime_error("the campaign's last scenario must be a generated one");
  }
  const MotionSettings& settings = *campaign.motion;
  const ScenarioSettings& scenario = settings.scenarios.back();
  const ScenarioCell scenario_cell(std::make_shared<exact::ContinuousOracle>(prepared.truth),
                                   scenario);
  Replanner replanner(scenario_cell, settings);
  const runtime::Monitor prototype(campaign.cell, settings.monitor);
  Recorder recorder(prototype);
  for (int number = 0; number < count; ++number) {
    const MotionCase motion{settings, scenario, campaign.seed, number};
    if (const std::optional<MotionPlan> plan = PlanMotion(motion, scenario_cell)) {
      (void)Simulate(motion, *plan, scenario_cell, &recorder, &replanner);
    }
  }
  TimeCycles(campaign, recorder.recordings);

  fmt::print("Replans between clear poses whose straight way is blocked\n");
  ScenarioSettings through = scenario;
  through.generator.family = Family::kCollide;
  through.generator.lead *= 4;
  TimeReplans("around a contact", count, settings, scenario_cell, replanner, [&](int number) {
    return PlanMotion({settings, through, campaign.seed, number}, scenario_cell)
        .value_or(MotionPlan())
        .waypoints;
  });
  TimeReplans("random poses", count, settings, scenario_cell, replanner, [&](int number) {
    RandomStream random(campaign.seed, 1, number);
    Route::Points ends(2, scenario.waypoints.front());
    for (std::vector<double>& q : ends) {
      for (const int joint : scenario.generator.joints) {
        const Spread range = SoftRange(campaign.cell.joints[joint], settings.monitor);
        q[joint] = std::lerp(range.low, range.high, random.Next());
      }
    }
    return ends;
  });
}

}  // namespace
}  // namespace nearmiss

int main(int count, char** words) {
  try {
    if (count != 3) throw std::runtime_error("usage: nearmiss_motion_bench CAMPAIGN.toml COUNT");
    nearmiss::RunMotionBench(words[1], std::stoi(words[2]));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
