#include <charconv>

#include "harness/api/log.h"
#include "harness/api/run.h"
#include "harness/cli/command_line.h"

namespace nearmiss::cli {

namespace {

struct LogArguments {
  std::filesystem::path log;
  std::vector<std::filesystem::path> logs;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  bool pdf = false;
  harness::ReplayOptions options;
};

struct VerifyArguments {
  std::filesystem::path log;
  std::optional<std::string> sample;
  harness::VerifyOptions options;
};

ExitCode VerifyCommand(const VerifyArguments& arguments, const Control& control,
                       std::ostream& out) {
  harness::VerifyOptions options = arguments.options;
  if (const std::optional<std::string>& text = arguments.sample) {
    const char* end = text->data() + text->size();
    const auto [stop, error] = std::from_chars(text->data(), end, options.sample);
    if (error != std::errc() || stop != end || options.sample == 0) {
      throw InputError({"nearmiss verify"},
                       "--sample is \"" + *text + "\"; expected a whole number, 1 or more");
    }
  }
  const harness::VerifyResult result = harness::Verify(arguments.log, options, control);
  out << result.text;
  return ExitIf(result.passed());
}

ExitCode ReportCommand(const LogArguments& arguments, const Control& control, std::ostream& out) {
  const auto report = arguments.pdf ? harness::ReportWithPdf : harness::Report;
  const harness::RunResult result = report(arguments.log, arguments.out, control);
  out << result.text;
  PrintPage(result.folder / (arguments.pdf ? "report.pdf" : "report.html"), out);
  return ExitIf(result.accepted());
}

ExitCode ReplayCommand(const LogArguments& arguments, const Control& control, std::ostream& out) {
  return ExitIf(!harness::Replay(arguments.log, arguments.options, out, control));
}

ExitCode CompareCommand(const LogArguments& arguments, const Control& control, std::ostream& out) {
  const harness::CompareResult result = harness::Compare(arguments.logs, arguments.out, control);
  out << result.text;
  if (arguments.out) PrintPage(*arguments.out / "compare.html", out);
  return ExitIf(result.passed());
}

ExitCode MergeCommand(const LogArguments& arguments, const Control& control, std::ostream& out) {
  if (!arguments.out)
    throw InputError({"nearmiss merge"}, "--out is required; name a folder for the merged run");
  return Conclude(harness::Merge(arguments.logs, *arguments.out, arguments.overwrite, control),
                  false, out);
}

}  // namespace

void AddLogCommands(CommandLine& line) {
  constexpr const char* kLogHelp = "A run's log.h5, or its folder";
  const auto report = std::make_shared<LogArguments>();
  Command& reporting = line.Add(
      "report", "Writes a run's reports again, from its log or its journal",
      "nearmiss report runs/tonight/log.h5 --pdf --out review", Bind(ReportCommand, report));
  reporting.Add("log", "FILE", kLogHelp, report->log);
  reporting.Add("--out", "DIR", "Where to write; by default beside the log", report->out);
  reporting.AddFlag("--pdf", "Also writes report.pdf, for a review board", report->pdf);

  const auto replay = std::make_shared<LogArguments>();
  Command& replaying = line.Add(
      "replay", "Judges a log's findings again; exits 1 if any still stands",
      "nearmiss replay runs/tonight/log.h5 --campaign mended.toml", Bind(ReplayCommand, replay));
  replaying.Add("log", "FILE", kLogHelp, replay->log);
  replaying.Add("--finding", "ID", "Only this finding; may be repeated", replay->options.findings);
  replaying.Add("--campaign", "FILE", "Judges with this campaign or URDF instead of the log's",
                replay->options.campaign.file);
  replaying.AddOverrides(replay->options.campaign.overrides);
  replaying.AddRobotFlags(replay->options.campaign);
  replaying.Add("--witnesses", "FILE",
                "Adds the witnesses to this CSV file, or to one for each phase in this folder",
                replay->options.witnesses);

  const auto compare = std::make_shared<LogArguments>();
  Command& comparing =
      line.Add("compare", "Compares the last log with the first; exits 1 on a regression",
               "nearmiss compare baseline/log.h5 runs/tonight/log.h5 --out runs/tonight",
               Bind(CompareCommand, compare));
  comparing.AddFiles("logs", 2, "The baseline, any nights between for the trend, and the candidate",
                     compare->logs);
  comparing.Add("--out", "DIR", "Where to write compare.html, compare.md and compare.json",
                compare->out);

  const auto verify = std::make_shared<VerifyArguments>();
  Command& verifying =
      line.Add("verify", "Checks a log against its digest, rows and inputs; exits 1 if any differs",
               "nearmiss verify runs/tonight/log.h5", Bind(VerifyCommand, verify));
  verifying.Add("log", "FILE", kLogHelp, verify->log);
  verifying.Add("--inputs", "DIR", "Where the campaign file's folder is now, if it has moved",
                verify->options.inputs);
  verifying.Add("--sample", "N", "The rows of each outcome that the auditor judges; by default 50",
                verify->sample);
  verifying.AddThreads();

  const auto merge = std::make_shared<LogArguments>();
  Command& merging =
      line.Add("merge", "Puts the shards of a run together, and judges the whole",
               "nearmiss merge shards/*/log.h5 --out runs/tonight", Bind(MergeCommand, merge));
  merging.AddFiles("shards", 1, "The log of every shard", merge->logs);
  merging.Add("--out", "DIR", "Where to write", merge->out);
  merging.AddFlag("--overwrite", "Replaces an earlier run in that folder", merge->overwrite);
}

}  // namespace nearmiss::cli
