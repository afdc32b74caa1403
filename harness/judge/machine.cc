#include "harness/judge/machine.h"

#include <fmt/chrono.h>
#include <hwy/targets.h>
#include <sys/utsname.h>
#include <tbb/task_arena.h>

#include <fstream>

#include "base/version.h"

namespace nearmiss {
namespace {

std::string Processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown processor";
}

}  // namespace

void RecordEnvironment(Provenance& provenance) {
  utsname system{};
  uname(&system);
  provenance.version = Version();
  provenance.machine = fmt::format("{}, Highway target {}, {} {} on {}", Processor(),
                                   hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()),
                                   system.sysname, system.release, system.machine);
  provenance.threads = tbb::this_task_arena::max_concurrency();
  provenance.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace nearmiss
