// Usage: nearmiss_oracle_alone CAMPAIGN COUNT
// Puts random configurations to the oracle on one thread, for scripts/benchmark-engines.

#include <iostream>
#include <random>
#include <string>

#include "harness/api/oracle.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: nearmiss_oracle_alone CAMPAIGN COUNT");
  nearmiss::harness::Oracle oracle(nearmiss::harness::LoadCell({argv[1]}));
  const std::vector<nearmiss::Joint>& joints = oracle.cell().joints;
  std::mt19937_64 random;
  std::vector<double> q(joints.size());
  long hazards = 0;
  for (long left = std::stol(argv[2]); left > 0; --left) {
    for (std::size_t j = 0; j < q.size(); ++j)
      q[j] = std::uniform_real_distribution(joints[j].lower, joints[j].upper)(random);
    if (oracle.Query(q).readings[nearmiss::kNominal].raised) ++hazards;
  }
  std::cout << hazards << " hazards\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
