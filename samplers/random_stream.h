#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// Counter-based random numbers (Philox): the same three arguments give the same stream anywhere.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t purpose, std::uint64_t item)
      : key_{seed, purpose}, item_(item) {}

  /// In [0, 1).
  [[nodiscard]] double Next();

  /// Fills `q` with values drawn uniformly within the joints' limits.
  void Draw(const std::vector<Joint>& joints, std::vector<double>& q);

 private:
  std::array<std::uint64_t, 2> key_;
  std::uint64_t item_;
  std::uint64_t drawn_ = 0;
  std::array<std::uint64_t, 4> words_{};
};

}  // namespace nearmiss
