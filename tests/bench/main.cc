#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "harness/load/campaign_file.h"
#include "tests/bench/workload.h"

namespace nearmiss::bench {
namespace {

int Main(int argc, char** argv) {
  CLI::App app("Times nearmiss against FCL and CGAL on one core, on the same configurations.");
  app.footer("Google Benchmark's flags apply too, such as --benchmark_filter=oracle.");
  app.allow_extras();
  std::string file;
  std::vector<std::string> overrides;
  std::size_t count = 1024;
  std::int64_t sweep_bases = 16;
  std::int64_t audits = 0;
  std::size_t triangles = 0;
  bool skips_agreement = false;
  app.add_option("campaign", file, "Any campaign file");
  app.add_option("--load", triangles, "Instead, times the loading of a mesh of this many triangles")
      ->check(CLI::PositiveNumber);
  app.add_option("--set", overrides, "Overrides a key of it")->allow_extra_args(false);
  app.add_option("--configurations", count, "How many uniform ones to draw")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--sweep-bases", sweep_bases, "How many bases the timed sweep has")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--audit", audits,
                 "Instead of timing, has the auditor re-judge this many close pairs");
  app.add_flag("--skip-agreement", skips_agreement, "Does not compare the answers first");
  CLI11_PARSE(app, argc, argv);
  benchmark::Initialize(&argc, argv);
  if (triangles > 0) {
    CompareLoading(triangles);
    return 0;
  }
  if (file.empty()) return app.exit(CLI::RequiredError("campaign"));

  const Workload workload(ReadCampaign(file, {overrides}).front(), count);
  if (audits > 0) {
    AuditClosePairs(workload.prepared, audits);
    return 0;
  }
  if (!skips_agreement && !CheckAgreement(workload)) return 1;
  Contest contest;
  AddOracleBenchmarks(workload, contest);
  AddCheckerBenchmarks(workload, contest);
  AddSplineBenchmarks(workload, contest);
  AddCampaignBenchmarks(workload, sweep_bases, contest);
  AddWholeRunBenchmark(workload, file, overrides, contest);
  contest.Run();
  return 0;
}

}  // namespace
}  // namespace nearmiss::bench

int main(int argc, char** argv) {
  try {
    return nearmiss::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
