#include "harness/cli/reference.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/version.h"

namespace nearmiss::cli {

namespace {

constexpr const char* kManualOpening = R"(.SH NAME
nearmiss \- show whether a robot's fast collision checker can be trusted
.SH SYNOPSIS
.B nearmiss
.I COMMAND
[\fIARGUMENT\fR]...
.SH DESCRIPTION
.B nearmiss
judges configurations of a robot cell with a fast collision checker and with an exact mesh oracle,
for the nominal shape and the worst-case deflection, and reports every hazard that the checker missed.
Results go to stdout; progress and warnings go to stderr.
.SH COMMANDS
)";

constexpr const char* kManualClosing = R"(.SH EXIT STATUS
.TP
.B 0
Accepted, proven, verified, or no regression. Also a finished shard.
.TP
.B 1
Rejected, inconclusive, not proven, not verified, or a regression.
.TP
.B 2
Bad usage or bad input; nothing was run.
.TP
.B 3
The run could not finish; what was done is kept.
.SH FILES
These are under the prefix of the installation, which is /usr for the Debian package.
.TP
.I share/nearmiss/configs
Ready campaigns, such as station.toml.
.TP
.I share/doc/nearmiss
The full manual.
)";

std::string Roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-' || c == '\\') escaped += '\\';
    escaped += c == '\\' ? 'e' : c;
  }
  return escaped;
}

}  // namespace

std::string ManualPage(const std::vector<CommandHelp>& commands) {
  std::string page =
      fmt::format(".TH NEARMISS 1 \"\" \"nearmiss {}\"\n{}", Version(), kManualOpening);
  for (const CommandHelp& command : commands) {
    page += fmt::format(".SS nearmiss {}\n{}.\n", command.name, Roff(command.description));
    for (const ArgumentHelp& argument : command.arguments) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", Roff(argument.name),
                          Roff(argument.kind), Roff(argument.help));
    }
    page += ".PP\n.EX\n";
    for (std::string_view rest = command.example; !rest.empty();)
      page += Roff(Trim(TakeLine(rest))) + "\n";
    page += ".EE\n";
  }
  return page + kManualClosing;
}

std::string Completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += command.name + " ";
    std::string options;
    for (const ArgumentHelp& argument : command.arguments) {
      if (argument.name.starts_with('-')) options += argument.name + " ";
    }
    cases += fmt::format("    {}) words='{}--help' ;;\n", command.name, options);
  }
  return fmt::format(R"(# Completes commands and options, and leaves the rest to file names.
_nearmiss() {{
  local words='' current=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $current == -* ]] || words=''
  ((COMP_CWORD > 1)) || words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _nearmiss nearmiss
)",
                     cases, names);
}

}  // namespace nearmiss::cli
