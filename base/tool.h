#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/input_error.h"

namespace nearmiss {

struct ToolOutput {
  bool succeeded = false;
  std::string out;
  std::string err;  ///< Its last lines, as one; or how it ended, if it said nothing.
};

/// Runs a program that converts the file at `input`, without a shell. Empty if it is not installed.
/// @throws InputError if it runs for more than `seconds`, or prints more than `most_bytes`.
[[nodiscard]] std::optional<ToolOutput> RunTool(const std::vector<std::string>& command,
                                                const Place& input, int seconds,
                                                std::size_t most_bytes);

/// One of the programs that are installed with nearmiss: beside this program, or beside the library
/// that holds this code, or in that library's ../bin. Failing those, its name, for the PATH.
[[nodiscard]] std::string OwnProgram(const std::string& name);

/// Waits for a child of this process to end, and returns its wait status.
int Reap(int child);

}  // namespace nearmiss
