#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// Tells apart the branches of a closed chain: the ways, such as elbow up and elbow down, in which
/// its arms can hold a payload at one pose. Singular poses lie between them. Threads may share it.
class Branches {
 public:
  explicit Branches(const Cell& cell);

  /// A + or a - for each of `names()`.
  [[nodiscard]] std::string Of(const Cell& cell, std::span<const double> q) const;
  /// What each sign is of, in words.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  /// At this angle, and half a turn on, a few joints in a row lose a direction of motion, whatever
  /// the others do: an elbow is straight, or two axes of a wrist are in line.
  struct Fold {
    int joint;
    double angle;
  };
  /// The joints from a holder up to the link that carries both holders.
  struct HoldingArm {
    int holder;
    int ancestor;
  };

  void AddArm(const Cell& cell, const HoldingArm& arm);

  std::vector<Fold> folds_;
  /// Arms of six joints, whose Jacobian's determinant also tells the shoulder's side.
  std::vector<HoldingArm> square_arms_;
  std::vector<std::string> names_;
};

}  // namespace nearmiss
