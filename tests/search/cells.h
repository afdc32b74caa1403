#pragma once

#include <gmock/gmock.h>

#include <numbers>

#include "harness/judge/judge.h"
#include "tests/support/scratch.h"

// Small cells whose answers are known in closed form.

namespace nearmiss::test {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// A ball of radius 0.1 slides up z towards a roof. Their distance is 0.8 - q.
inline const std::string kBallUnderRoof = R"(
  obstacle = [{ name = "roof", box = [1, 1, 1], xyz = [0, 0, 1.4] }]
  [[robot]]
  name = "r"
  dh = [{ link = "ball", type = "prismatic", limits = [0, 1], parts = [{ sphere = 0.1 }], model = [{ sphere = 0.1 }] }]
)";

/// A probe that flies and turns freely around a ball of radius 0.05 at the origin. Its `keys` give
/// its shapes. The robot is far off, and its joint, the first, is idle.
inline std::string FlyingProbe(const std::string& keys) {
  return R"(
    robot = [{ name = "r", xyz = [9, 0, 0], dh = [{ limits = [-1, 1] }] }]
    obstacle = [{ name = "ball", sphere = 0.05 }]
    [[payload]]
    name = "probe"
    free = { x = [-1, 1], y = [-1, 1], z = [-1, 1] }
  )" + keys +
         "\n";
}

inline std::string SamplerTable(const std::string& kind, const std::string& keys) {
  return "\n[[sampler]]\nkind = '" + kind + "'\n" + keys + "\n";
}

/// Every unit of one sampler.
inline std::vector<JudgedUnit> JudgeAll(const PreparedCell& prepared, int index = 0) {
  const std::unique_ptr<Sampler> sampler = MakeSampler(prepared.campaign, index);
  Judge judge(prepared);
  std::vector<JudgedUnit> units(sampler->units());
  for (std::int64_t unit = 0; unit < sampler->units(); ++unit)
    units[unit] = judge.JudgeUnit(*sampler, index, unit);
  return units;
}

inline std::vector<std::vector<double>> SamplesOf(const std::vector<JudgedUnit>& units) {
  std::vector<std::vector<double>> samples;
  for (const JudgedUnit& unit : units) {
    for (std::size_t i = 0; i < unit.size(); ++i) {
      samples.emplace_back(unit.configurations()[i].begin(), unit.configurations()[i].end());
    }
  }
  return samples;
}

}  // namespace nearmiss::test
