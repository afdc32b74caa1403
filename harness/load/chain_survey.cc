#include "harness/load/chain_survey.h"

#include <fmt/core.h>

#include <set>

#include "base/figures.h"
#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/load/motion_gap.h"
#include "model/geometry/chain_gap.h"
#include "reports/record/chain_record.h"
#include "samplers/branches.h"
#include "samplers/closed_chain.h"

namespace nearmiss {
namespace {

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
