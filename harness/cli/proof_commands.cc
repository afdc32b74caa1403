#include "base/quoting.h"
#include "harness/api/proof.h"
#include "harness/cli/command_line.h"

namespace nearmiss::cli {

namespace {

struct ProveArguments {
  harness::CampaignSource campaign;
  std::optional<std::filesystem::path> out;
};

struct FitArguments {
  ProveArguments common;
  std::optional<std::string> shapes;
  std::optional<std::string> tolerance;
  std::optional<std::string> budget;
  bool repair = false;
};

ExitCode ProveCommand(const ProveArguments& arguments, const Control& control, std::ostream& out) {
  const harness::ProofResult result = harness::Prove(arguments.campaign, arguments.out, control);
  out << result.text;
  PrintPage(result.page, out);
  if (!result.is_finished) throw std::runtime_error("the proof is unfinished: it was interrupted");
  return ExitIf(result.proven());
}

ExitCode FitCommand(const FitArguments& arguments, const Control& control, std::ostream& out) {
  const std::optional<std::filesystem::path>& folder = arguments.common.out;
  if (!folder) throw InputError({"nearmiss"}, "fit has no folder to write into; add --out DIR");
  harness::CampaignSource campaign = arguments.common.campaign;
  if (arguments.shapes) campaign.overrides.push_back("fit.shapes=" + *arguments.shapes);
  if (arguments.tolerance) campaign.overrides.push_back("fit.tolerance=" + *arguments.tolerance);
  if (arguments.budget) campaign.overrides.push_back("fit.budget=" + *arguments.budget);
  const harness::FitResult result = harness::Fit(campaign, {*folder, arguments.repair}, control);
  out << result.text;
  PrintPage(result.proof.page, out);
  out << "To test it: nearmiss run " << Printable(ShellQuoted(result.campaign.string())) << "\n";
  return ExitIf(result.succeeded());
}

}  // namespace

void AddProofCommands(CommandLine& line) {
  const auto proving = std::make_shared<ProveArguments>();
  Command& prove = line.Add("prove", "Proves that no configuration is missed, or finds one that is",
                            "nearmiss prove configs/station.toml", Bind(ProveCommand, proving));
  prove.AddCampaign(proving->campaign);
  prove.Add("--out", "DIR", "The folder for proof.json and proof.html; by default runs/NAME-proof",
            proving->out);
  prove.AddThreads();

  const auto fitting = std::make_shared<FitArguments>();
  Command& fit = line.Add("fit", "Writes a model that is proven to enclose the robots, and an SRDF",
                          "nearmiss fit configs/station.toml --shapes capsules --out fitted",
                          Bind(FitCommand, fitting));
  fit.AddCampaign(fitting->common.campaign);
  fit.Add("--out", "DIR", "The folder for the models; required", fitting->common.out);
  fit.Add("--shapes", "KIND", "spheres, capsules or hybrid, which is the default", fitting->shapes);
  fit.Add("--tolerance", "LENGTH", "How far the model may stand out from the truth, as in 10mm",
          fitting->tolerance);
  fit.Add("--budget", "N", "The most shapes for each robot", fitting->budget);
  fit.AddFlag("--repair",
              "Keeps the campaign's model, but for what the proof needs and what alarms too often",
              fitting->repair);
  fit.AddThreads();
}

}  // namespace nearmiss::cli
