#include <CLI/CLI.hpp>
#include <iostream>
#include <list>
#include <sstream>

#include "base/input_error.h"
#include "base/quoting.h"
#include "base/suggest.h"
#include "base/transformed.h"
#include "base/version.h"
#include "harness/cli/command_line.h"
#include "harness/cli/console.h"
#include "harness/cli/reference.h"

namespace nearmiss::cli {
namespace {

constexpr int kMostThreads = 4096;

class Subcommand final : public Command {
 public:
  Subcommand(CLI::App& app, int& threads, CommandHelp help)
      : app_(app), threads_(threads), help_(std::move(help)) {}

  [[nodiscard]] const CommandHelp& help() const { return help_; }

  void Add(const char* name, const char* kind, const char* help,
           std::filesystem::path& value) override {
    Option(name, kind, help, value);
  }
  void Add(const char* name, const char* kind, const char* help,
           std::optional<std::filesystem::path>& value) override {
    Option(name, kind, help, value);
  }
  void Add(const char* name, const char* kind, const char* help,
           std::optional<std::string>& value) override {
    Option(name, kind, help, value);
  }
  void Add(const char* name, const char* kind, const char* help,
           std::vector<std::string>& values) override {
    Option(name, kind, help, values).allow_extra_args(false);
  }
  void AddFiles(const char* name, int least, const char* help,
                std::vector<std::filesystem::path>& files) override {
    Option(name, "FILE", help, files).expected(least, -1);
  }
  void AddWords(const char* name, const char* kind, const char* help,
                std::vector<std::string>& words) override {
    Option(name, kind, help, words).required(false)->check([](const std::string& word) {
      return word.find(":=") == std::string::npos ? "\"" + word + "\" is no NAME:=VALUE"
                                                  : std::string();
    });
  }
  void AddFlag(const char* name, const char* help, bool& value) override {
    app_.add_flag(name, value, help);
    help_.arguments.push_back({name, "", help});
  }
  void AddThreads() override {
    Option("--threads", "N", "By default, all cores; results do not depend on it", threads_)
        .check(CLI::Range(1, kMostThreads).description(""));
  }

 private:
  template <class Value>
  CLI::Option& Option(const char* name, const char* kind, const char* help, Value& value) {
    help_.arguments.push_back({name, kind, help});
    return *app_.add_option(name, value, help)->type_name(kind)->required(name[0] != '-');
  }

  CLI::App& app_;
  int& threads_;
  CommandHelp help_;
};

/// Printed when it goes, even if the command throws.
struct DeferredOutput {
  std::ostringstream text;
  ~DeferredOutput() { std::cout << text.view() << std::flush; }
};

/// Parsing the command line chooses the command to run.
class Program final : private CommandLine {
 public:
  Program() {
    app_.set_version_flag("--version", std::string("nearmiss ") + Version());
    AddReference("--manual", "Prints the manual page, in roff", ManualPage);
    AddReference("--completion", "Prints a completion script for bash", Completion);
    app_.require_subcommand(1);
    app_.footer("Exit codes: 0 accepted, 1 rejected or inconclusive, 2 bad input, 3 unfinished.");
    AddRunCommands(*this);
    AddInitCommand(*this);
    AddLogCommands(*this);
    AddProofCommands(*this);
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
    DeferredOutput out;
    Console console;
    ExitCode code = kExitUnfinished;
    const auto work = [&] { code = command_(console.control(), out.text); };
    threads_ > 0 ? harness::WithThreads(threads_, work) : work();
    return code;
  }

 private:
  void AddReference(const char* flag, const char* help,
                    std::string (*write)(const std::vector<CommandHelp>&)) {
    const auto print = [this, write] {
      std::cout << write(Transformed(commands_, &Subcommand::help));
      throw CLI::Success();
    };
    app_.add_flag_callback(flag, print, help)->trigger_on_parse();
  }

  std::string UnknownCommand(const std::string& word) {
    std::vector<std::string> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    return "\"" + word + "\" is not a command; " + Suggest(word, names);
  }

  Command& Add(const char* name, const char* description, const char* example,
               Action run) override {
    CLI::App& app = *app_.add_subcommand(name, description);
    app.footer(std::string("Example: ") + example);
    app.callback([this, run = std::move(run)] { command_ = run; });
    return commands_.emplace_back(app, threads_, CommandHelp{name, description, example});
  }

  CLI::App app_{"Shows whether a robot's fast collision checker can be trusted.", "nearmiss"};
  std::list<Subcommand> commands_;
  Action command_;
  int threads_ = 0;  ///< 0 for all cores.
};

}  // namespace
}  // namespace nearmiss::cli

int main(int argc, char** argv) {
  try {
    return nearmiss::cli::Program().Run(argc, argv);
  } catch (const nearmiss::InputError& error) {
    std::cerr << nearmiss::Printable(error.what()) << "\n";
    return nearmiss::cli::kExitBadInput;
  } catch (const std::exception& error) {
    std::cerr << "error: " << nearmiss::PrintableLines(error.what());
    return nearmiss::cli::kExitUnfinished;
  }
}
