#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

namespace nearmiss {

/// The work was stopped before it had anything to keep.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("it was interrupted") {}
};

/// How far a long call has come.
struct Progress {
  std::string step;             ///< Such as "Fitting the model".
  std::optional<double> share;  ///< Of this step, from 0 to 1; empty if it is not known.
  std::string detail;           ///< The counts, rate and time left, while sampling.
  /// A stop would now be followed by writing what was done. Until then, ending the process loses
  /// nothing.
  bool keeps_work = false;
};

/// How a caller stops a long call, and hears of it. Any member may be null. The functions are
/// called from any of the call's threads, one at a time.
struct Control {
  /// Set it from another thread or a signal handler. A run or a proof that has begun then writes
  /// what it has done, and returns as unfinished. Any other work throws Cancelled.
  const std::atomic<bool>* stop = nullptr;
  std::function<void(const Progress&)> on_progress = {};
  std::function<void(const std::string&)> on_warning = {};
};

}  // namespace nearmiss
