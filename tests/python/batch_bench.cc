// Usage: nearmiss_batch_bench CAMPAIGN COUNT
// For each line of its input, judges one batch with the C++ library, and prints the processor's
// seconds, the clock's, and the number of hazards.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <iostream>

#include "harness/api/oracle.h"

int main(int argc, char** argv) try {
  namespace harness = nearmiss::harness;
  if (argc != 3) throw std::invalid_argument("usage: nearmiss_batch_bench CAMPAIGN COUNT");
  const harness::LoadedCell loaded = harness::LoadCell({argv[1]});
  const harness::Oracle oracle(loaded);
  const std::vector<double> q =
      harness::DrawConfigurations(loaded.cell, std::stoul(argv[2]), loaded.seed);
  for (std::string line; std::getline(std::cin, line);) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t ticks = std::clock();
    const std::vector<nearmiss::Truth> truths = oracle.QueryBatch(q);
    const double processor = static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC;
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    const auto hazards = std::ranges::count_if(truths, [](const nearmiss::Truth& truth) {
      return truth.readings[nearmiss::kNominal].raised;
    });
    std::cout << processor << " " << wall.count() << " " << hazards << "\n" << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
