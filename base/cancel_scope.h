#pragma once

#include <functional>
#include <stdexcept>
#include <utility>

namespace nearmiss {

/// The work was dropped because the run is ending. It is no fault of a checker.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("it was interrupted") {}
};

/// While it lives, this thread's calls to child processes throw Cancelled once a callback is true.
class CancelScope {
 public:
  /// `is_late` is polled only between answers, so that a hang in progress is still detected.
  CancelScope(std::function<bool()> is_stopped, std::function<bool()> is_late)
      : is_stopped_(std::move(is_stopped)),
        is_late_(std::move(is_late)),
        outer_(std::exchange(current_, this)) {}
  ~CancelScope() { current_ = outer_; }
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;

  static void WhileWaiting() {
    if (current_ != nullptr && current_->is_stopped_()) throw Cancelled();
  }
  static void BetweenAnswers() {
    if (current_ != nullptr && current_->is_late_()) throw Cancelled();
  }

 private:
  static inline thread_local const CancelScope* current_ = nullptr;
  std::function<bool()> is_stopped_;
  std::function<bool()> is_late_;
  const CancelScope* outer_;
};

}  // namespace nearmiss
