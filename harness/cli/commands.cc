#include "harness/cli/commands.h"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "harness/campaign/output_folder.h"
#include "harness/campaign/replay.h"
#include "harness/campaign/run.h"
#include "harness/campaign/witness_file.h"
#include "model/io/campaign_file.h"
#include "model/io/input_error.h"
#include "reports/compare/compare.h"
#include "reports/log/log_reader.h"
#include "reports/record/words.h"
#include "reports/render/comparison.h"
#include "reports/render/terminal.h"

namespace nearmiss {
namespace {

std::atomic<bool> stop_requested = false;

/// The first signal lets the units in flight finish; a second one ends the program at once.
void StopOnSignals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
  // A closed pipe or a size limit must fail a write, not end the run without its log.
  action.sa_handler = SIG_IGN;
  action.sa_flags = 0;
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

ExitCode ExitCodeOf(const RunRecord& record) {
  return record.assessment.verdict == Verdict::kAccepted ? kExitAccepted : kExitNotAccepted;
}

void PrintOutcome(const RunRecord& record, const std::filesystem::path& folder) {
  std::cout << RenderSummary(record) << "\nReport: " << Printable((folder / "report.html").string())
            << "\n";
}

}  // namespace

void PrintWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::cerr << "warning: " << Printable(warning) << "\n";
}

ExitCode RunCommand(const RunArguments& arguments) {
  Campaign campaign = ReadCampaign(arguments.campaign.file, arguments.campaign.overrides);
  if (campaign.samplers.empty()) {
    throw InputError({arguments.campaign.file.string()},
                     R"(the file has no sampler; add a [[sampler]] table with kind = "random")");
  }
  if (campaign.cell.pairs.empty()) {
    throw InputError({arguments.campaign.file.string()},
                     "the cell has no pair to check; add an obstacle, or allow fewer pairs (see "
                     "nearmiss inspect)");
  }
  const Rig rig(std::move(campaign));
  const Samplers samplers = MakeSamplers(rig.campaign);
  RunRecord record = BeginRecord(rig.campaign, samplers);
  StopOnSignals();
  const OutputFolder folder(arguments.out, record.name, arguments.overwrite);
  PrintWarnings(record.warnings);

  Run(rig, samplers, folder.growing_log(), stop_requested, record);
  std::filesystem::rename(folder.growing_log(), folder.log());
  WriteReports(record, folder.log(), folder.path());
  PrintOutcome(record, folder.path());
  if (record.complete) return ExitCodeOf(record);
  std::cerr << "error: the run is unfinished: " << Printable(record.stop_reason) << "\n";
  return kExitUnfinished;
}

ExitCode InspectCommand(const CampaignArguments& arguments) {
  Campaign campaign = ReadCampaign(arguments.file, arguments.overrides);
  CompleteModels(campaign);
  RunRecord record = BeginRecord(campaign, MakeSamplers(campaign));
  for (const UnjudgedLink& link : campaign.unjudged_links) {
    record.warnings.push_back(campaign.cell.robots[link.robot] + "/" + link.name +
                              " has visual geometry but no truth, which makes a run inconclusive");
  }
  PrintWarnings(record.warnings);
  std::cout << RenderInspection(record);
  return kExitAccepted;
}

ExitCode ReportCommand(const ReportArguments& arguments) {
  const LogReader log(arguments.log);
  const std::filesystem::path beside = arguments.log.parent_path();
  const std::filesystem::path folder = arguments.out.value_or(beside.empty() ? "." : beside);
  MakeFolder(folder);
  WriteReports(log.record(), arguments.log, folder);
  PrintOutcome(log.record(), folder);
  return ExitCodeOf(log.record());
}

ExitCode ReplayFindingsCommand(const ReplayArguments& arguments) {
  const LogReader log(arguments.log);
  const RunRecord& record = log.record();
  const std::vector<Finding> findings = ChooseFindings(log, arguments.findings);
  const bool has_own_campaign = !arguments.campaign.file.empty();
  std::optional<Rig> rig;
  if (!findings.empty() || has_own_campaign) {
    rig.emplace(ReadReplayCampaign(log, arguments.campaign.file, arguments.campaign.overrides));
  }
  const std::vector<Replayed> results =
      rig ? Replay(*rig, record, findings) : std::vector<Replayed>();
  std::cout << RenderReplay(
      record,
      rig ? ChangedInputs(record, rig->campaign, has_own_campaign) : std::vector<std::string>(),
      results);
  if (arguments.witnesses) {
    const std::int64_t added = KeepWitnesses(record, findings, *arguments.witnesses);
    std::cout << "Added " << CountOf(added, "witness", "witnesses") << " to "
              << Printable(arguments.witnesses->string()) << ".\n";
  }
  return std::ranges::any_of(results, &Replayed::Stands) ? kExitNotAccepted : kExitAccepted;
}

ExitCode CompareCommand(const CompareArguments& arguments) {
  const LogReader baseline(arguments.logs.front());
  const LogReader candidate(arguments.logs.back());
  Comparison comparison = Compare(baseline, candidate);
  if (arguments.logs.size() > 2) {
    for (const std::filesystem::path& log : arguments.logs)
      comparison.trend.push_back(Summarise(LogReader(log)));
  }
  if (arguments.out) {
    MakeFolder(*arguments.out);
    WriteFile(*arguments.out / "compare.json", ComparisonJson(comparison));
    WriteFile(*arguments.out / "compare.html", RenderComparisonHtml(comparison));
    WriteFile(*arguments.out / "compare.md", RenderComparisonMarkdown(comparison));
  }
  std::cout << RenderComparisonText(comparison);
  if (arguments.out)
    std::cout << "\nReport: " << Printable((*arguments.out / "compare.html").string()) << "\n";
  return comparison.regressions.empty() ? kExitAccepted : kExitNotAccepted;
}

}  // namespace nearmiss
