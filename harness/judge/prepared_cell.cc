#include "harness/judge/prepared_cell.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <utility>

#include "base/supervision.h"
#include "oracles/external/padding.h"
#include "oracles/fit/fit.h"

namespace nearmiss {
namespace {

/// A checker has one model for each body. So a body that has another against its robot's own links
/// is copied to the end of `checked`, and those pairs name the copy. An empty `checked` stands for
/// the campaign's cell.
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

/// A robot's model, if the campaign gives one, is taken to be what the user's checker has.
bool HasGivenModels(const CellNotes& notes) {
  return std::ranges::none_of(notes.sources, &std::string::empty, &RobotSources::model);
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

void Learn(CheckerFacts facts, Campaign& campaign) {
  campaign.checker.build = std::move(facts.build);
  for (auto& [index, reason] : facts.skipped) {
    Pair& pair = campaign.cell.pairs.at(index);
    pair.excluded = true;
    pair.reason = std::move(reason);
    campaign.notes.pair_sources[{pair.a, pair.b}] = PairSource::kOther;
  }
  for (const int index : facts.unskipped) {
    Pair& pair = campaign.cell.pairs.at(index);
    pair.excluded = false;
    campaign.notes.pair_sources.erase({pair.a, pair.b});
  }
  std::ranges::move(facts.assumptions, std::back_inserter(campaign.assumptions));
  std::ranges::move(facts.warnings, std::back_inserter(campaign.warnings));
}

}  // namespace

std::optional<Cell> CompleteModels(Campaign& campaign) {
  if (campaign.checker.loads_models) {
    for (Body& body : campaign.cell.bodies) {
      if (std::exchange(body.fitted, false)) body.model = body.truth;
    }
  }
  // The monitor of a scenario is ours, and needs the whole model, whatever the checker.
  const bool runs_ours = !campaign.checker.IsUsersOwn() || campaign.motion;
  if (runs_ours) fit::FitModels(campaign.fit, campaign.cell);
  if (campaign.checker.kind->meshes == MeshUse::kSurface) {
    return external::PadModels(campaign.checker.padding, campaign.checker.reading, campaign.cell,
                               campaign.assumptions);
  }
  if (runs_ours || campaign.checker.kind->meshes == MeshUse::kSolidHull)
    fit::TakeHulls(campaign.cell);
  return std::nullopt;
}

int FindPair(const Cell& cell, int body, int other) {
  const auto pair = std::ranges::find_if(cell.pairs, [&](const Pair& p) {
    return p.a == std::min(body, other) && p.b == std::max(body, other);
  });
  return pair == cell.pairs.end() ? kNone : static_cast<int>(pair - cell.pairs.begin());
}

PreparedCell::PreparedCell(Campaign read, std::shared_ptr<const exact::ExactCell> shared_truth)
    : campaign(std::move(read)),
      truth(std::move(shared_truth)),
      checker_cap(campaign.oracle.distance_cap) {
  with_copies = CompleteModels(campaign);
  AddSelfModels(campaign, with_copies);
  const Cell& cell = checked_cell();
  const double tolerance = campaign.oracle.cylinder_tolerance;
  tbb::parallel_invoke(
      [&] {
        if (!truth) truth = exact::MakeExactCell(campaign.cell, tolerance);
      },
      [&] { model = exact::MakeExactCell(ModelAsTruth(cell, model_pairs), tolerance); });
  // Not in parallel with them: if it threw, TBB would cut their loops short, and they would go on
  // regardless.
  BeginStep("Starting the checker");
  CheckerFacts facts;
  checker =
      campaign.checker.kind->make({campaign.checker.IsUsersOwn() ? campaign.cell : cell,
                                   campaign.checker, campaign.file.parent_path(), campaign.phase,
                                   HasGivenModels(campaign.notes), campaign.notes, facts});
  Learn(std::move(facts), campaign);
  for (const Pair& pair : cell.pairs) {
    checker_cap = std::max(checker_cap, pair.margin + campaign.oracle.distance_cap);
  }
}

std::deque<PreparedCell> PrepareParts(CampaignParts parts) {
  std::deque<PreparedCell> prepared;
  Assumptions allowances;
  for (Campaign& part : parts) {
    const bool shares_truth = !prepared.empty() && prepared.back().campaign.phase == part.phase;
    // The checkers of a phase differ in their allowances only by their waivers.
    const bool shares_allowances =
        shares_truth &&
        std::ranges::equal(part.acceptance.waivers, prepared.back().campaign.acceptance.waivers, {},
                           &Waiver::finding, &Waiver::finding);
    prepared.emplace_back(std::move(part), shares_truth ? prepared.back().truth : nullptr);
    if (!shares_allowances) allowances = MeasureAllowances(prepared.back());
    std::ranges::copy(allowances, std::back_inserter(prepared.back().campaign.assumptions));
  }
  return prepared;
}

}  // namespace nearmiss
