#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "base/control.h"

namespace nearmiss::python {

/// Does one long call of the library on another thread, so that the calling thread is free for all
/// that needs Python: the checker, warnings, progress and signals. No other thread takes the GIL.
class Supervisor {
 public:
  /// `listener` has the methods of `_native.Listener`. 0 threads means all cores.
  Supervisor(pybind11::object listener, int threads);

  /// The first Python exception stops the work, and is raised once that has ended. Call it once.
  void Run(const std::function<void(const Control&)>& work);

  /// From the work's threads: has the calling thread do `job`, with the GIL, and waits for that.
  /// @throws Cancelled once the work is to stop.
  void Dispatch(const std::function<void()>& job);

  /// In a job: stops the work for the exception that is being handled.
  void Fail();
  [[nodiscard]] bool HasFailed() const { return stop_; }

 private:
  struct Request {
    const std::function<void()>& job;
    bool is_done = false;
  };

  /// Waits for a request, or until signals are due to be looked for. Returns false at the end.
  bool ServeOnce();
  void Attempt(const std::function<void()>& job);

  pybind11::object listener_;
  int threads_;
  std::atomic<bool> stop_ = false;
  std::exception_ptr python_error_;

  std::mutex mutex_;  ///< For all that follows.
  std::condition_variable asked_;
  std::condition_variable answered_;
  std::deque<Request*> requests_;
  std::deque<std::string> warnings_;
  std::optional<Progress> progress_;
  bool has_ended_ = false;
};

/// Text that came from users' files need not be UTF-8.
[[nodiscard]] pybind11::str ToText(std::string_view text);

}  // namespace nearmiss::python
