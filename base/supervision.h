#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/control.h"

namespace nearmiss {

// Long work stops, and reports its progress, through the functions on this page. They act on the
// Supervise call that the thread works for, so no function in between needs an argument for it.

/// Calls `work` under `control`, together with the TBB tasks that it starts.
void Supervise(const Control& control, const std::function<void()>& work);

/// The same for work that has a result.
template <class Work>
[[nodiscard]] auto Supervised(const Control& control, Work work) {
  std::optional<std::invoke_result_t<Work>> result;
  Supervise(control, [&] { result.emplace(work()); });
  return std::move(*result);
}

/// The caller has asked for a stop.
[[nodiscard]] bool IsStopped();
/// That, or a Deadline has passed.
[[nodiscard]] bool IsCancelled();

/// Every loop that can run for a second calls this. An exception in one TBB task makes the loops of
/// the others return early, so a parallel loop within another must be followed by it too.
/// @throws Cancelled if IsCancelled.
void ThrowIfCancelled();

/// For a wait on a checker, which no deadline ends, so that a hang is still found.
/// @throws Cancelled if IsStopped.
void ThrowIfStopped();

/// Cancels the work that is done during its life, once the time has passed. They do not nest.
class Deadline {
 public:
  /// `seconds` may be infinite.
  explicit Deadline(double seconds);
  ~Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

  /// Lets the one that is alive pass now.
  static void Expire();
};

/// Names what is being done, until the next call.
void BeginStep(std::string step);

/// `share` of the current step is done.
void ShowProgress(double share, std::string detail = {});

/// From now on, a stop is followed by writing what was done.
void KeepWork();

void Warn(const std::string& warning);
void Warn(const std::vector<std::string>& warnings);

}  // namespace nearmiss
