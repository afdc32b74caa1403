#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace nearmiss {

/// Adds `count` to one of the counters that all ranks share, and returns what it was. They start at
/// 0. One thread at a time may call it.
using TakeNumbers = std::function<std::int64_t(std::int64_t counter, std::int64_t count)>;

/// The processes that mpirun started together, or this one alone. Every rank must make the same
/// calls, in the same order.
class MpiGroup {
 public:
  /// Unless it `joins`, it is alone.
  /// @throws InputError if there are several, and this build has no MPI.
  explicit MpiGroup(bool joins);
  ~MpiGroup() { Leave(); }
  MpiGroup(const MpiGroup&) = delete;
  MpiGroup& operator=(const MpiGroup&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Gives every rank the bytes of rank 0.
  void Broadcast(std::string& bytes) const;
  /// Waits for all, and gives them the text of the first rank that has one, if any has.
  [[nodiscard]] std::string FirstOf(const std::string& text) const;
  /// Calls `work` on every rank. If this one is alone, the function that it gets is empty.
  void WithCounters(const std::function<void(const TakeNumbers&)>& work) const;
  /// After this each rank is on its own.
  void Leave();

 private:
  int rank_ = 0;
  int size_ = 1;
  bool is_joined_ = false;
};

}  // namespace nearmiss
