#include "harness/scenario/rrt_connect.h"

#include <ompl/base/ProblemDefinition.h>
#include <ompl/base/ScopedState.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/datastructures/NearestNeighborsLinear.h>
#include <ompl/geometric/PathGeometric.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <mutex>

#include "base/transformed.h"

namespace nearmiss {
namespace {

namespace ob = ompl::base;
using VectorState = ob::RealVectorStateSpace::StateType;

PathSearch::Point PointOf(const ob::State* state, const PathSearch& search) {
  const double* values = state->as<VectorState>()->values;
  return {values, values + search.start.size()};
}

class GivenSampler final : public ob::StateSampler {
 public:
  GivenSampler(const ob::StateSpace* space, const PathSearch& search)
      : ob::StateSampler(space), search_(search) {}

  void sampleUniform(ob::State* state) override {
    std::ranges::copy(search_.draw(), state->as<VectorState>()->values);
  }
  // RRT-Connect asks for neither of these.
  void sampleUniformNear(ob::State* state, const ob::State* /*near*/, double /*radius*/) override {
    sampleUniform(state);
  }
  void sampleGaussian(ob::State* state, const ob::State* /*mean*/, double /*spread*/) override {
    sampleUniform(state);
  }

 private:
  const PathSearch& search_;
};

class GivenValidator final : public ob::MotionValidator {
 public:
  GivenValidator(ob::SpaceInformation* space, const PathSearch& search)
      : ob::MotionValidator(space), search_(search) {}

  bool checkMotion(const ob::State* from, const ob::State* to) const override {
    return search_.is_free(PointOf(from, search_), PointOf(to, search_));
  }
  bool checkMotion(const ob::State* from, const ob::State* to,
                   std::pair<ob::State*, double>& last_valid) const override {
    if (checkMotion(from, to)) return true;
    if (last_valid.first != nullptr) si_->copyState(last_valid.first, from);
    last_valid.second = 0;
    return false;
  }

 private:
  const PathSearch& search_;
};

}  // namespace

std::vector<PathSearch::Point> RrtConnect(const PathSearch& search) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { ompl::msg::setLogLevel(ompl::msg::LOG_NONE); });

  const auto space = std::make_shared<ob::RealVectorStateSpace>(search.start.size());
  ob::RealVectorBounds bounds(search.start.size());
  bounds.low = search.lower;
  bounds.high = search.upper;
  space->setBounds(bounds);
  space->setStateSamplerAllocator(
      [&](const ob::StateSpace* of) { return std::make_shared<GivenSampler>(of, search); });
  const auto information = std::make_shared<ob::SpaceInformation>(space);
  // The validator tries both ends of each edge.
  information->setStateValidityChecker([](const ob::State* /*state*/) { return true; });
  information->setMotionValidator(std::make_shared<GivenValidator>(information.get(), search));
  information->setup();

  ob::ScopedState<> start(space);
  ob::ScopedState<> goal(space);
  start = search.start;
  goal = search.goal;
  const auto problem = std::make_shared<ob::ProblemDefinition>(information);
  problem->setStartAndGoalStates(start, goal);
  ompl::geometric::RRTConnect planner(information);
  planner.setProblemDefinition(problem);
  // The default structure picks its pivots at random.
  planner.setNearestNeighbors<ompl::NearestNeighborsLinear>();

  std::int64_t iterations = 0;
  const ob::PlannerTerminationCondition is_spent([&] { return iterations++ > search.iterations; });
  if (planner.solve(is_spent) != ob::PlannerStatus::EXACT_SOLUTION) return {};
  const auto& states =
      problem->getSolutionPath()->as<ompl::geometric::PathGeometric>()->getStates();
  return Transformed(states, [&](const ob::State* state) { return PointOf(state, search); });
}

}  // namespace nearmiss
