#include "model/io/campaign/campaign_file.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/suggest.h"
#include "model/io/campaign/motion_tables.h"
#include "model/io/campaign/object_table.h"
#include "model/io/campaign/pair_table.h"
#include "model/io/campaign/phase_tables.h"
#include "model/io/campaign/proof_tables.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/campaign/run_tables.h"
#include "model/io/campaign/search_tables.h"

namespace nearmiss {
namespace {

std::vector<double>& PoseNamed(const std::string& name, Cell& cell) {
  if (IndexOf(cell.poses, name) == kNone) cell.poses.push_back({name, ZeroPose(cell)});
  return cell.poses[IndexOf(cell.poses, name)].q;
}

void ReadPose(const Setting& table, Cell& cell) {
  table.AllowOnly({"name", "joints"});
  std::vector<double>& q = PoseNamed(table.Require("name").Text(), cell);
  for (const Setting& entry : table.Require("joints").Entries()) {
    const int index = IndexOf(cell.joints, entry.key());
    if (index == kNone) {
      entry.Fail("names no free joint; " + Suggest(entry.key(), NamesOf(cell.joints)));
    }
    const Joint& joint = cell.joints[index];
    q[index] = entry.Quantity(DimensionOf(joint.motion), Sign::kAny);
    if (q[index] < joint.lower || q[index] > joint.upper) {
      entry.Expected("a value within the joint's limits");
    }
  }
}

/// States of one name, in several groups or robots, make one pose.
void AddGroupStates(const Srdf& srdf, const std::string& prefix, Cell& cell) {
  for (const GroupState& state : srdf.states) {
    for (const auto& [name, value] : state.joints) {
      const int joint = IndexOf(cell.joints, prefix + name);
      if (joint == kNone) continue;
      PoseNamed(state.name, cell)[joint] =
          std::clamp(value, cell.joints[joint].lower, cell.joints[joint].upper);
    }
  }
}

void ReadCell(const Setting& top, Campaign& campaign) {
  Cell& cell = campaign.cell;
  std::vector<RobotExtras> robots;
  for (const Setting& table : top.ItemsOf("robot")) robots.push_back(ReadRobot(table, campaign));
  if (robots.empty()) top.Fail("has no robot; add a [[robot]] table with a name and a urdf");
  for (const Setting& table : top.ItemsOf("obstacle")) ReadObstacle(table, campaign);
  for (const Setting& table : top.ItemsOf("payload")) ReadPayload(table, robots, campaign);
  if (cell.joints.empty()) top.Fail("has no free joint, so there is nothing to sample; unlock one");
  ReadPairs(top, robots, campaign);
  for (const Setting& table : top.ItemsOf("pose")) ReadPose(table, cell);
  std::vector<NamedPose> own = std::exchange(cell.poses, {});
  for (std::size_t robot = 0; robot < robots.size(); ++robot) {
    AddGroupStates(robots[robot].srdf, cell.robots[robot] + "/", cell);
  }
  cell.poses.insert(cell.poses.begin(), own.begin(), own.end());
}

Campaign ReadPart(Node& document, const std::filesystem::path& file, Inputs& inputs) {
  const Setting top(document, "", inputs);
  top.AllowOnly({"extends", "name",    "seed",     "robot", "obstacle", "payload",    "pairs",
                 "pose",    "checker", "oracle",   "fit",   "sampler",  "acceptance", "search",
                 "proof",   "monitor", "scenario", "phase", "log",      "measurement"});

  Campaign campaign;
  campaign.file = file;
  campaign.name = top.Or("name", file.stem().string()).Text();
  campaign.seed = top.Or("seed", static_cast<std::int64_t>(campaign.seed))
                      .Count(0, std::numeric_limits<std::int64_t>::max());
  ReadRunTables(top, campaign);
  ReadCell(top, campaign);
  ReadSearchTables(top, campaign);
  ReadProofTables(top, campaign);
  ReadMotionTables(top, campaign);
  campaign.resolved_text = ToToml(document) + "\n";
  return campaign;
}

Campaign Interpret(Node document, const std::filesystem::path& file,
                   const std::vector<std::string>& overrides, Inputs& inputs) {
  for (const std::string& assignment : overrides) Override(document, assignment);
  std::vector<Campaign> parts;
  for (PartDocument& part : SplitIntoParts(std::move(document), inputs)) {
    parts.emplace_back(ReadPart(part.document, file, inputs)).phase = part.phase;
  }
  for (Campaign& part : parts) {
    part.inputs = inputs.files();
    part.warnings = inputs.warnings();
  }
  Campaign first = std::move(parts.front());
  std::move(parts.begin() + 1, parts.end(), std::back_inserter(first.others));
  return first;
}

}  // namespace

Campaign ReadCampaign(const std::filesystem::path& file,
                      const std::vector<std::string>& overrides) {
  Inputs inputs(file.parent_path());
  return Interpret(ReadToml(file, {"nearmiss"}, inputs), file, overrides, inputs);
}

Campaign ReadResolvedCampaign(std::string_view text, const std::string& name,
                              const std::filesystem::path& file,
                              const std::vector<std::string>& overrides) {
  Inputs inputs(file.parent_path());
  return Interpret(ParseToml(text, name, file.parent_path()), file, overrides, inputs);
}

}  // namespace nearmiss
