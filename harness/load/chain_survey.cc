#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <set>

#include "base/figures.h"
#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/load/steps.h"
#include "model/geometry/chain_gap.h"
#include "model/settings/motion_settings.h"
#include "reports/record/chain_record.h"
#include "samplers/branches.h"
#include "samplers/closed_chain.h"

namespace nearmiss {
namespace {

// A spline may leave a row and come back to it, so each piece is first cut into these.
constexpr int kPartsOfAPiece = 8;
// Radians and metres, summed over the joints. Between two poses this near, a point 10 m out leaves
// its chord by 5 micrometres at most.
constexpr double kGapStep = 2e-3;

/// The start and the end of each.
std::vector<std::pair<double, double>> JudgedStretches(const ScenarioSettings& scenario) {
  const double end = scenario.path.times.back();
  std::vector<std::pair<double, double>> stretches;
  bool is_judged = scenario.judged;
  if (is_judged) stretches.emplace_back(0, end);
  for (const ScenarioEvent& event : scenario.events) {
    if (event.judged.value_or(is_judged) == is_judged) continue;
    is_judged = !is_judged;
    if (is_judged) {
      stretches.emplace_back(std::min(event.at, end), end);
    } else {
      stretches.back().second = std::min(event.at, end);
    }
  }
  return stretches;
}

/// Where the scenario's path opens the cell's chain the most, over the stretches that are judged in
/// this phase. The cell must have a second grasp, and the scenario a path.
MotionGap WidestGap(const Cell& cell, const ScenarioSettings& scenario) {
  const JointPath& path = scenario.path;
  MotionGap widest{scenario.name, "", 0, cell.second_grasps.front().tolerance};
  std::vector<double> q;
  std::vector<double> q_end;
  const auto measure = [&](double time) {
    ThrowIfCancelled();
    path.At(time, q);
    const auto [grasp, gap] = ChainGap(cell, q);
    if (!widest.payload.empty() && gap / grasp->tolerance <= widest.gap / widest.tolerance) return;
    widest = {scenario.name, cell.bodies[grasp->body].name, gap, grasp->tolerance,
              scenario.time_offset + time};
  };
  // `q` is at `from`, and ends at `to`.
  const auto follow = [&](double from, double to) {
    path.At(to, q_end);
    const double travel = std::transform_reduce(q.begin(), q.end(), q_end.begin(), 0.0, std::plus(),
                                                [](double a, double b) { return std::abs(a - b); });
    const auto steps = 1 + static_cast<std::int64_t>(travel / kGapStep);
    for (std::int64_t step = 1; step <= steps; ++step)
      measure(std::lerp(from, to, static_cast<double>(step) / static_cast<double>(steps)));
  };
  for (auto [from, end] : JudgedStretches(scenario)) {
    measure(from);
    while (from < end) {
      const double to = std::min(path.times[path.KnotBefore(from) + 1], end);
      for (int part = 0; part < kPartsOfAPiece; ++part) {
        follow(std::lerp(from, to, static_cast<double>(part) / kPartsOfAPiece),
               std::lerp(from, to, static_cast<double>(part + 1) / kPartsOfAPiece));
      }
      from = to;
    }
  }
  return widest;
}

// A branch that gets 1% of the draws is then found with a chance of 99%.
constexpr std::int64_t kSurveyClosures = 500;
constexpr std::int64_t kMostSurveyStarts = 20'000;
// Of the starts. Below it, where the solver happens to converge says more than the chain does.
constexpr double kRareClosure = 0.01;
// Far from the samplers' streams. The survey is of the cell, and so has no seed.
constexpr std::uint64_t kSurveyStream = 0xC4A1'0001;

Setting SecondGraspOf(const Setting& top, const std::string& payload) {
  const std::vector<Setting> tables = top.ItemsOf("payload");
  return std::ranges::find(tables, payload,
                           [](const Setting& table) { return table.Require("name").Text(); })
      ->Require("second_grasp");
}

void FindBranches(const Setting& top, const Cell& cell, const Branches& branches,
                  ChainRecord& chain) {
  std::set<std::string> found;
  GraspGap narrowest{nullptr, kInfinity};
  std::vector<double> q;
  for (; chain.closed < kSurveyClosures && chain.starts < kMostSurveyStarts; ++chain.starts) {
    ThrowIfCancelled();
    RandomStream(0, kSurveyStream, chain.starts).Draw(cell.joints, q);
    if (CloseChain(cell, q)) {
      ++chain.closed;
      found.insert(branches.Of(cell, q));
    } else if (const GraspGap gap = ChainGap(cell, q); gap.gap < narrowest.gap) {
      narrowest = gap;
    }
  }
  if (chain.closed == 0) {
    SecondGraspOf(top, cell.bodies[narrowest.grasp->body].name)
        .Fail(fmt::format("cannot be closed: from {}, at best {}; check the poses of both grasps, "
                          "and the joints' limits",
                          CountOf(chain.starts, "random start"), DescribeGap(cell, narrowest)));
  }
  chain.branches.assign(found.begin(), found.end());
}

void AssumeClosure(const ChainRecord& chain, Inputs& inputs) {
  const std::vector<std::string> about = Transformed(chain.payloads, &HeldByTwo::payload);
  const std::string text =
      fmt::format("The chain through {} closed from {} of {}, on {}", about.front(),
                  FormatCount(chain.closed), CountOf(chain.starts, "random start"),
                  CountOf(std::ssize(chain.branches), "branch", "branches"));
  if (static_cast<double>(chain.closed) >= kRareClosure * static_cast<double>(chain.starts))
    return inputs.Assume(Checked("closed-chain", about, text + "."));
  inputs.Assume(Open("closed-chain", about,
                     text + ". That is so seldom that the samplers may never reach some of it.",
                     "Narrow the joints' limits in this phase to where the arms hold the payload, "
                     "with a phase for each such range.",
                     "", Stake::kRun));
}

void NotePosesOffChain(const Cell& cell, Inputs& inputs) {
  for (const NamedPose& pose : cell.poses) {
    const GraspGap gap = ChainGap(cell, pose.q);
    if (gap.IsClosed()) continue;
    inputs.Assume(Checked("pose-off-chain", {pose.name},
                          fmt::format("In the pose {}, {}, so a sweep starts from a pose of the "
                                      "chain in its place.",
                                      pose.name, DescribeGap(cell, gap))));
  }
}

void MeasureMotions(const Campaign& campaign, ChainRecord& chain, Inputs& inputs) {
  for (const ScenarioSettings& scenario : campaign.motion->scenarios) {
    if (FollowsFile(scenario.kind)) {
      for (const ScenarioSettings& member : scenario.Members()) {
        chain.motions.push_back(WidestGap(campaign.cell, member));
        if (!scenario.members.empty()) chain.motions.back().scenario += " in " + member.file;
      }
      if (!IsMonitored(scenario.kind)) continue;
    }
    inputs.Assume(
        Open("chain-motion", {scenario.name},
             fmt::format("Scenario {} moves each joint by itself, so it does not "
                         "keep both grasps of {}.",
                         scenario.name, chain.payloads.front().payload),
             "Give the motion as a trajectory, or tie the scenario to other phases with `phase`.",
             "", Stake::kRun));
  }
}

}  // namespace

void SurveyChain(const Setting& top, Campaign& campaign) {
  const Cell& cell = campaign.cell;
  if (cell.second_grasps.empty()) return;
  ChainRecord chain;
  for (const SecondGrasp& grasp : cell.second_grasps) {
    chain.payloads.push_back(
        {cell.bodies[grasp.body].name,
         {cell.links[FirstHolder(cell, grasp)].name, cell.links[grasp.holder].name}});
  }
  campaign.branches = std::make_shared<Branches>(cell);
  chain.signs = campaign.branches->names();
  FindBranches(top, cell, *campaign.branches, chain);
  if (!campaign.samplers.empty()) AssumeClosure(chain, top.inputs());
  NotePosesOffChain(cell, top.inputs());
  if (campaign.motion) MeasureMotions(campaign, chain, top.inputs());
  campaign.chain = std::make_shared<ChainRecord>(std::move(chain));
}

}  // namespace nearmiss
