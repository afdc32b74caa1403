#include "harness/judge/deflection_split.h"

#include <cmath>

namespace nearmiss {
namespace {

constexpr std::size_t kSplitsInAUnit = 16;

/// The link's flexure, taken apart.
std::vector<std::pair<const char*, Flex>> TermsOf(const Flex& flex) {
  std::vector<std::pair<const char*, Flex>> terms;
  const auto add = [&](const char* name, double size, const Flex& alone) {
    if (size > 0) terms.emplace_back(name, alone);
  };
  add("joint error", flex.play, {flex.play, 0, 0, {}});
  add("joint compliance", flex.compliance, {0, flex.compliance, 0, {}});
  add("thermal growth", flex.strain, {0, 0, flex.strain, {}});
  for (const auto& [name, size] : {std::pair("boom bending", &Boom::bending_compliance),
                                   std::pair("boom torsion", &Boom::torsion_compliance),
                                   std::pair("thermal bow", &Boom::thermal_curvature)}) {
    if (!flex.boom) break;
    Boom boom{flex.boom->p_LRoot, flex.boom->p_LEnd};
    boom.*size = (*flex.boom).*size;
    add(name, boom.*size, {0, 0, 0, boom});
  }
  return terms;
}

}  // namespace

DeflectionSplit::DeflectionSplit(const exact::ExactCell& truth) : cell_(truth.cell), whole_(truth) {
  exact::ExactCell rigid(truth, {});
  for (Link& link : rigid.cell.links) link.flex = {};
  for (Body& body : rigid.cell.bodies) body.fixed_deflection = 0;
  for (std::size_t link = 0; link < cell_.links.size(); ++link) {
    for (const auto& [name, flex] : TermsOf(cell_.links[link].flex)) {
      auto alone = std::make_unique<exact::ExactCell>(rigid);
      alone->cell.links[link].flex = flex;
      const exact::DeflectionBound bound(*alone);
      terms_.push_back({{name, cell_.links[link].name}, std::move(alone), bound});
    }
  }
}

void DeflectionSplit::Add(const JudgedUnit& unit, Diagnosis& diagnosis) {
  std::vector<std::pair<std::size_t, int>> hazards;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    for (const Hazard& hazard : unit.HazardsOf(i)) {
      if (!hazard.nominal) hazards.emplace_back(i, hazard.pair);
    }
  }
  const auto add = [&](const std::array<std::string, 2>& name, double metres) {
    if (metres > 0)
      diagnosis.deflection_terms[name] += std::llround(std::min(metres, kLargestLength) * 1e9);
  };
  std::vector<Eigen::Isometry3d> X_WL;
  for (std::size_t i = 0; i < hazards.size(); i += 1 + hazards.size() / kSplitsInAUnit) {
    ++diagnosis.deflection_samples;
    const Pair& pair = cell_.pairs[hazards[i].second];
    const Body& a = cell_.bodies[pair.a];
    const Body& b = cell_.bodies[pair.b];
    if (pair.deflection) {
      add({"rule", a.name + " and " + b.name}, *pair.deflection);
      continue;
    }
    for (const Body* body : {&a, &b}) add({"fixed", body->name}, body->fixed_deflection);
    const std::span<const double> q = unit.configurations()[hazards[i].first];
    exact::PlaceLinks(cell_, q, X_WL);
    for (Term& term : terms_) {
      term.bound.Update(q, X_WL);
      add(term.name, term.bound.ForPair(pair));
    }
    whole_.Update(q, X_WL);
    for (const auto& [acting, metres] : whole_.PoseErrorShares(pair)) {
      const std::string& table = acting.error->table;
      add({table.empty() ? "pose uncertainty" : "table " + table, cell_.links[acting.owner].name},
          metres);
    }
  }
}

}  // namespace nearmiss
