#include "harness/cli/command_line.h"

namespace nearmiss {

void AddInitCommand(CommandLine&) {}

}  // namespace nearmiss
