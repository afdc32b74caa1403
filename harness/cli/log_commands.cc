#include <algorithm>
#include <iostream>
#include "base/figures.h"
#include "base/files.h"
#include "base/input_error.h"
#include "base/quoting.h"
#include "harness/cli/command_line.h"
#include "harness/run/output_folder.h"
#include "harness/run/replay.h"
#include "harness/run/session.h"
#include "harness/run/witness_file.h"
#include "harness/scenario/scenarios.h"
#include "reports/chapters/comparison.h"
#include "reports/chapters/terminal.h"
#include "reports/compare/compare.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

/// A run's folder stands for its log.
fs::path LogIn(const fs::path& named) {
  std::error_code absent;
  const fs::path log = named / "log.h5";
  return fs::exists(log, absent) || Journal::Beside(log).Exists() ? log : named;
}

/// The log, with what a killed run left in its journal.
LogReader OpenRun(const fs::path& named) {
  const fs::path log = LogIn(named);
  BringLogUpToDate(log);
  return LogReader(log);
}

/// Replays what one part has of `ids`, or all it has if there is none. Says if any fault stands.
bool ReplayPart(const LogReader& log, const ReplayArguments& arguments, bool is_only_part) {
  const RunRecord& record = log.record();
  const auto is_unwanted = [&](const std::string& id) {
    return !arguments.findings.empty() && std::ranges::count(arguments.findings, id) == 0;
  };
  const std::vector<Finding> findings = FindingsAmong(record, arguments.findings);
  std::vector<std::string> motions = MotionWitnessIds(record);
  std::erase_if(motions, is_unwanted);
  const bool has_work = !findings.empty() || !motions.empty();
  if (!has_work && !arguments.findings.empty()) return false;
  if (!is_only_part) std::cout << "== " << Printable(record.PartName()) << " ==\n";

  const bool has_own_campaign = !arguments.campaign.file.empty();
  std::optional<PreparedCell> prepared;
  Campaign unread;
  unread.file = record.provenance.campaign_file;
  if (has_work || has_own_campaign)
    prepared.emplace(
        ReadReplayCampaign(log, arguments.campaign.file, arguments.campaign.overrides));
  std::vector<Replayed> results =
      prepared ? Replay(*prepared, record, findings) : std::vector<Replayed>();
  const std::vector<std::string> changes =
      ChangedInputs(record, prepared ? prepared->campaign : unread, has_own_campaign);
  // A fault that depends on what a checker was asked before does not show alone.
  if (changes.empty() && !has_own_campaign && arguments.campaign.overrides.empty()) {
    for (Replayed& result : results) {
      const bool may_have_state =
          prepared->campaign.checker.IsUsersOwn() || result.logged.cause == Cause::kFailure;
      if (may_have_state && result.status == Replayed::Status::kFixed)
        result.status = Replayed::Status::kNotRepeated;
    }
  }
  if (results.empty() && !motions.empty()) {
    for (const std::string& change : changes) std::cout << Printable(change) << "\n";
  } else {
    std::cout << RenderReplay(record, changes, results);
  }
  const MotionReplay moved =
      motions.empty() ? MotionReplay() : ReplayMotions(*prepared, record, motions);
  std::cout << moved.text;
  if (arguments.witnesses) {
    const std::int64_t added = KeepWitnesses(record, findings, *arguments.witnesses);
    std::cout << "Added " << CountOf(added, "witness", "witnesses") << " to "
              << Printable(arguments.witnesses->string()) << ".\n";
  }
  return moved.stands || std::ranges::any_of(results, &Replayed::Stands);
}

struct MergeArguments {
  std::vector<fs::path> logs;
  std::optional<fs::path> out;
  bool overwrite = false;
};

ExitCode MergeCommand(MergeArguments arguments) {
  if (!arguments.out)
    throw InputError({"nearmiss merge"}, "--out is required; name a folder for the merged run");
  std::ranges::transform(arguments.logs, arguments.logs.begin(), LogIn);
  const SessionResult result = MergeShards(arguments.logs, *arguments.out, arguments.overwrite);
  return Conclude(result.record, result.folder, false);
}

}  // namespace

ExitCode ReportCommand(const ReportArguments& arguments) {
  const fs::path log = LogIn(arguments.log);
  const RunRecord record = RecoverRecord(log);
  const fs::path folder = arguments.out.value_or(log.has_parent_path() ? log.parent_path() : ".");
  MakeFolder(folder);
  const FolderLock lock(folder);
  if (!lock.is_held())
    throw InputError({folder.string()},
                     "another run is writing here; wait for it, or choose another --out");
  WriteReports(record, log, folder);
  PrintOutcome(record, folder);
  return record.assessment.verdict == Verdict::kAccepted ? kExitAccepted : kExitNotAccepted;
}

ExitCode ReplayFindingsCommand(const ReplayArguments& arguments) {
  const LogReader log = OpenRun(arguments.log);
  RequireKnownFindings(log, arguments.findings);
  const std::size_t parts = log.record().Parts().size();
  bool stands = false;
  for (std::size_t part = 0; part < parts; ++part)
    stands = ReplayPart({log, part}, arguments, parts == 1) || stands;
  return stands ? kExitNotAccepted : kExitAccepted;
}

ExitCode CompareCommand(const CompareArguments& arguments) {
  const LogReader baseline = OpenRun(arguments.logs.front());
  const LogReader candidate = OpenRun(arguments.logs.back());
  Comparison comparison = Compare(baseline, candidate);
  if (arguments.logs.size() > 2) {
    comparison.trend.push_back(Summarise(baseline));
    for (std::size_t i = 1; i + 1 < arguments.logs.size(); ++i)
      comparison.trend.push_back(Summarise(OpenRun(arguments.logs[i])));
    comparison.trend.push_back(Summarise(candidate));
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

void AddLogCommands(CommandLine& line) {
  constexpr const char* kLogHelp = "A run's log.h5, or its folder";
  const auto report = std::make_shared<ReportArguments>();
  Command& reporting =
      line.Add("report", "Writes a run's reports again, from its log or its journal",
               "nearmiss report runs/tonight/log.h5 --out review",
               [report] { return ReportCommand(*report); });
  reporting.Add("log", "FILE", kLogHelp, report->log);
  reporting.Add("--out", "DIR", "Where to write; by default beside the log", report->out);

  const auto replay = std::make_shared<ReplayArguments>();
  Command& replaying =
      line.Add("replay", "Judges a log's findings again; exits 1 if any still stands",
               "nearmiss replay runs/tonight/log.h5 --campaign mended.toml",
               [replay] { return ReplayFindingsCommand(*replay); });
  replaying.Add("log", "FILE", kLogHelp, replay->log);
  replaying.Add("--finding", "ID", "Only this finding; may be repeated", replay->findings);
  replaying.Add("--campaign", "FILE", "Judges with this campaign instead of the log's",
                replay->campaign.file);
  replaying.AddOverrides(replay->campaign.overrides);
  replaying.Add("--witnesses", "FILE", "Adds the witnesses to this CSV file, for a list sampler",
                replay->witnesses);

  const auto compare = std::make_shared<CompareArguments>();
  Command& comparing =
      line.Add("compare", "Compares the last log with the first; exits 1 on a regression",
               "nearmiss compare baseline/log.h5 runs/tonight/log.h5 --out runs/tonight",
               [compare] { return CompareCommand(*compare); });
  comparing.AddFiles("logs", 2, "The baseline, any nights between for the trend, and the candidate",
                     compare->logs);
  comparing.Add("--out", "DIR", "Where to write compare.html, compare.md and compare.json",
                compare->out);

  const auto merge = std::make_shared<MergeArguments>();
  Command& merging = line.Add("merge", "Puts the shards of a run together, and judges the whole",
                              "nearmiss merge shards/*/log.h5 --out runs/tonight",
                              [merge] { return MergeCommand(*merge); });
  merging.AddFiles("shards", 1, "The log of every shard", merge->logs);
  merging.Add("--out", "DIR", "Where to write", merge->out);
  merging.AddFlag("--overwrite", "Replaces an earlier run in that folder", merge->overwrite);
}

}  // namespace nearmiss
