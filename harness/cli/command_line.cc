#include "harness/cli/command_line.h"

#include "base/quoting.h"

namespace nearmiss::cli {

void PrintPage(const std::filesystem::path& page, std::ostream& out) {
  out << "\nReport: " << Printable(page.string()) << "\n";
}

ExitCode Conclude(const harness::RunResult& result, bool is_shard, std::ostream& out) {
  out << result.text;
  PrintPage(result.folder / "report.html", out);
  if (result.finished()) return ExitIf(is_shard || result.accepted());
  throw std::runtime_error("the run is unfinished: " + result.stop_reason);
}

}  // namespace nearmiss::cli
