#include "harness/campaign/rig.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <utility>

#include "oracles/external/fcl_checker.h"
#include "oracles/external/padding.h"
#include "oracles/fit/fit.h"
#include "oracles/runtime/runtime_checker.h"

namespace nearmiss {
namespace {

std::unique_ptr<Checker> MakeChecker(const Cell& cell, const CheckerSettings& settings) {
  if (settings.kind == CheckerKind::kFcl) {
    return external::MakeFclChecker(cell, settings.envelope, settings.skin);
  }
  return std::make_unique<runtime::RuntimeChecker>(cell, settings.envelope);
}

/// The rigid cell whose truth is the model of `cell`.
Cell ModelAsTruth(Cell cell, std::vector<int>& new_indices) {
  for (Body& body : cell.bodies) body.truth = body.model;
  for (Link& link : cell.links) link.flex = {};
  for (const Pair& pair : std::exchange(cell.pairs, {})) {
    const bool is_visible =
        !cell.bodies[pair.a].model.empty() && !cell.bodies[pair.b].model.empty();
    new_indices.push_back(is_visible ? static_cast<int>(cell.pairs.size()) : kNone);
    if (is_visible) cell.pairs.push_back(pair);
  }
  return cell;
}

}  // namespace

void CompleteModels(Campaign& campaign) {
  fit::FitModels(campaign.fit, campaign.cell);
  if (campaign.checker.kind == CheckerKind::kFcl) {
    external::PadModels(campaign.checker.padding, campaign.cell);
  } else {
    fit::TakeHulls(campaign.cell);
  }
}

Rig::Rig(Campaign read) : campaign(std::move(read)), checker_cap(campaign.oracle.distance_cap) {
  CompleteModels(campaign);
  const Cell& cell = campaign.cell;
  const double tolerance = campaign.oracle.cylinder_tolerance;
  tbb::parallel_invoke(
      [&] { truth = exact::MakeScene(cell, tolerance); },
      [&] { model = exact::MakeScene(ModelAsTruth(cell, model_pairs), tolerance); },
      [&] { checker = MakeChecker(cell, campaign.checker); });
  for (const Pair& pair : cell.pairs) {
    checker_cap = std::max(checker_cap, pair.margin + campaign.oracle.distance_cap);
  }
}

}  // namespace nearmiss
