#pragma once

#include <algorithm>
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

  [[nodiscard]] double Between(double low, double high) { return low + Next() * (high - low); }
  /// From 0 to `count` - 1.
  [[nodiscard]] std::size_t Below(std::size_t count) {
    return static_cast<std::size_t>(Next() * static_cast<double>(count));
  }
  /// Uniform over the unit sphere.
  [[nodiscard]] Eigen::Vector3d Direction();

  /// Unlike std::shuffle, it is the same with every standard library.
  template <class T>
  void Shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[Below(left)]);
    }
  }

  /// Fills `q` with values drawn uniformly within the joints' limits.
  void Draw(const std::vector<Joint>& joints, std::vector<double>& q);

 private:
  std::array<std::uint64_t, 2> key_;
  std::uint64_t item_;
  std::uint64_t drawn_ = 0;
  std::array<std::uint64_t, 4> words_{};
};

/// `share` of the way from the joint's lower limit to its upper.
[[nodiscard]] inline double ValueAt(const Joint& joint, double share) {
  return std::min(joint.lower + share * (joint.upper - joint.lower), joint.upper);
}

}  // namespace nearmiss
