#include "harness/cli/commands.h"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "harness/campaign/output_folder.h"
#include "harness/campaign/replay.h"
#include "harness/campaign/run.h"
#include "harness/campaign/witness_file.h"
#include "harness/cli/command_line.h"
#include "harness/scenario/scenarios.h"
#include "model/io/campaign_file.h"
#include "model/io/input_error.h"
#include "model/io/robot_campaign.h"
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
  Campaign campaign = IsRobotFile(arguments.campaign.file)
                          ? ReadRobotCampaign({arguments.campaign.file, arguments.srdf,
                                               arguments.model, arguments.geometry},
                                              arguments.campaign.overrides)
                          : ReadCampaign(arguments.campaign.file, arguments.campaign.overrides);
  if (campaign.samplers.empty() && !campaign.motion) {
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
  std::vector<std::string> motions = MotionWitnessIds(record);
  std::vector<std::string> ids = arguments.findings;
  if (!ids.empty()) {
    std::erase_if(motions, [&](const std::string& id) { return std::erase(ids, id) == 0; });
  }
  const std::vector<Finding> findings = ids.empty() && !arguments.findings.empty()
                                            ? std::vector<Finding>()
                                            : ChooseFindings(log, ids);
  const bool has_own_campaign = !arguments.campaign.file.empty();
  std::optional<Rig> rig;
  if (!findings.empty() || !motions.empty() || has_own_campaign) {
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
  const MotionReplay moved =
      motions.empty() ? MotionReplay() : ReplayMotions(*rig, record, motions);
  std::cout << moved.text;
  return moved.stands || std::ranges::any_of(results, &Replayed::Stands) ? kExitNotAccepted
                                                                         : kExitAccepted;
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

void AddRunCommands(CommandLine& line) {
  static RunArguments run;
  static std::optional<std::string> seed;
  Command& command =
      line.Add("run", "Judges a checker against the exact oracle",
               "nearmiss run cell.toml --out runs/tonight --set checker.margin=5mm", [] {
                 if (seed) run.campaign.overrides.push_back("seed=" + *seed);
                 return RunCommand(run);
               });
  command.AddCampaign(run.campaign);
  command.Add("--out", "DIR", "Where to write; by default a new folder under runs/", run.out);
  command.AddFlag("--overwrite", "Replaces an earlier log in that folder", run.overwrite);
  command.Add("--seed", "N", "Overrides the campaign's seed", seed);
  command.Add("--srdf", "FILE", "With a URDF: its SRDF", run.srdf);
  command.Add("--model", "FILE", "With a URDF: the checker's shapes; by default fitted", run.model);
  command.Add("--geometry", "KIND", "With a URDF: collision or visual, as the truth", run.geometry);
  command.AddThreads();

  static CampaignArguments inspect;
  line.Add("inspect", "Shows the joints, bodies and pairs that a campaign loads",
           "nearmiss inspect cell.toml", [] { return InspectCommand(inspect); })
      .AddCampaign(inspect);
}

void AddLogCommands(CommandLine& line) {
  static ReportArguments report;
  Command& a = line.Add("report", "Writes a run's reports again, from its log alone",
                        "nearmiss report runs/tonight/log.h5 --out review",
                        [] { return ReportCommand(report); });
  a.Add("log", "FILE", "A run's log.h5", report.log);
  a.Add("--out", "DIR", "Where to write; by default beside the log", report.out);
  static ReplayArguments replay;
  Command& b = line.Add("replay", "Judges a log's findings again; exits 1 if any still stands",
                        "nearmiss replay runs/tonight/log.h5 --campaign mended.toml",
                        [] { return ReplayFindingsCommand(replay); });
  b.Add("log", "FILE", "A run's log.h5", replay.log);
  b.Add("--finding", "ID", "Only this finding; may be repeated", replay.findings);
  b.Add("--campaign", "FILE", "Judges with this campaign instead of the log's",
        replay.campaign.file);
  b.AddOverrides(replay.campaign.overrides);
  b.Add("--witnesses", "FILE", "Adds the witnesses to this CSV file, for a list sampler",
        replay.witnesses);
  static CompareArguments compare;
  Command& c = line.Add("compare", "Compares the last log with the first; exits 1 on a regression",
                        "nearmiss compare baseline/log.h5 runs/tonight/log.h5 --out runs/tonight",
                        [] { return CompareCommand(compare); });
  c.AddFiles("logs", 2, "The baseline, any nights between for the trend, and the candidate",
             compare.logs);
  c.Add("--out", "DIR", "Where to write compare.html, compare.md and compare.json", compare.out);
}

}  // namespace nearmiss
