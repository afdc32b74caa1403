#pragma once

#include <functional>
#include <string>
#include <vector>

namespace nearmiss::bench {

/// Benchmarks whose times are only compared with each other, within one process.
class Contest {
 public:
  /// Does one pass over its configurations, and returns how many there were.
  using Pass = std::function<std::size_t()>;

  /// `prepare` runs once, untimed, and only if the benchmark is selected. If it gives no pass, the
  /// benchmark is skipped.
  void Add(const std::string& name, std::function<Pass()> prepare);

  /// For work that times itself, once. `measure` returns the seconds for one configuration.
  void AddMeasured(const std::string& name, std::function<double()> measure);

  /// A line of the result: the fastest of `numerators`, over `denominator`.
  void AddRatio(std::string label, std::vector<std::string> numerators, std::string denominator);

  /// Runs the selected benchmarks, and prints the ratios of their fastest repetitions.
  void Run();

 private:
  struct Ratio {
    std::string label;
    std::vector<std::string> numerators;
    std::string denominator;
  };
  std::vector<Ratio> ratios_;
};

}  // namespace nearmiss::bench
