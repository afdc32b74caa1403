#include "harness/cli/command_line.h"

#include <iostream>
#include "base/quoting.h"

namespace nearmiss::cli {

void PrintWarning(const std::string& warning) {
  std::cerr << "warning: " << Printable(warning) << "\n";
}

void PrintPage(const std::filesystem::path& page) {
  std::cout << "\nReport: " << Printable(page.string()) << "\n";
}

ExitCode Conclude(const harness::RunResult& result, bool is_shard) {
  std::cout << result.text;
  PrintPage(result.folder / "report.html");
  if (result.finished()) return ExitIf(is_shard || result.accepted());
  std::cerr << "error: the run is unfinished: " << PrintableLines(result.stop_reason);
  return kExitUnfinished;
}

}  // namespace nearmiss::cli
