#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>

#include "harness/campaign/machine.h"
#include "harness/cli/commands.h"
#include "model/io/input_error.h"
#include "reports/record/words.h"

namespace nearmiss {
namespace {

constexpr int kMostThreads = 4096;

/// The command line. Parsing it chooses the command to run.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("nearmiss ") + Version());
    app_.require_subcommand(1);
    app_.footer("Exit codes: 0 accepted, 1 rejected or inconclusive, 2 bad input, 3 unfinished.");
    AddRun();
    AddInspect();
    AddReport();
    AddReplay();
    AddCompare();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const bool is_unknown = app_.get_subcommands().empty() && argc > 1;
      throw InputError({"nearmiss"}, (is_unknown ? UnknownCommand(argv[1]) : error.what()) +
                                         std::string(is_unknown ? "" : "; see nearmiss --help"));
    }
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads_);
    return tbb::task_arena(threads_).execute(command_);
  }

 private:
  std::string UnknownCommand(const std::string& word) {
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    return "\"" + word + "\" is not a command; " + Suggest(word, names);
  }

  CLI::App& AddCommand(const char* name, const char* description, const char* example,
                       const std::function<ExitCode()>& command) {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.footer(std::string("Example: ") + example);
    app.callback([this, command] { command_ = command; });
    return app;
  }

  static void AddOverrides(CLI::App& app, std::vector<std::string>& overrides) {
    app.add_option("--set", overrides, "Overrides a key of the campaign file; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  static void AddCampaign(CLI::App& app, CampaignArguments& campaign) {
    app.add_option("campaign", campaign.file, "The campaign file")->type_name("FILE")->required();
    AddOverrides(app, campaign.overrides);
  }

  void AddRun() {
    CLI::App& app =
        AddCommand("run", "Judges a checker against the exact oracle",
                   "nearmiss run cell.toml --out runs/tonight --set checker.margin=5mm", [this] {
                     if (seed_) run_.campaign.overrides.push_back("seed=" + *seed_);
                     return RunCommand(run_);
                   });
    AddCampaign(app, run_.campaign);
    app.add_option("--out", run_.out, "Where to write; by default a new folder under runs/")
        ->type_name("DIR");
    app.add_flag("--overwrite", run_.overwrite, "Replaces an earlier log in that folder");
    app.add_option("--seed", seed_, "Overrides the campaign's seed")->type_name("N");
    app.add_option("--threads", threads_, "By default, all cores; results do not depend on it")
        ->check(CLI::Range(1, kMostThreads).description(""))
        ->type_name("N");
  }

  void AddInspect() {
    AddCampaign(
        AddCommand("inspect", "Shows the joints, bodies and pairs that a campaign loads",
                   "nearmiss inspect cell.toml", [this] { return InspectCommand(inspect_); }),
        inspect_);
  }

  void AddReport() {
    CLI::App& app = AddCommand("report", "Writes a run's reports again, from its log alone",
                               "nearmiss report runs/tonight/log.h5 --out review",
                               [this] { return ReportCommand(report_); });
    app.add_option("log", report_.log, "A run's log.h5")->type_name("FILE")->required();
    app.add_option("--out", report_.out, "Where to write; by default beside the log")
        ->type_name("DIR");
  }

  void AddReplay() {
    CLI::App& app =
        AddCommand("replay", "Judges a log's findings again; exits 1 if any still stands",
                   "nearmiss replay runs/tonight/log.h5 --campaign mended.toml",
                   [this] { return ReplayFindingsCommand(replay_); });
    app.add_option("log", replay_.log, "A run's log.h5")->type_name("FILE")->required();
    app.add_option("--finding", replay_.findings, "Only this finding; may be repeated")
        ->type_name("ID")
        ->allow_extra_args(false);
    app.add_option("--campaign", replay_.campaign.file,
                   "Judges with this campaign instead of the log's")
        ->type_name("FILE");
    AddOverrides(app, replay_.campaign.overrides);
    app.add_option("--witnesses", replay_.witnesses,
                   "Adds the witnesses to this CSV file, for a list sampler")
        ->type_name("FILE");
  }

  void AddCompare() {
    CLI::App& app =
        AddCommand("compare", "Compares the last log with the first; exits 1 on a regression",
                   "nearmiss compare baseline/log.h5 runs/tonight/log.h5 --out runs/tonight",
                   [this] { return CompareCommand(compare_); });
    app.add_option("logs", compare_.logs,
                   "The baseline, any nights between for the trend, and the candidate")
        ->type_name("FILE")
        ->required()
        ->expected(2, -1);
    app.add_option("--out", compare_.out,
                   "Where to write compare.html, compare.md and compare.json")
        ->type_name("DIR");
  }

  CLI::App app_{"Shows whether a robot's fast collision checker can be trusted.", "nearmiss"};
  std::function<ExitCode()> command_;
  int threads_ = tbb::info::default_concurrency();
  std::optional<std::string> seed_;
  RunArguments run_;
  CampaignArguments inspect_;
  ReportArguments report_;
  ReplayArguments replay_;
  CompareArguments compare_;
};

}  // namespace
}  // namespace nearmiss

int main(int argc, char** argv) {
  try {
    return nearmiss::CommandLine().Run(argc, argv);
  } catch (const nearmiss::InputError& error) {
    std::cerr << nearmiss::Printable(error.what()) << "\n";
    return nearmiss::kExitBadInput;
  } catch (const std::exception& error) {
    std::cerr << "error: " << nearmiss::Printable(error.what()) << "\n";
    return nearmiss::kExitUnfinished;
  }
}
