// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <vector>

#include "oracles/api/reading.h"
#include "oracles/runtime/mechanism.h"

namespace nearmiss::runtime {

/// Configurations that the kernels take at once: enough that the few in which a pair is near still
/// fill a vector, and few enough that their poses stay in the cache.
constexpr std::size_t kBlockSize = 256;

/// One number for each configuration of a block. The spare vector at the end takes padding, and
/// keeps rows from sharing cache sets.
struct alignas(64) Row : std::array<double, kBlockSize + 8> {};

/// The poses and allowances of up to kBlockSize configurations, stored side by side.
class Block {
 public:
  /// Twelve rows: the rotation by columns, then the position.
  using PoseRows = std::array<Row, 12>;

  explicit Block(const Mechanism& mechanism);

  /// Computes every pose, and every allowance if asked to. Allocates nothing.
  /// @throws std::invalid_argument for a value that is NaN or beyond kLargestJointValue.
  void Load(const Mechanism& mechanism, Configurations q, bool with_allowances);

  [[nodiscard]] Eigen::Isometry3d Pose(int frame, std::size_t i) const;
  [[nodiscard]] double Allowance(const Mechanism::Allowance& allowance, std::size_t i) const {
    return allowance.constant + rows[allowance.row_a][i] + rows[allowance.row_b][i];
  }

  std::size_t size = 0;
  std::vector<Row> values;  ///< For each frame, its joint's.
  std::vector<PoseRows> poses;
  std::vector<Row> rows;
};

/// Calls `visit(first, block)` for each run of up to kBlockSize configurations.
template <class Visit>
void ForEachBlock(Configurations q, Visit visit) {
  for (std::size_t first = 0; first < q.size(); first += kBlockSize) {
    const std::size_t count = std::min(kBlockSize, q.size() - first);
    visit(first, Configurations{q.values.subspan(first * q.joints, count * q.joints), q.joints});
  }
}

}  // namespace nearmiss::runtime
