#include "harness/judge/new_record.h"

#include <fmt/core.h>

#include "base/input_error.h"
#include "base/supervision.h"
#include "harness/judge/describe_cell.h"
#include "harness/judge/display.h"
#include "harness/judge/machine.h"
#include "harness/judge/truth_digests.h"
#include "model/io/robot/related_files.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss {

namespace {

/// Its library, or else the files that it is known by, with their hashes.
std::string CheckerBuild(const Campaign& campaign) {
  if (!campaign.checker.build.empty()) return campaign.checker.build;
  if (!campaign.checker.kind->build.empty()) return campaign.checker.kind->build;
  namespace fs = std::filesystem;
  const fs::path folder = campaign.file.parent_path();
  std::vector<fs::path> files = {campaign.checker.file};
  for (const std::string& word : campaign.checker.command) files.push_back(folder / word);
  std::string text;
  for (const InputFile& input : campaign.inputs) {
    const auto is_input = [&](const fs::path& file) {
      std::error_code absent;
      return fs::equivalent(file, folder / input.path, absent);
    };
    if (std::ranges::any_of(files, is_input))
      text += fmt::format("{}{}, SHA-256 {}", text.empty() ? "" : "; ", input.path, input.sha256);
  }
  return text.empty() ? "unknown: the command names no file" : text;
}

}  // namespace

Samplers MakeSamplers(const Campaign& campaign) {
  Samplers samplers;
  for (int index = 0; index < std::ssize(campaign.samplers); ++index) {
    samplers.push_back(campaign.samplers[index].make(campaign.ContextOfSampler(index)));
  }
  return samplers;
}

void RequireFixedSamples(const std::vector<SamplerSettings>& samplers,
                         const std::filesystem::path& file) {
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    if (!samplers[i].kind->traits.asks_checker) continue;
    throw InputError(
        {file.string()},
        fmt::format("sampler {} ({}) steers by the checker's answers, so its configurations cannot "
                    "be exported and answered elsewhere; {}",
                    i, samplers[i].kind->name,
                    IsRobotFile(file)
                        ? "write a campaign with nearmiss init and remove it there, or name other "
                          "samplers with --set 'sampler=[{kind=\"random\"}]'"
                        : "remove it"));
  }
}

PartRecord BeginRecord(const Campaign& campaign, const Samplers& samplers, bool for_reports) {
  BeginStep("Describing the cell");
  PartRecord record = DescribeCampaign(campaign);
  if (for_reports) record.cell.digests = TruthDigests(campaign.cell, campaign.motion.get());
  RecordEnvironment(record.provenance);
  record.provenance.checker_build = CheckerBuild(campaign);
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(campaign.cell, ZeroPose(campaign.cell), X_WL);
  if (for_reports) AddDisplay(campaign.cell, X_WL, record);
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    record.statistics.samplers.push_back(
        {campaign.samplers[i].kind->name, samplers[i]->planned_samples(), 0, {}});
    for (std::string& warning : samplers[i]->warnings())
      record.warnings.push_back(std::move(warning));
  }
  return record;
}

}  // namespace nearmiss
