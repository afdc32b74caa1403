#pragma once

#include "harness/scenario/motion_plan.h"
#include "harness/scenario/route.h"
#include "oracles/runtime/runtime_checker.h"

namespace nearmiss {

struct Replan {
  enum class Result : std::uint8_t { kVerified, kRefused, kNotFound, kImpossible };

  Result result = Result::kImpossible;
  Route::Points points = {};
  double seconds = 0;  ///< Of this thread's processor time, without the oracle's.
};

/// Plans on the model, as a controller would: a path is free if it keeps the slowing distance in
/// the worst case. An instance serves one thread, and copies share the model.
class Replanner {
 public:
  /// The settings must outlive this.
  Replanner(const ScenarioCell& scenario_cell, const MotionSettings& settings);

  /// Here and below, `scenario_cell` must be like the one given to the constructor.
  [[nodiscard]] bool IsFree(const ScenarioCell& scenario_cell, const Route::Points& points);

  /// It moves only the robots that have to, and has the oracle verify the path.
  [[nodiscard]] Replan Plan(const ScenarioCell& scenario_cell, const std::vector<double>& start,
                            const std::vector<double>& goal, RandomStream& random);

 private:
  [[nodiscard]] bool IsLineFree(const ScenarioCell& scenario_cell, const std::vector<double>& from,
                                const std::vector<double>& to, double coarseness = 1);
  [[nodiscard]] Route::Points Search(const ScenarioCell& scenario_cell,
                                     const std::vector<double>& start,
                                     const std::vector<double>& goal, RandomStream& random);

  const MotionSettings& settings_;
  runtime::RuntimeChecker checker_;
  double resolution_;  ///< The most that a pair travels between two poses that are tried.
  std::vector<double> batch_;
};

/// This thread's processor time.
[[nodiscard]] double ThreadSeconds();

}  // namespace nearmiss
