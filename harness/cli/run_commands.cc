#include <charconv>
#include <csignal>
#include <iostream>
#include "base/figures.h"
#include "base/files.h"
#include "base/input_error.h"
#include "base/quoting.h"
#include "base/text.h"
#include "harness/cli/command_line.h"
#include "harness/cli/init_command.h"
#include "harness/run/export.h"
#include "harness/run/output_folder.h"
#include "harness/run/session.h"
#include "model/io/campaign/campaign_file.h"
#include "model/io/campaign/robot_campaign.h"
#include "model/io/robot/neighbours.h"
#include "reports/chapters/terminal.h"

namespace nearmiss {

namespace {

constexpr std::int64_t kMostShards = 1'000'000;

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

Shard ParseShard(const std::string& text) {
  const auto whole = [](std::string_view digits) {
    std::int64_t value = -1;
    const char* end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, value).ptr == end ? value : -1;
  };
  const std::size_t slash = text.find('/');
  const Shard shard{
      whole(std::string_view(text).substr(0, slash)),
      slash == std::string::npos ? -1 : whole(std::string_view(text).substr(slash + 1))};
  if (shard.index < 0 || shard.index >= shard.count || shard.count > kMostShards) {
    throw InputError({"--shard " + text},
                     "this is not I/N, with I from 0 to N - 1; the last of four is 3/4");
  }
  return shard;
}

/// Seconds, from text such as 90, 30min or 7h30m.
double ParseTimeLimit(const std::string& text) {
  const std::map<std::string_view, double> units = {
      {"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  constexpr const char* kDigits = "0123456789.";
  double seconds = 0;
  for (std::string_view rest = Trim(text); !rest.empty() && seconds >= 0;) {
    const std::size_t unit_start = std::min(rest.find_first_not_of(kDigits), rest.size());
    const std::size_t end = std::min(rest.find_first_of(kDigits, unit_start), rest.size());
    const std::optional<double> number = ParseNumber(rest.substr(0, unit_start));
    const auto unit = units.find(Trim(rest.substr(unit_start, end - unit_start)));
    // "1h30" is more likely half an hour than half a minute, so only a lone number may lack a unit.
    const bool is_clear =
        number && unit != units.end() && (!unit->first.empty() || rest == Trim(text));
    seconds = is_clear ? seconds + *number * unit->second : -1;
    rest.remove_prefix(end);
  }
  if (seconds <= 0)
    throw InputError({"--time-limit " + text},
                     "this is no length of time; write it as 90s, 30min or 7h30m");
  return seconds;
}

Campaign ReadRunCampaign(const RunArguments& arguments) {
  const CampaignArguments& campaign = arguments.campaign;
  if (IsRobotFile(campaign.file)) {
    return ReadFirstCampaign({campaign.file, arguments.srdf, arguments.model, arguments.geometry},
                             campaign.overrides);
  }
  if (arguments.srdf || arguments.model || arguments.geometry) {
    throw InputError({campaign.file.string()},
                     "--srdf, --model and --geometry go with a URDF; in a campaign they are keys "
                     "of [[robot]], as in --set robot.0.model=FILE");
  }
  return ReadCampaign(campaign.file, campaign.overrides);
}

/// The arguments of a command that takes a campaign or a robot, and a seed.
struct SeededArguments : RunArguments {
  std::optional<std::string> seed;

  void AddTo(Command& command) {
    command.Add("campaign", "FILE", "The campaign file, or a robot's URDF", campaign.file);
    command.AddOverrides(campaign.overrides);
    command.Add("--seed", "N", "Overrides the campaign's seed", seed);
    command.Add("--srdf", "FILE", "With a URDF: its SRDF", srdf);
    command.Add("--model", "FILE", "With a URDF: the checker's shapes; by default fitted", model);
    command.Add("--geometry", "KIND", "With a URDF: collision or visual, as the truth", geometry);
    command.AddThreads();
  }

  [[nodiscard]] RunArguments Seeded() const {
    RunArguments arguments = *this;
    if (seed) arguments.campaign.overrides.push_back("seed=" + *seed);
    return arguments;
  }
};

ExitCode ExportCommand(const RunArguments& arguments) {
  const std::filesystem::path file = arguments.out.value_or("configurations.csv");
  if (std::filesystem::exists(file) && !arguments.overwrite) {
    throw InputError({file.string()}, "the file exists; choose another --out, or pass --overwrite");
  }
  Campaign campaign = ReadRunCampaign(arguments);
  PrintWarnings(campaign.warnings);
  if (file.has_parent_path()) MakeFolder(file.parent_path());
  const std::int64_t rows = ExportConfigurations(std::move(campaign), file);
  std::cout << "Wrote " << CountOf(rows, "configuration") << " to " << Printable(file.string())
            << ".\nRecord each one's id and answer, and judge that file with checker.kind = "
               "\"recorded\".\n";
  return kExitAccepted;
}

}  // namespace

void PrintWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::cerr << "warning: " << Printable(warning) << "\n";
}

void PrintOutcome(const RunRecord& record, const std::filesystem::path& folder) {
  std::cout << RenderSummary(record) << "\nReport: " << Printable((folder / "report.html").string())
            << "\n";
}

ExitCode Conclude(const RunRecord& record, const std::filesystem::path& folder, bool is_shard) {
  PrintOutcome(record, folder);
  if (!record.complete) {
    std::cerr << "error: the run is unfinished: " << PrintableLines(record.stop_reason);
    return kExitUnfinished;
  }
  return is_shard || record.assessment.verdict == Verdict::kAccepted ? kExitAccepted
                                                                     : kExitNotAccepted;
}

ExitCode RunCommand(const RunArguments& arguments) {
  StopConditions stop_conditions{stop_requested};
  if (arguments.time_limit) stop_conditions.time_limit = ParseTimeLimit(*arguments.time_limit);
  SessionOptions options{arguments.out, arguments.overwrite, arguments.resume, std::nullopt};
  if (arguments.shard) options.shard = ParseShard(*arguments.shard);
  if (arguments.resume && (!arguments.out || arguments.overwrite)) {
    throw InputError(
        {"--resume"},
        "it goes on with the run in one folder; name that with --out, and leave out --overwrite");
  }
  const auto read = [&] {
    Campaign campaign = ReadRunCampaign(arguments);
    StopOnSignals();
    return campaign;
  };
  const auto result = RunSession(read, options, stop_conditions,
                                 [](const RunRecord& record) { PrintWarnings(record.warnings); });
  // Under mpirun, rank 0 speaks for all.
  return result ? Conclude(result->record, result->folder, options.shard.has_value())
                : kExitAccepted;
}

ExitCode InspectCommand(const CampaignArguments& arguments) {
  for (Campaign& campaign : PartsOf(ReadRunCampaign({arguments, std::nullopt}))) {
    CompleteModels(campaign);
    RunRecord record = BeginRecord(campaign, MakeSamplers(campaign));
    for (const UnjudgedLink& link : campaign.unjudged_links) {
      record.warnings.push_back(
          campaign.cell.robots[link.robot] + "/" + link.name +
          " has visual geometry but no truth, which makes a run inconclusive");
    }
    for (const Doubt& doubt : campaign.doubts)
      record.warnings.push_back(doubt.problem + " That makes a run inconclusive.");
    PrintWarnings(record.warnings);
    if (!record.PartName().empty()) std::cout << "== " << Printable(record.PartName()) << " ==\n";
    std::cout << RenderInspection(record);
  }
  return kExitAccepted;
}

void AddRunCommands(CommandLine& line) {
  const auto run = std::make_shared<SeededArguments>();
  Command& running =
      line.Add("run", "Judges a checker against the exact oracle",
               "nearmiss run cell.toml --out runs/tonight --time-limit 8h\n"
               "         nearmiss run robot.urdf --srdf robot.srdf --model spheres.yml",
               [run] { return RunCommand(run->Seeded()); });
  run->AddTo(running);
  running.Add("--out", "DIR", "Where to write; by default a new folder under runs/", run->out);
  running.AddFlag("--overwrite", "Replaces an earlier run in that folder", run->overwrite);
  running.AddFlag("--resume", "Goes on with the run in that folder, if there is one", run->resume);
  running.Add("--shard", "I/N", "Does only one of N shares, counted from 0, for merge", run->shard);
  running.Add("--time-limit", "TIME", "Stops sampling after this long, and judges what was done",
              run->time_limit);

  const auto inspect = std::make_shared<CampaignArguments>();
  line.Add("inspect", "Shows the joints, bodies and pairs that a campaign loads",
           "nearmiss inspect cell.toml", [inspect] { return InspectCommand(*inspect); })
      .AddCampaign(*inspect);

  const auto poses = std::make_shared<SeededArguments>();
  Command& exporting =
      line.Add("export", "Writes a campaign's configurations, for a checker on other hardware",
               "nearmiss export cell.toml --out poses.csv",
               [poses] { return ExportCommand(poses->Seeded()); });
  poses->AddTo(exporting);
  exporting.Add("--out", "FILE", "Where to write; by default configurations.csv", poses->out);
  exporting.AddFlag("--overwrite", "Replaces that file", poses->overwrite);
}

}  // namespace nearmiss
