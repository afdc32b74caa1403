#include <iostream>

#include "base/input_error.h"
#include "base/quoting.h"
#include "harness/cli/command_line.h"
#include "harness/prove/fit_files.h"
#include "harness/prove/proof_files.h"
#include "model/io/campaign/campaign_file.h"
#include "reports/chapters/proof_render.h"
#include "reports/record/proof_record.h"

namespace nearmiss {
namespace {

struct ProveArguments {
  CampaignArguments campaign;
  std::optional<std::filesystem::path> out;
};

ExitCode ProveCommand(const ProveArguments& arguments) {
  Campaign campaign = ReadCampaign(arguments.campaign.file, arguments.campaign.overrides);
  const std::filesystem::path folder = PrepareProofFolder(arguments.out, campaign.name);
  const RunRecord record = ProveCampaign(std::move(campaign));
  PrintWarnings(record.warnings);
  WriteProofFiles(record, folder);
  std::cout << RenderProofSummary(record)
            << "\nReport: " << Printable((folder / ProofPageName(0)).string()) << "\n";
  return StatusOfAllParts(record) == ProofStatus::kProven ? kExitAccepted : kExitNotAccepted;
}

struct FitArguments {
  ProveArguments common;
  std::optional<std::string> shapes;
  std::optional<std::string> tolerance;
  std::optional<std::string> budget;
  bool repair = false;
};

ExitCode FitCommand(const FitArguments& arguments) {
  const std::optional<std::filesystem::path>& folder = arguments.common.out;
  if (!folder) throw InputError({"nearmiss"}, "fit has no folder to write into; add --out DIR");
  std::vector<std::string> overrides = arguments.common.campaign.overrides;
  if (arguments.shapes) overrides.push_back("fit.shapes=" + *arguments.shapes);
  if (arguments.tolerance) overrides.push_back("fit.tolerance=" + *arguments.tolerance);
  if (arguments.budget) overrides.push_back("fit.budget=" + *arguments.budget);
  Campaign campaign = ReadCampaign(arguments.common.campaign.file, overrides);
  if (arguments.repair && (campaign.fit.budget || campaign.fit.tolerance)) {
    throw InputError({"nearmiss"},
                     "--repair keeps the model's shapes, so it takes no budget or tolerance; "
                     "remove them, or fit anew");
  }
  const FitReport report = FitCampaign(std::move(campaign), {*folder, arguments.repair});
  PrintWarnings(report.proven.warnings);
  std::cout << RenderFitSummary(report)
            << "\nReport: " << Printable((*folder / ProofPageName(0)).string())
            << "\nTo test it: nearmiss run "
            << Printable(ShellQuoted((*folder / kFittedCampaignFile).string())) << "\n";
  const bool is_proven = StatusOf(*report.proven.proof) == ProofStatus::kProven;
  return is_proven && report.IsWithinTolerance() ? kExitAccepted : kExitNotAccepted;
}

}  // namespace

void AddProofCommands(CommandLine& line) {
  const auto proving = std::make_shared<ProveArguments>();
  Command& prove =
      line.Add("prove", "Proves that no configuration is missed, or finds one that is",
               "nearmiss prove configs/station.toml", [proving] { return ProveCommand(*proving); });
  prove.AddCampaign(proving->campaign);
  prove.Add("--out", "DIR", "The folder for proof.json and proof.html; by default runs/NAME-proof",
            proving->out);
  prove.AddThreads();

  const auto fitting = std::make_shared<FitArguments>();
  Command& fit = line.Add("fit", "Writes a model that is proven to enclose the robots, and an SRDF",
                          "nearmiss fit configs/station.toml --shapes capsules --out fitted",
                          [fitting] { return FitCommand(*fitting); });
  fit.AddCampaign(fitting->common.campaign);
  fit.Add("--out", "DIR", "The folder for the models; required", fitting->common.out);
  fit.Add("--shapes", "KIND", "spheres, capsules or hybrid, which is the default", fitting->shapes);
  fit.Add("--tolerance", "LENGTH", "How far the model may stand out from the truth, as in 10mm",
          fitting->tolerance);
  fit.Add("--budget", "N", "The most shapes for each robot", fitting->budget);
  fit.AddFlag("--repair", "Keeps the campaign's model, and changes only what the proof needs",
              fitting->repair);
  fit.AddThreads();
}

}  // namespace nearmiss
