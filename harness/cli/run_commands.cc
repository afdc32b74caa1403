#include <charconv>
#include <map>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/text.h"
#include "harness/api/run.h"
#include "harness/api/study.h"
#include "harness/cli/command_line.h"

namespace nearmiss::cli {

namespace {

constexpr std::int64_t kMostShards = 1'000'000;

harness::Shard ParseShard(const std::string& text) {
  const auto whole = [](std::string_view digits) {
    std::int64_t value = -1;
    const char* end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, value).ptr == end ? value : -1;
  };
  const std::size_t slash = text.find('/');
  const harness::Shard shard{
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

struct RunArguments {
  harness::CampaignSource campaign;
  std::optional<std::string> seed;
  std::optional<std::string> checker;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  bool resume = false;
  std::optional<std::string> shard;       ///< I/N.
  std::optional<std::string> time_limit;  ///< Such as 8h.
  std::optional<std::string> vary;        ///< KEY=A,B,C.

  /// Those that name a campaign or a robot, and a seed.
  void AddTo(Command& command) {
    command.AddCampaign(campaign);
    command.Add("--seed", "N", "Overrides the campaign's seed", seed);
    command.AddThreads();
  }

  void AddChecker(Command& command) {
    command.Add("--checker", "KIND",
                "Overrides the checker's kind: fcl, mujoco, pybullet, pinocchio", checker);
  }

  [[nodiscard]] harness::CampaignSource Seeded() const {
    harness::CampaignSource source = campaign;
    if (seed) source.overrides.push_back("seed=" + *seed);
    if (checker) source.overrides.push_back("checker.kind=" + *checker);
    return source;
  }
};

ExitCode RunCommand(const RunArguments& arguments, const Control& control, std::ostream& out) {
  harness::RunOptions options{
      .out = arguments.out, .overwrite = arguments.overwrite, .resume = arguments.resume};
  if (arguments.time_limit) options.time_limit = ParseTimeLimit(*arguments.time_limit);
  if (arguments.shard) options.shard = ParseShard(*arguments.shard);
  const std::optional<harness::RunResult> result =
      harness::RunOnRanks(arguments.Seeded(), options, control);
  // Under mpirun, rank 0's exit code is the run's.
  return result ? Conclude(*result, options.shard.has_value(), out) : kExitAccepted;
}

ExitCode StudyCommand(const RunArguments& arguments, const Control& control, std::ostream& out) {
  if (!arguments.vary) {
    throw InputError({"nearmiss"},
                     "study has nothing to vary; add, say, --vary checker.margin=0,5mm,10mm");
  }
  harness::VariationOptions options{.out = arguments.out, .overwrite = arguments.overwrite};
  if (arguments.time_limit) options.time_limit = ParseTimeLimit(*arguments.time_limit);
  const harness::VariationResult result = harness::Study(
      arguments.Seeded(), harness::ParseVariation(*arguments.vary), options, control);
  out << result.text;
  PrintPage(result.page, out);
  if (result.finished()) return ExitIf(result.best.has_value());
  throw std::runtime_error("the study is unfinished: " + result.stop_reason);
}

struct InspectArguments {
  harness::CampaignSource campaign;
  harness::InspectOptions options;
};

ExitCode InspectCommand(const InspectArguments& arguments, const Control& control,
                        std::ostream& out) {
  harness::Inspect(arguments.campaign, arguments.options, out, control);
  return kExitAccepted;
}

ExitCode ExportCommand(const RunArguments& arguments, const Control& control, std::ostream& out) {
  harness::ExportOptions options{.overwrite = arguments.overwrite};
  if (arguments.out) options.out = *arguments.out;
  const std::int64_t rows = harness::Export(arguments.Seeded(), options, control);
  out << "Wrote " << CountOf(rows, "configuration") << " to " << Printable(options.out.string())
      << ".\nRecord each one's id and answer, and judge that file with checker.kind = "
         "\"recorded\".\n";
  return kExitAccepted;
}

}  // namespace

void AddRunCommands(CommandLine& line) {
  const auto run = std::make_shared<RunArguments>();
  Command& running =
      line.Add("run", "Judges a checker against the exact oracle",
               "nearmiss run cell.toml --out runs/tonight --time-limit 8h\n"
               "         nearmiss run robot.urdf --srdf robot.srdf --model spheres.yml",
               Bind(RunCommand, run));
  run->AddTo(running);
  run->AddChecker(running);
  running.Add("--out", "DIR", "Where to write; by default a new folder under runs/", run->out);
  running.AddFlag("--overwrite", "Replaces an earlier run in that folder", run->overwrite);
  running.AddFlag("--resume", "Goes on with the run in that folder, if there is one", run->resume);
  running.Add("--shard", "I/N", "Does only one of N shares, counted from 0, for merge", run->shard);
  running.Add("--time-limit", "TIME", "Stops sampling after this long, and judges what was done",
              run->time_limit);

  const auto study = std::make_shared<RunArguments>();
  Command& studying = line.Add(
      "study", "Judges several values of one key on the same samples, and names the best",
      "nearmiss study cell.toml --vary checker.margin=0,5mm,10mm,20mm", Bind(StudyCommand, study));
  study->AddTo(studying);
  studying.Add("--vary", "KEY=A,B,C", "The key, as for --set, and its values; required",
               study->vary);
  study->AddChecker(studying);
  studying.Add("--out", "DIR", "Where to write; by default a new folder under runs/", study->out);
  studying.AddFlag("--overwrite", "Replaces an earlier study in that folder", study->overwrite);
  studying.Add("--time-limit", "TIME", "Stops after this long; no unfinished value is accepted",
               study->time_limit);

  const auto inspect = std::make_shared<InspectArguments>();
  Command& inspecting =
      line.Add("inspect", "Shows the joints, bodies and pairs that a campaign loads",
               "nearmiss inspect cell.toml", Bind(InspectCommand, inspect));
  inspecting.AddCampaign(inspect->campaign);
  inspecting.Add("--pairs", "FILE", "Also writes the table of pairs, as CSV",
                 inspect->options.pairs);
  inspecting.AddFlag("--overwrite", "Replaces that file", inspect->options.overwrite);

  const auto poses = std::make_shared<RunArguments>();
  Command& exporting =
      line.Add("export", "Writes a campaign's configurations, for a checker on other hardware",
               "nearmiss export cell.toml --out poses.csv", Bind(ExportCommand, poses));
  poses->AddTo(exporting);
  exporting.Add("--out", "FILE", "Where to write; by default configurations.csv", poses->out);
  exporting.AddFlag("--overwrite", "Replaces that file", poses->overwrite);
}

}  // namespace nearmiss::cli
