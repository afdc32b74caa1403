#include "harness/study/likeness.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/transformed.h"
#include "model/io/node.h"

namespace nearmiss {
namespace {

// What the oracle and the samplers may read of each piece of a cell. Each binds all the members, so
// that a new one fails to compile here until it is given its place.

auto TruthIn(const Joint& joint) {
  const auto& [name, motion, lower, upper, is_continuous] = joint;
  return std::tie(name, motion, lower, upper, is_continuous);
}

auto TruthIn(const Boom& boom) {
  const auto& [p_LRoot, p_LEnd, bending, torsion, curvature] = boom;
  return std::tie(p_LRoot, p_LEnd, bending, torsion, curvature);
}

auto TruthIn(const TipLoad& load) {
  const auto& [p_LQ, force, moment] = load;
  return std::tie(p_LQ, force, moment);
}

template <class Piece>
auto TruthIn(const std::optional<Piece>& piece) {
  return piece ? std::optional(TruthIn(*piece)) : std::nullopt;
}

auto TruthIn(const std::vector<PoseError>& errors) {
  std::vector<std::tuple<PoseError::Kind, std::string, Eigen::Vector3d, int, bool, bool,
                         std::vector<std::array<double, 3>>>>
      truths;
  for (const auto& [kind, table, p_LQ, joint, rows, repeats, is_above_joint] : errors) {
    std::vector<std::array<double, 3>> figures;
    figures.reserve(rows.size());
    for (const auto& [value, size] : rows) figures.push_back({value, size.shift, size.turn});
    truths.emplace_back(kind, table, p_LQ, joint, repeats, is_above_joint, std::move(figures));
  }
  return truths;
}

auto TruthIn(const Link& link) {
  const auto& [name, parent, X_PJ, motion, axis, joint, multiplier, offset, flex, load, weight_W,
               p_LCom] = link;
  const auto& [play, compliance, strain, boom, pose_errors] = flex;
  return std::tuple(std::tie(name, parent, X_PJ.matrix(), motion, axis, joint, multiplier, offset,
                             play, compliance, strain, weight_W, p_LCom),
                    TruthIn(boom), TruthIn(load), TruthIn(pose_errors));
}

auto TruthIn(const Body& body) {
  const auto& [name, kind, link, robot, truth, model, fitted, fixed_deflection] = body;
  return std::tie(name, kind, link, robot, truth, fixed_deflection);
}

auto TruthIn(const Pair& pair) {
  const auto& [a, b, excluded, margin, clearance, deflection, reason] = pair;
  return std::tie(a, b, clearance, deflection);
}

auto TruthIn(const AllowedPair& pair) {
  const auto& [a, b, reason] = pair;
  return std::tie(a, b, reason);
}

auto TruthIn(const NamedPose& pose) {
  const auto& [name, q] = pose;
  return std::tie(name, q);
}

auto TruthIn(const SecondGrasp& grasp) {
  const auto& [body, holder, X_HB, reach, tolerance] = grasp;
  return std::tie(body, holder, X_HB.matrix(), reach, tolerance);
}

auto TruthIn(const OracleSettings& oracle) {
  const auto& [clearance, distance_cap, cylinder_tolerance, audit_share] = oracle;
  return std::tie(clearance, distance_cap, cylinder_tolerance);
}

template <class Piece>
bool HaveOneTruth(const std::vector<Piece>& one, const std::vector<Piece>& other) {
  return std::ranges::equal(
      one, other, [](const Piece& a, const Piece& b) { return TruthIn(a) == TruthIn(b); });
}

bool HaveOneTruth(const Cell& one, const Cell& other) {
  const auto& [robots, joints, links, bodies, pairs, allowed, poses, second_grasps] = one;
  return robots == other.robots && HaveOneTruth(joints, other.joints) &&
         HaveOneTruth(links, other.links) && HaveOneTruth(bodies, other.bodies) &&
         HaveOneTruth(pairs, other.pairs) && HaveOneTruth(allowed, other.allowed) &&
         HaveOneTruth(poses, other.poses) && HaveOneTruth(second_grasps, other.second_grasps);
}

std::vector<std::string> DifferingKeys(const Campaign& one, const Campaign& other) {
  const auto values_of = [](const Campaign& campaign) {
    return Flatten(ParseToml(campaign.resolved_text, campaign.file.string(), {}));
  };
  std::map<std::string, std::string> unmatched;
  std::ranges::set_symmetric_difference(values_of(one), values_of(other),
                                        std::inserter(unmatched, unmatched.end()));
  return KeysOf(unmatched);
}

}  // namespace

void MeshPool::Share(Cell& cell) {
  for (Body& body : cell.bodies) {
    for (std::vector<Shape>* shapes : {&body.truth, &body.model}) {
      for (Shape& shape : *shapes) {
        auto* mesh = std::get_if<Mesh>(&shape.geometry);
        if (mesh == nullptr) continue;
        const auto known = std::ranges::find_if(meshes_, [&](const auto& other) {
          return other->triangles == mesh->data->triangles &&
                 other->vertices == mesh->data->vertices;
        });
        mesh->data = known != meshes_.end() ? *known : meshes_.emplace_back(mesh->data);
      }
    }
  }
}

Likeness::Likeness(const Campaign& one, const Campaign& other)
    : one_(one),
      other_(other),
      shares_truth_(one.phase == other.phase && TruthIn(one.oracle) == TruthIn(other.oracle) &&
                    HaveOneTruth(one.cell, other.cell)) {
  if (shares_truth_) differing_keys_ = DifferingKeys(one, other);
}

bool Likeness::DiffersOnlyIn(std::vector<std::string_view> patterns) const {
  patterns.insert(patterns.end(), {"checker.margin", "checker.body_margins.*", "checker.envelope",
                                   "pairs.rule[*].margin", "acceptance.max_*", "acceptance.min_*"});
  return shares_truth_ && std::ranges::all_of(differing_keys_, [&](const std::string& key) {
           return std::ranges::any_of(
               patterns, [&](std::string_view pattern) { return MatchesWildcard(pattern, key); });
         });
}

bool Likeness::SharesSampler(int index) const {
  const std::string table = fmt::format("sampler[{}].", index);
  return shares_truth_ && one_.seed == other_.seed && one_.search.near == other_.search.near &&
         std::ranges::none_of(differing_keys_,
                              [&](const std::string& key) { return key.starts_with(table); });
}

bool Likeness::SharesScenarios() const { return DiffersOnlyIn({}); }

bool Likeness::SharesAllowances() const {
  const auto has_one_source = [&](const AllowedPair& pair) {
    const std::pair bodies(pair.a, pair.b);
    return !one_.notes.assumed_allowed.contains(bodies) ||
           one_.notes.pair_sources.at(bodies) == other_.notes.pair_sources.at(bodies);
  };
  return DiffersOnlyIn({"checker.*", "fit.*", "robot[*].model", "seed"}) &&
         one_.notes.assumed_allowed == other_.notes.assumed_allowed &&
         std::ranges::all_of(one_.cell.allowed, has_one_source);
}

bool Likeness::SharesFittedModels() const {
  // A fit makes up for a margin that is less than the clearance.
  const auto covers_clearances = [](const Cell& cell) {
    return std::ranges::all_of(cell.pairs, [](const Pair& p) { return p.margin >= p.clearance; });
  };
  return DiffersOnlyIn({"checker.padding", "checker.skin", "seed"}) &&
         covers_clearances(one_.cell) && covers_clearances(other_.cell);
}

}  // namespace nearmiss
