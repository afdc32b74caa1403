#include "harness/load/first_campaign.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/transformed.h"
#include "model/io/node.h"
#include "model/io/other_formats.h"
#include "model/io/robot/related_files.h"
#include "oracles/exact/oracle.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

// A pair that is clear in 1% of configurations passes for always touching with a chance of 2e-9.
constexpr int kTouchSamples = 2000;

/// The names of each one's bodies. An SRDF's claim that a pair never collides is left for the run
/// to refute.
std::vector<std::vector<std::string>> PairsThatAlwaysTouch(const Campaign& campaign) {
  const Cell& cell = campaign.cell;
  std::vector<int> touching;
  for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
    const auto source = campaign.notes.pair_sources.find({cell.pairs[pair].a, cell.pairs[pair].b});
    if (source == campaign.notes.pair_sources.end() || source->second != PairSource::kSrdfNever)
      touching.push_back(pair);
  }
  if (touching.empty()) return {};
  exact::Oracle oracle(exact::MakeExactCell(cell, campaign.oracle.cylinder_tolerance),
                       campaign.oracle.distance_cap);
  RandomStream random(0, 0, 0);
  std::vector<double> q(cell.joints.size());
  for (int sample = 0; sample < kTouchSamples && !touching.empty(); ++sample) {
    random.Draw(cell.joints, q);
    std::erase_if(touching, [&](int pair) { return !oracle.IsWithin(q, pair, 0); });
  }
  // Then the robot is at fault, as with meshes in millimetres, and no pair would be left.
  if (touching.size() == cell.pairs.size()) return {};
  return Transformed(touching, [&](int pair) {
    return std::vector{cell.bodies[cell.pairs[pair].a].name, cell.bodies[cell.pairs[pair].b].name};
  });
}

/// Takes the first choice with which the robot loads, and says why it passed over any before it.
template <class Value>
void ChooseFirstThatLoads(const std::vector<Value>& choices, std::optional<Value>& chosen,
                          const RobotArguments& files,
                          const std::function<void(const std::string&)>& warn) {
  for (auto choice = choices.begin(); !chosen && choice != choices.end(); ++choice) {
    chosen = *choice;
    try {
      (void)ReadRobotCampaign(files, {});
    } catch (const InputError& error) {
      warn(fmt::format("passed over {}: {}", std::string(*choice), error.what()));
      chosen.reset();
    }
  }
}

std::string RobotTable(const RobotArguments& files, const RelatedFiles& related,
                       const Campaign& campaign, const fs::path& folder) {
  const auto path = [&](const fs::path& file) { return TomlQuoted(PathFrom(folder, file)); };
  const auto choice = [&](const char* key, const std::optional<fs::path>& chosen,
                          const std::vector<fs::path>& found, const char* example) {
    std::string lines = chosen ? fmt::format("{} = {}\n", key, path(*chosen)) : "";
    for (const fs::path& other : found) {
      if (chosen && path(other) == path(*chosen)) continue;
      lines += fmt::format("# {} = {}\n", key, path(other));
    }
    return lines.empty() ? fmt::format("# {} = \"{}\"\n", key, example) : lines;
  };
  std::string foreign;
  for (const fs::path& other : related.foreign_srdfs) {
    if (files.srdf && path(other) == path(*files.srdf)) continue;
    foreign += fmt::format("# srdf = {}  # It fits the links, but seems to be another robot's.\n",
                           path(other));
  }
  std::string text = fmt::format(
      R"([[robot]]
name = {}
{} = {}
{}# The elements that are the robot's real shape: "collision" or "visual".
geometry = {}
# Which pairs touch by design, and which the checker skips. The oracle still checks the latter.
{}# The shapes that the checker uses: a URDF, MJCF, cuRobo, XRDF or Lula file. Without one,
# nearmiss fits its own, and the run is a self-test.
{}# How far the real links may depart from these. Without it, no worst case is assessed.
# deflection = {{ fixed = "2 mm", joint_error = "0.02 deg" }}
)",
      TomlQuoted(campaign.cell.robots.front()), RobotFileKey(files), path(files.urdf),
      XacroArgumentsLine(files), TomlQuoted(files.geometry.value_or("collision")),
      choice("srdf", files.srdf, related.srdfs, "robot.srdf") + foreign,
      choice("model", files.model, related.models, "spheres.yml"));
  for (const Assumption& open : campaign.Doubts()) {
    if (open.kind != "no-truth") continue;
    text += fmt::format(
        "# These links have no truth, so no run is accepted. If they cannot be hit:\n# {}\n",
        open.campaign_lines);
  }
  return text;
}

std::string OtherTables(const std::vector<std::string>& touching) {
  std::string text = R"(
# What stands around the robot: a box, sphere, cylinder, capsule, mesh, or MoveIt scene.
# [[obstacle]]
# name = "table"
# box = [1.2, 1.6, 0.05]
# xyz = [0, 0, -0.026]

[pairs]
# Contact by design, which nobody checks. A link and its parent are allowed already.
allow = [
)";
  for (const std::string& pair : touching) {
    text += fmt::format("  {},  # Proposed: they touch in all of {} random configurations.\n", pair,
                        kTouchSamples);
  }
  text += R"(]

[checker]
# "runtime" is nearmiss's own, on the model; or "fcl", "plugin", "process".
kind = "runtime"
# It alarms when two of its shapes come this near.
margin = "0 mm"
)";
  for (const FirstSampler& sampler : kFirstSamplers) {
    text += fmt::format("\n# {}\n[[sampler]]\nkind = \"{}\"\ncount = {}\n", sampler.purpose,
                        sampler.kind, sampler.count);
  }
  return text + R"(
[acceptance]
max_false_negatives = 0
# max_false_positive_rate = "20 %"
)";
}

/// The default campaign for a robot, in which pairs that touch in every configuration tried are
/// allowed, since they would hide the rest. That is a doubt until the user allows them too.
CampaignParts ReadFirstCampaign(const RobotArguments& files, CampaignChanges changes) {
  CampaignParts parts = ReadRobotCampaign(files, changes);
  const std::vector<std::vector<std::string>> names = PairsThatAlwaysTouch(parts.front());
  const std::vector<std::string> touching = Transformed(names, ToTomlList);
  if (touching.empty()) return parts;
  for (const std::string& pair : touching) changes.overrides.push_back("pairs.allow.+=" + pair);
  parts = ReadRobotCampaign(files, changes);
  const Assumption doubt =
      Open("always-touching", {},
           fmt::format("{} in all of {} random configurations, and so went unchecked.",
                       CountOf(std::ssize(touching), "pair touches", "pairs touch"), kTouchSamples),
           "If that is by design, say so in the SRDF, or in the file that nearmiss init writes.",
           fmt::format("[[pairs.also]]\nallow = [{}]", fmt::join(touching, ", ")));
  for (Campaign& part : parts) {
    part.notes.always_touching.insert(names.begin(), names.end());
    part.assumptions.push_back(doubt);
    part.warnings.push_back(fmt::format("{}: {} They are: {}", files.urdf.string(), doubt.text,
                                        fmt::join(touching, ", ")));
  }
  return parts;
}

}  // namespace

CampaignParts ReadCampaignOrRobot(const RobotArguments& files, const CampaignChanges& changes) {
  if (IsRobotFile(files.urdf)) return ReadFirstCampaign(files, changes);
  if (!files.HasFlags()) return ReadCampaign(files.urdf, changes);
  RefuseOtherFormat(files.urdf, WantedFile::kToml, Inputs({}, changes.drafts));
  if (files.srdf || files.model || files.geometry) {
    throw InputError(
        {files.urdf.string()},
        "--srdf, --model and --geometry go with a URDF or MJCF; in a campaign they are keys "
        "of [[robot]], as in --set robot.0.model=FILE");
  }
  (void)XacroArgumentsLine(files);  // A stray word has its own message.
  throw InputError({files.urdf.string()},
                   "xacro arguments go with a robot file; in a campaign they are keys of "
                   "[[robot]], as in --set robot.0.xacro_args.NAME=VALUE");
}

ProposedCampaign ProposeCampaign(RobotArguments files, const fs::path& folder,
                                 const std::function<void(const std::string&)>& warn) {
  (void)XacroArgumentsLine(files);  // Before xacro meets a bad word.
  const RelatedFiles related = RobotFileKey(files) == "mjcf"
                                   ? RelatedFiles()
                                   : FindRelatedFiles(files.urdf, files.xacro_arguments);
  if (related.truth_is_visual)
    ChooseFirstThatLoads<std::string>({"visual"}, files.geometry, files, warn);
  (void)ReadRobotCampaign(files,
                          {});  // So that no related file is blamed for the robot's own faults.
  ChooseFirstThatLoads(related.srdfs, files.srdf, files, warn);
  if (!files.srdf && !related.foreign_srdfs.empty()) {
    warn(fmt::format("passed over {}: it seems to be another robot's; if not, give it with --srdf",
                     related.foreign_srdfs.front().string()));
  }
  ChooseFirstThatLoads(related.models, files.model, files, warn);

  const Campaign campaign = ReadRobotCampaign(files, {}).front();
  std::ranges::for_each(campaign.warnings, warn);
  const std::vector<std::string> touching = Transformed(PairsThatAlwaysTouch(campaign), ToTomlList);
  const RobotSources& sources = campaign.notes.sources.front();
  return {
      fmt::format(
          "# A nearmiss campaign. Paths are relative to this file.\nname = {}\nseed = {}\n\n",
          TomlQuoted(campaign.name), campaign.seed) +
          RobotTable(files, related, campaign, folder) + OtherTables(touching),
      fmt::format("  Truth  {}\n  Model  {}\n  SRDF   {}\n"
                  "  Pairs  {} to check; proposed to allow {} that always touch\n",
                  Printable(sources.truth),
                  sources.model.empty() ? "none found, so one is fitted" : Printable(sources.model),
                  files.srdf ? Printable(files.srdf->string()) : "none found",
                  campaign.cell.pairs.size() - touching.size(), touching.size())};
}

}  // namespace nearmiss
