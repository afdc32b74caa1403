// SPDX-License-Identifier: MIT
#include "model/cell/cell.h"

#include <algorithm>

namespace nearmiss {

bool HasDeflection(const Cell& cell) {
  const auto flexes = [](const Link& link) {
    return link.flex.play > 0 || link.flex.compliance > 0 || link.flex.strain > 0 ||
           link.flex.boom.has_value();
  };
  const auto shifts = [](const Body& body) { return body.fixed_deflection > 0; };
  const auto overrides = [](const Pair& pair) { return pair.deflection.value_or(0) > 0; };
  return std::ranges::any_of(cell.links, flexes) || std::ranges::any_of(cell.bodies, shifts) ||
         std::ranges::any_of(cell.pairs, overrides);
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
