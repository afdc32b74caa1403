// SPDX-License-Identifier: MIT
#include "oracles/runtime/hull_support.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace nearmiss::runtime {
namespace {

constexpr int kMostCellsAlongAnEdge = 16;

}  // namespace

HullSupport::HullSupport(std::vector<Eigen::Vector3d> points)
    : points_(std::move(points)),
      side_(std::clamp(static_cast<int>(std::sqrt(points_.size()) / 2), 1, kMostCellsAlongAnEdge)) {
  for (int face = 0; face < 6; ++face) {
    for (int row = 0; row < side_; ++row) {
      for (int column = 0; column < side_; ++column) AddCell(face, row, column);
    }
  }
}

void HullSupport::AddCell(int face, int row, int column) {
  const int axis = face / 2;
  Eigen::Matrix<double, 4, 3> corners;
  for (int corner = 0; corner < 4; ++corner) {
    const int down = row + corner / 2;
    const int across = column + corner % 2;
    corners(corner, axis) = face % 2 == 0 ? 1 : -1;
    corners(corner, (axis + 1) % 3) = 2.0 * down / side_ - 1;
    corners(corner, (axis + 2) % 3) = 2.0 * across / side_ - 1;
  }
  // A point that is no farther than another along all four corners is no farther in between.
  std::vector<std::pair<Eigen::Array4d, int>> kept;
  for (int index = 0; index < std::ssize(points_); ++index) {
    const Eigen::Array4d heights = corners * points_[index];
    if (std::ranges::any_of(kept,
                            [&](const auto& other) { return (heights <= other.first).all(); }))
      continue;
    std::erase_if(kept, [&](const auto& other) { return (other.first <= heights).all(); });
    kept.emplace_back(heights, index);
  }
  for (const auto& [heights, index] : kept) candidates_.push_back(index);
  starts_.push_back(static_cast<int>(candidates_.size()));
}

const Eigen::Vector3d& HullSupport::Farthest(const Eigen::Vector3d& direction) const {
  Eigen::Index axis = 0;
  const double longest = direction.cwiseAbs().maxCoeff(&axis);
  if (!(longest > 0)) return points_.front();
  const auto step = [&](Eigen::Index other) {
    return std::min(static_cast<int>((direction[other % 3] / longest + 1) / 2 * side_), side_ - 1);
  };
  const auto cell = ((2 * axis + (direction[axis] < 0 ? 1 : 0)) * side_ + step(axis + 1)) * side_ +
                    step(axis + 2);

  int farthest = candidates_[starts_[cell]];
  double height = points_[farthest].dot(direction);
  for (int i = starts_[cell] + 1; i < starts_[cell + 1]; ++i) {
    const double other = points_[candidates_[i]].dot(direction);
    farthest = other > height ? candidates_[i] : farthest;
    height = std::max(other, height);
  }
  return points_[farthest];
}

}  // namespace nearmiss::runtime
