#include "harness/judge/self_models.h"

#include <algorithm>

#include "oracles/fit/fit.h"

namespace nearmiss {

void AddSelfModels(const Campaign& campaign, std::optional<Cell>& checked) {
  if (campaign.notes.self_models.empty()) return;
  Cell& cell = checked ? *checked : checked.emplace(campaign.cell);
  std::map<int, int> copies;
  for (const auto& [body, shapes] : campaign.notes.self_models) {
    copies[body] = static_cast<int>(cell.bodies.size());
    cell.bodies.emplace_back(campaign.cell.bodies[body]).model = shapes;
  }
  const auto copy_of = [&](int body) { return copies.contains(body) ? copies[body] : body; };
  for (Pair& pair : cell.pairs) {
    if (IsSelfPair(cell, pair))
      std::tie(pair.a, pair.b) = std::minmax({copy_of(pair.a), copy_of(pair.b)});
  }
  if (campaign.checker.kind->meshes == MeshUse::kSolidHull) fit::TakeHulls(cell);
}

}  // namespace nearmiss
