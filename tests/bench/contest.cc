#include "tests/bench/contest.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>

namespace nearmiss::bench {
namespace {

constexpr const char* kCounter = "per_configuration";
constexpr double kNotRun = std::numeric_limits<double>::infinity();

/// Keeps each benchmark's least time, since noise only ever adds to one.
class FastestRuns : public benchmark::ConsoleReporter {
 public:
  FastestRuns() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      if (!run.error_occurred)
        seconds_[name] = std::min(Seconds(name), run.counters.at(kCounter).value);
      ConsoleReporter::ReportRuns({run});
    }
  }

  [[nodiscard]] double Seconds(const std::string& name) const {
    return seconds_.contains(name) ? seconds_.at(name) : kNotRun;
  }

 private:
  std::map<std::string, double> seconds_;
};

}  // namespace

void Contest::Add(const std::string& name, std::function<Pass()> prepare) {
  auto pass = std::make_shared<Pass>();
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
  benchmark::RegisterBenchmark(name.c_str(), [pass, prepare = std::move(prepare)](
                                                 benchmark::State& state) {
    if (!*pass) *pass = prepare();
    if (!*pass) return state.SkipWithError("skipped for this cell");
    double configurations = 0;
    for ([[maybe_unused]] const auto iteration : state)
      configurations += static_cast<double>((*pass)());
    state.counters[kCounter] = {configurations,
                                benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
  })->Unit(benchmark::kMillisecond);
}

void Contest::AddMeasured(const std::string& name, std::function<double()> measure) {
  const auto run = [measure = std::move(measure)](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) state.counters[kCounter] = measure();
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->Repetitions(1)
      ->Unit(benchmark::kMillisecond);
}

void Contest::AddRatio(std::string label, std::vector<std::string> numerators,
                       std::string denominator) {
  ratios_.push_back({std::move(label), std::move(numerators), std::move(denominator)});
}

void Contest::Run() {
  FastestRuns runs;
  benchmark::RunSpecifiedBenchmarks(&runs);
  fmt::print("\n{:<66}{:>8}   {}\n", "Time for one configuration", "ratio", "µs / µs");
  for (const Ratio& ratio : ratios_) {
    double above = kNotRun;
    for (const std::string& name : ratio.numerators) above = std::min(above, runs.Seconds(name));
    const double below = runs.Seconds(ratio.denominator);
    if (above == kNotRun || below == kNotRun) continue;
    fmt::print("{:<66}{:>8.2f}   {:.4g} / {:.4g}\n", ratio.label, above / below, 1e6 * above,
               1e6 * below);
  }
}

}  // namespace nearmiss::bench
