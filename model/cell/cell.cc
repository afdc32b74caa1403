// SPDX-License-Identifier: MIT
#include "model/cell/cell.h"

#include <algorithm>
#include <cmath>

namespace nearmiss {

PoseError::Size PoseError::At(double value) const {
  if (repeats) {
    const double period = rows.back().value - rows.front().value;
    value -= period * std::floor((value - rows.front().value) / period);
  }
  const auto after = std::ranges::upper_bound(rows, value, {}, &Row::value);
  if (after == rows.begin()) return rows.front().size;
  if (after == rows.end()) return rows.back().size;
  const Row& before = *(after - 1);
  const double share = (value - before.value) / (after->value - before.value);
  return {std::lerp(before.size.shift, after->size.shift, share),
          std::lerp(before.size.turn, after->size.turn, share)};
}

PoseError::Size PoseError::Most() const { return Most(rows.front().value, rows.back().value); }

PoseError::Size PoseError::Most(double lower, double upper) const {
  Size most = At(lower);
  const auto include = [&](const Size& size) {
    most = {std::max(most.shift, size.shift), std::max(most.turn, size.turn)};
  };
  include(At(upper));
  const bool wraps = repeats && (lower < rows.front().value || upper > rows.back().value);
  for (const Row& row : rows) {
    if (wraps || (row.value >= lower && row.value <= upper)) include(row.size);
  }
  return most;
}

bool HasDeflection(const Cell& cell) {
  const auto flexes = [](const Link& link) {
    return link.flex.play > 0 || link.flex.compliance > 0 || link.flex.strain > 0 ||
           link.flex.boom.has_value() || !link.flex.pose_errors.empty();
  };
  const auto shifts = [](const Body& body) { return body.fixed_deflection > 0; };
  const auto overrides = [](const Pair& pair) { return pair.deflection.value_or(0) > 0; };
  return std::ranges::any_of(cell.links, flexes) || std::ranges::any_of(cell.bodies, shifts) ||
         std::ranges::any_of(cell.pairs, overrides);
}

std::vector<ActingError> PoseErrorsOn(const Cell& cell, int link) {
  using Kind = PoseError::Kind;
  std::vector<ActingError> acting;
  for (int above = link; above > 0; above = cell.links[above].parent) {
    for (const PoseError& error : cell.links[above].flex.pose_errors) {
      const int parent = cell.links[above].parent;
      const int frame = error.is_above_joint ? parent : above;
      if (error.kind != Kind::kFromBase) {
        // A link that deforms also moves what it carries against its own body.
        acting.push_back({&error, above, frame, error.kind == Kind::kFromParent ? frame : parent});
        continue;
      }
      const auto is_of_table = [&](const PoseError& other) { return other.table == error.table; };
      if (std::ranges::any_of(acting, [&](const ActingError& a) { return is_of_table(*a.error); }))
        continue;
      // Only below the last fork towards a link of this table do all bodies share this motion.
      int fork = above;
      for (int other = above + 1; other < std::ssize(cell.links); ++other) {
        if (std::ranges::any_of(cell.links[other].flex.pose_errors, is_of_table))
          fork = std::max(fork, CommonAncestor(cell, link, other));
      }
      acting.push_back({&error, above, frame, fork});
    }
  }
  return acting;
}

int RigidRoot(const Cell& cell, int link) {
  while (link != 0 && cell.links[link].motion == Motion::kFixed) link = cell.links[link].parent;
  return link;
}

int CommonAncestor(const Cell& cell, int link_a, int link_b) {
  while (link_a != link_b) {
    int& later = link_a > link_b ? link_a : link_b;
    later = cell.links[later].parent;
  }
  return link_a;
}

std::vector<double> ZeroPose(const Cell& cell) {
  std::vector<double> q;
  q.reserve(cell.joints.size());
  for (const Joint& joint : cell.joints) q.push_back(std::clamp(0.0, joint.lower, joint.upper));
  return q;
}

}  // namespace nearmiss
