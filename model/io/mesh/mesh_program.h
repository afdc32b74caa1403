#pragma once

#include "base/child_process.h"

namespace nearmiss {

/// One of our own programs that prints a mesh file as OBJ.
struct MeshProgram {
  const char* name;
  int seconds;
  const char* task;        ///< What needs it.
  const char* if_missing;  ///< What the user can do.
  const char* failure;     ///< What it means if it fails.
  const char* if_failed;

  /// @throws InputError at `file` if the program is not installed, or fails.
  [[nodiscard]] ToolOutput Run(std::vector<std::string> arguments, const Place& file) const;
};

}  // namespace nearmiss
