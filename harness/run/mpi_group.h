#pragma once

#include <string>
#include <vector>

namespace nearmiss {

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
  /// After this each rank is on its own.
  void Leave();

 private:
  int rank_ = 0;
  int size_ = 1;
  bool is_joined_ = false;
};

}  // namespace nearmiss
