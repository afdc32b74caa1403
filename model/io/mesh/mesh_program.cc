#include "model/io/mesh/mesh_program.h"

#include <fmt/core.h>
#include "model/io/limits.h"

namespace nearmiss {

ToolOutput MeshProgram::Run(std::vector<std::string> arguments, const Place& file) const {
  arguments.insert(arguments.begin(), OwnProgram(name));
  std::optional<ToolOutput> output = RunTool(arguments, file, seconds, kLargestMeshFile);
  if (!output) {
    throw InputError(file, fmt::format("{} needs the program {}, which is neither beside nearmiss "
                                       "nor on the PATH; {}",
                                       task, name, if_missing));
  }
  if (!output->succeeded)
    throw InputError(file, fmt::format("{} ({}); {}", failure, output->err, if_failed));
  return std::move(*output);
}

}  // namespace nearmiss
