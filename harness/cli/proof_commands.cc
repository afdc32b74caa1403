#include "harness/cli/command_line.h"

namespace nearmiss {

void AddProofCommands(CommandLine&) {}

}  // namespace nearmiss
