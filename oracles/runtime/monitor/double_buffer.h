// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <atomic>
#include <utility>

namespace nearmiss::runtime {

/// Hands whole values from one writing thread to one reading thread. Neither locks or waits for the
/// other, and a read gives the newest value that is not being overwritten.
template <class T>
class DoubleBuffer {
 public:
  /// Until the first write, a read gives `first`.
  DoubleBuffer(T first, T second) : slots_{std::move(first), std::move(second)} {}

  void Write(const T& value) {
    // Takes the slot that the reader is not in, and sends later reads to the other.
    const unsigned taken = Change([](unsigned state) {
      if ((state & kReading) == 0) return state;
      return (state & ~kNewest) | ((state & kReadersSlot) != 0 ? kNewest : 0);
    });
    slots_[(taken & kNewest) ^ kNewest] = value;
    state_.fetch_xor(kNewest, std::memory_order_acq_rel);
  }

  void Read(T& value) {
    const unsigned taken = Change([](unsigned state) {
      return (state & kNewest) != 0 ? kNewest | kReading | kReadersSlot : kReading;
    });
    value = slots_[taken & kNewest];
    state_.fetch_and(~kReading, std::memory_order_acq_rel);
  }

 private:
  static constexpr unsigned kNewest = 1;
  static constexpr unsigned kReading = 2;
  static constexpr unsigned kReadersSlot = 4;
  static_assert(std::atomic<unsigned>::is_always_lock_free);

  /// Returns the new state.
  template <class Next>
  unsigned Change(Next next) {
    unsigned state = state_.load(std::memory_order_relaxed);
    while (!state_.compare_exchange_weak(state, next(state), std::memory_order_acq_rel)) {
    }
    return next(state);
  }

  std::array<T, 2> slots_;
  std::atomic<unsigned> state_ = 0;
};

}  // namespace nearmiss::runtime
