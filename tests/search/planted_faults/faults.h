#pragma once

#include "harness/judge/prepared_cell.h"
#include "tests/search/planted_faults/faulty_checkers.h"

namespace nearmiss::test {

/// Any of the three ways to plant it may be empty.
struct Fault {
  std::string name;
  /// Changes the model or the exclusions, which the campaign declares.
  std::function<void(Cell&)> declare = nullptr;
  /// Changes the checker's own copy of the cell, which nothing else sees.
  std::function<void(Cell&)> misread = nullptr;
  std::function<CheckerPointer(CheckerPointer)> wrap = nullptr;
  /// 0 or less wherever the fault can show, and less the nearer that is. It serves only to estimate
  /// the probability of a miss that is too rare to count; no sampler sees it.
  std::function<double(std::span<const double>)> remoteness = nullptr;
};

/// cell.toml, with its sound model.
[[nodiscard]] Campaign SoundCampaign(std::uint64_t seed);

[[nodiscard]] std::vector<Fault> PlantedFaults();

/// Written after the diagnosis of fixes was finished, as a test set for it. Do not tune to them.
[[nodiscard]] std::vector<Fault> HeldOutFaults();

[[nodiscard]] PreparedCell Plant(const Fault& fault, Campaign sound);

}  // namespace nearmiss::test
