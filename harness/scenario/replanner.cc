#include "harness/scenario/replanner.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <set>

#include "base/transformed.h"
#include "harness/scenario/rrt_connect.h"

namespace nearmiss {
namespace {

// Metres. With thresholds near zero the oracle, not the spacing of poses, is what keeps a path
// safe.
constexpr double kFinestPlanningStep = 5e-3;
constexpr std::size_t kPlanningBatch = 64;
// Of a joint's range. Draws lie within this of the straight line at first, and further with each,
// so that a short detour is found before a long one.
constexpr double kFirstSpread = 0.01;
constexpr double kSpreadGrowth = 1.03;
// Of the resolution, for each search in turn until a path holds.
constexpr std::array<double, 4> kCoarsenesses = {8, 8, 3, 1};

Cell PlanningCell(const ScenarioCell& scenario_cell, const MonitorSettings& monitor) {
  Cell cell = scenario_cell.cell();
  const std::vector<double> slow = scenario_cell.LimitsOf(monitor, Level::kSlow);
  for (std::size_t index = 0; index < cell.pairs.size(); ++index) {
    Pair& pair = cell.pairs[index];
    pair.margin = std::max(slow[index], pair.clearance);
    pair.excluded |= scenario_cell.clearances()[index] < 0;
  }
  return cell;
}

/// All the joints of each robot that has somewhere to go.
std::vector<int> JointsToPlan(const Cell& cell, const std::vector<double>& start,
                              const std::vector<double>& goal) {
  const auto robot_of = [&](std::size_t j) {
    return cell.joints[j].name.substr(0, cell.joints[j].name.find('/'));
  };
  std::set<std::string> robots;
  for (std::size_t j = 0; j < start.size(); ++j) {
    if (start[j] != goal[j]) robots.insert(robot_of(j));
  }
  return IndicesWhere(start.size(), [&](int j) { return robots.contains(robot_of(j)); });
}

}  // namespace

double ThreadSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

Replanner::Replanner(const ScenarioCell& scenario_cell, const MotionSettings& settings)
    : settings_(settings),
      checker_(PlanningCell(scenario_cell, settings.monitor), settings.monitor.envelope),
      resolution_(kInfinity) {
  for (const ClassSettings& checks : settings.monitor.classes) {
    resolution_ = std::min(resolution_, std::max(2 * checks.thresholds.slow, kFinestPlanningStep));
  }
}

bool Replanner::IsLineFree(const ScenarioCell& scenario_cell, const std::vector<double>& from,
                           const std::vector<double>& to, double coarseness) {
  const auto steps = static_cast<std::size_t>(scenario_cell.oracle().Travel(from, to) /
                                              (coarseness * resolution_)) +
                     1;
  // Each batch is spread along the whole line, so that the first finds most blockages.
  const std::size_t batches = steps / kPlanningBatch + 1;
  std::array<bool, kPlanningBatch> alarms{};
  for (std::size_t first = 0; first < batches; ++first) {
    batch_.clear();
    for (std::size_t step = first; step <= steps; step += batches) {
      const double share = static_cast<double>(step) / static_cast<double>(steps);
      for (std::size_t j = 0; j < from.size(); ++j) {
        batch_.push_back(from[j] + share * (to[j] - from[j]));
      }
    }
    const std::span<bool> raised(alarms.data(), batch_.size() / from.size());
    checker_.Screen({batch_, from.size()}, kWorstCase, raised);
    if (std::ranges::count(raised, true) > 0) return false;
  }
  return true;
}

bool Replanner::IsFree(const ScenarioCell& scenario_cell, const Route::Points& points) {
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (!IsLineFree(scenario_cell, points[i - 1], points[i])) return false;
  }
  return true;
}

Route::Points Replanner::Search(const ScenarioCell& scenario_cell, const std::vector<double>& start,
                                const std::vector<double>& goal, RandomStream& random) {
  if (IsLineFree(scenario_cell, start, goal)) return {start, goal};
  const std::vector<int> joints = JointsToPlan(scenario_cell.cell(), start, goal);
  PathSearch search;
  for (const int j : joints) {
    const Spread range = SoftRange(scenario_cell.cell().joints[j], settings_.monitor);
    search.lower.push_back(std::min({range.low, start[j], goal[j]}));
    search.upper.push_back(std::max({range.high, start[j], goal[j]}));
    search.start.push_back(start[j]);
    search.goal.push_back(goal[j]);
  }
  const auto whole = [&](const PathSearch::Point& point) {
    std::vector<double> q = start;
    for (std::size_t i = 0; i < joints.size(); ++i) q[joints[i]] = point[i];
    return q;
  };
  double spread = kFirstSpread;
  search.draw = [&] {
    spread = std::min(spread * kSpreadGrowth, 1.0);
    const double share = random.Next();
    PathSearch::Point point(joints.size());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      const double center = std::lerp(search.start[i], search.goal[i], share);
      const double width = spread * (search.upper[i] - search.lower[i]);
      point[i] = std::lerp(std::max(center - width, search.lower[i]),
                           std::min(center + width, search.upper[i]), random.Next());
    }
    return point;
  };
  search.iterations = settings_.replan_iterations;

  // Few of a tree's edges end up in the path, so they are tried coarsely, and only the path finely.
  for (const double coarseness : kCoarsenesses) {
    search.is_free = [&](const PathSearch::Point& from, const PathSearch::Point& to) {
      return IsLineFree(scenario_cell, whole(from), whole(to), coarseness);
    };
    const std::vector<PathSearch::Point> found = RrtConnect(search);
    if (found.empty()) break;
    Route::Points points = {start};
    for (std::size_t at = 0, next = found.size() - 1; next > at; --next) {
      if (!IsLineFree(scenario_cell, points.back(), whole(found[next]))) continue;
      points.push_back(whole(found[next]));
      if (next + 1 == found.size()) return points;
      at = next;
      next = found.size();
    }
  }
  return {};
}

Replan Replanner::Plan(const ScenarioCell& scenario_cell, const std::vector<double>& start,
                       const std::vector<double>& goal, RandomStream& random) {
  if (!IsLineFree(scenario_cell, start, start) || !IsLineFree(scenario_cell, goal, goal)) return {};
  const double began = ThreadSeconds();
  Replan replan{Replan::Result::kNotFound, Search(scenario_cell, start, goal, random)};
  replan.seconds = ThreadSeconds() - began;
  if (replan.points.empty()) return replan;
  JointPath path;
  for (const std::vector<double>& q : replan.points) {
    path.Add(static_cast<double>(path.times.size()), q);
  }
  const auto truths = scenario_cell.oracle().Judge(
      path, {.limits = scenario_cell.clearances(), .time_resolution = kInfinity});
  replan.result = truths[kNominal].clear_until || truths[kWorstCase].clear_until
                      ? Replan::Result::kRefused
                      : Replan::Result::kVerified;
  return replan;
}

}  // namespace nearmiss
