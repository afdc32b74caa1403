#include "base/quoting.h"
#include "harness/cli/command_line.h"

namespace nearmiss::cli {

namespace {

struct InitArguments {
  harness::CampaignSource robot;
  harness::InitOptions options;
};

ExitCode InitCommand(InitArguments arguments, const Control& control, std::ostream& out) {
  arguments.options.writes_file = arguments.options.out != "-";
  const harness::InitResult result = harness::Init(arguments.robot, arguments.options, control);
  if (arguments.options.writes_file) {
    out << "Wrote " << Printable(result.file.string()) << ".\n"
        << result.choices << "Read it over, then: nearmiss run "
        << Printable(ShellQuoted(result.file.string())) << "\n";
  } else {
    out << result.text;
  }
  return kExitAccepted;
}

}  // namespace

void AddInitCommand(CommandLine& line) {
  const auto init = std::make_shared<InitArguments>();
  Command& command =
      line.Add("init", "Writes a commented campaign file for a robot",
               "nearmiss init urdf/arm.urdf --out arm.toml", Bind(InitCommand, init));
  command.Add("robot", "FILE", "The robot's URDF, xacro or MJCF file", init->robot.file);
  command.Add("--out", "FILE", "Where to write; by default ROBOT.toml here, and - prints",
              init->options.out);
  command.AddFlag("--overwrite", "Replaces that file", init->options.overwrite);
  command.Add("--srdf", "FILE", "Its SRDF; by default looked for nearby", init->robot.srdf);
  command.Add("--model", "FILE", "The checker's shapes; by default looked for nearby",
              init->robot.model);
  command.Add("--geometry", "KIND", "collision or visual, as the truth", init->robot.geometry);
  command.AddXacroArguments(init->robot);
}

}  // namespace nearmiss::cli
