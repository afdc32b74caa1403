#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "oracles/api/reading.h"

namespace nearmiss {

/// The checker's distance between two bodies, in metres. The names are the cell's, such as
/// "left/wrist"; the robot's name may be left out where only one robot has such a link.
struct NamedDistance {
  double distance = 0;
  std::string body_a;
  std::string body_b;
};

/// What a checker says of one configuration: whether it alarms, its least distance, or distances of
/// named pairs. A distance at or below the campaign's margin is an alarm.
using CheckAnswer = std::variant<bool, double, std::vector<NamedDistance>>;

/// Its argument has one value for each of the cell's joints.
using CheckFunction = std::function<CheckAnswer(std::span<const double> q)>;

/// It answers each of one or more configurations, in order.
using BatchFunction = std::function<std::vector<CheckAnswer>(Configurations q)>;

/// A checker under test that is a function of the calling program. It runs in that program, on any
/// of the run's threads. An exception or a NaN from it is a finding, but a crash or a hang is not
/// caught.
struct CallableChecker {
  /// Goes into the verdict and the log. Put a version in it: a run is resumed or merged only under
  /// the same name, and nothing else can tell that the function has changed.
  std::string name;
  CheckFunction check;
  /// Its answer with an allowance for deflection. Without it, `check` is judged in both envelopes.
  CheckFunction check_worst_case = {};
  /// It lists every pair that alarms, so masked misses can be counted.
  bool names_all_pairs = false;
  /// Several threads may call it at once. Otherwise they take turns.
  bool is_thread_safe = false;
  /// Each takes the place of the function above for one configuration.
  BatchFunction check_batch = {};
  BatchFunction check_batch_worst_case = {};
  /// For a checker that is bound to one thread. It gets a job that calls the functions, and returns
  /// once it has had it done there. After a stop it may throw Cancelled, done or not.
  std::function<void(const std::function<void()>& job)> dispatch = {};

  [[nodiscard]] bool HasWorstCase() const { return check_worst_case || check_batch_worst_case; }
};

}  // namespace nearmiss
