#include <fmt/core.h>
#include "base/figures.h"
#include "base/transformed.h"
#include "harness/load/steps.h"
#include "model/geometry/rigid_groups.h"
#include "oracles/exact/oracle.h"

namespace nearmiss {
namespace {

// Metres. Faces that are bolted together lie this far apart through rounding and tessellation.
constexpr double kFastenedGap = 1e-4;

/// The cell with just these pairs and their bodies' shapes. `fixed` is left out: it does not say
/// that a body moves against the one that it is bolted to.
Cell WithOnly(Cell cell, const std::vector<Pair>& pairs) {
  cell.pairs = pairs;
  std::vector<bool> is_paired(cell.bodies.size());
  for (const Pair& pair : pairs) is_paired[pair.a] = is_paired[pair.b] = true;
  for (std::size_t body = 0; body < cell.bodies.size(); ++body) {
    cell.bodies[body].fixed_deflection = 0;
    if (!is_paired[body]) cell.bodies[body].truth.clear();
  }
  return cell;
}

}  // namespace

void SettleJoinedPairs(Campaign& campaign) {
  Cell& cell = campaign.cell;
  const auto has_no_joint = [&](const auto& pair) {
    return RigidRoot(cell, cell.bodies[pair.a].link) == RigidRoot(cell, cell.bodies[pair.b].link);
  };
  const auto is_joined = [&](const auto& pair) {
    return has_no_joint(pair) && !campaign.notes.checked.contains({pair.a, pair.b});
  };
  const auto keeps_pose = [&](const auto& pair) {
    return !BendAgainstEachOther(cell, pair.a, pair.b) &&
           !ShiftAgainstEachOther(cell, pair.a, pair.b);
  };
  std::erase_if(cell.allowed,
                [&](const AllowedPair& pair) { return is_joined(pair) && keeps_pose(pair); });
  // One uncertain obstacle has put all the others in a group apart from the robots' bases.
  std::erase_if(cell.pairs, [&](const Pair& pair) {
    const auto strain = [&](int body) { return cell.links[cell.bodies[body].link].flex.strain; };
    return has_no_joint(pair) && keeps_pose(pair) && strain(pair.a) == strain(pair.b);
  });
  const std::vector<Pair> joined = Filtered(cell.pairs, is_joined);
  if (joined.empty()) return;

  exact::Oracle oracle(
      exact::MakeExactCell(WithOnly(cell, joined), campaign.oracle.cylinder_tolerance), 0);
  const std::vector<double> q = ZeroPose(cell);
  std::set<std::pair<int, int>> dropped;
  std::int64_t beyond_heat = 0;
  std::int64_t beyond_uncertainty = 0;
  for (int index = 0; index < std::ssize(joined); ++index) {
    const int a = joined[index].a;
    const int b = joined[index].b;
    const PairTruth truth = oracle.Measure(q, index);
    if (truth.distance <= kFastenedGap) {
      cell.allowed.push_back({a, b, "fastened together"});
      campaign.notes.pair_sources[{a, b}] = PairSource::kTree;
      campaign.assumptions.push_back(
          Checked("allowed-pair", {cell.bodies[a].name, cell.bodies[b].name},
                  fmt::format("{} and {} touch at rest, with no joint between them.",
                              cell.bodies[a].name, cell.bodies[b].name)));
    } else if (truth.hazard[kWorstCase] || BendAgainstEachOther(cell, a, b)) {
      campaign.assumptions.push_back(Checked(
          "joined-pair", {cell.bodies[a].name, cell.bodies[b].name},
          fmt::format(
              "{} and {} are {} apart, with no joint between them, and are judged as a pair.",
              cell.bodies[a].name, cell.bodies[b].name, FormatLength(truth.distance))));
      continue;
    } else {
      ++(ShiftAgainstEachOther(cell, a, b) ? beyond_uncertainty : beyond_heat);
    }
    dropped.emplace(a, b);
  }
  std::erase_if(cell.pairs, [&](const Pair& pair) { return dropped.contains({pair.a, pair.b}); });
  std::ranges::sort(cell.allowed, {},
                    [](const AllowedPair& pair) { return std::pair(pair.a, pair.b); });
  for (const auto& [count, kind, cause] :
       {std::tuple(beyond_heat, "thermal-gap", "thermal growth"),
        std::tuple(beyond_uncertainty, "uncertain-gap", "their uncertainty")}) {
    if (count == 0) continue;
    campaign.assumptions.push_back(Checked(
        kind, {},
        fmt::format("{} of bodies with no joint between them lie further apart than {} can close.",
                    CountOf(count, "pair"), cause)));
  }
}

}  // namespace nearmiss
