#pragma once

#include <span>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss::exact {

/// Which links have moved from one configuration to the next. At the first, every joint has.
class PoseChange {
 public:
  /// The cell must outlive this.
  explicit PoseChange(const Cell& cell) : cell_(&cell), carriers_(cell.links.size()) {
    for (int link = 1; link < std::ssize(cell.links); ++link) {
      if (RigidRoot(cell, link) != 0) movable_links_.push_back(link);
    }
  }

  void Update(std::span<const double> q) {
    for (const int index : movable_links_) {
      const Link& link = cell_->links[index];
      const bool changed =
          link.motion != Motion::kFixed && (q_.empty() || q[link.joint] != q_[link.joint]);
      carriers_[index] = changed ? index : carriers_[link.parent];
    }
    q_.assign(q.begin(), q.end());
  }

  /// The nearest link, at or above this one, whose own joint has changed; 0 if the link stayed put.
  /// Links with the same carrier have not moved against each other.
  [[nodiscard]] int Carrier(int link) const { return carriers_[link]; }
  [[nodiscard]] bool HasMoved(int link) const { return carriers_[link] != 0; }

  [[nodiscard]] std::span<const double> q() const { return q_; }
  [[nodiscard]] std::span<const int> movable_links() const { return movable_links_; }

 private:
  const Cell* cell_;
  std::vector<int> movable_links_;
  std::vector<int> carriers_;
  std::vector<double> q_;
};

}  // namespace nearmiss::exact
