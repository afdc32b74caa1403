#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "harness/load/campaign.h"
#include "oracles/api/checker.h"
#include "oracles/exact/oracle.h"

namespace nearmiss {

/// Gives the cell the model that its checker will see: fitted where none is given, padded for FCL,
/// and with hulls for meshes for the runtime checker. A user's own checker gets no fitted model.
/// It returns a cell where the checker needs two models of one body; see PadModels.
std::optional<Cell> CompleteModels(Campaign& campaign);

/// The index of the pair of two bodies, in either order; kNone if they are no pair.
[[nodiscard]] int FindPair(const Cell& cell, int body, int other);

/// A campaign made ready to judge configurations. Immutable, so threads may share it.
struct PreparedCell {
  /// Another checker in the same phase may supply `shared_truth`.
  /// @throws std::runtime_error if a user's checker cannot start.
  explicit PreparedCell(Campaign read,
                        std::shared_ptr<const exact::ExactCell> shared_truth = nullptr);

  /// The cell as the checker has it. It has the campaign's pairs and bodies by the same indices,
  /// but some pairs may be between further bodies: copies of those, with padded models.
  [[nodiscard]] const Cell& checked_cell() const {
    return with_copies ? *with_copies : campaign.cell;
  }

  /// Whether the body's model is not the checker's. One that we fitted is never in a user's
  /// checker.
  [[nodiscard]] bool HasShapesOfItsOwn(const Body& body) const {
    return !checker->abilities().uses_model || (body.fitted && campaign.checker.IsUsersOwn());
  }

  Campaign campaign;
  std::optional<Cell> with_copies;
  std::shared_ptr<const exact::ExactCell> truth;
  std::unique_ptr<const Checker> checker;  ///< To be cloned.
  double checker_cap;                      ///< The distance cap, beyond the widest margin.

  /// The model's shapes as exact solids, to tell a faulty checker from a small model.
  std::shared_ptr<const exact::ExactCell> model;
  std::vector<int> model_pairs;  ///< For each pair, its index there; kNone if a body has no model.
};

/// Measures each pair that is allowed without the campaign saying so, over the joints between its
/// bodies, on all threads. Its assumption is open if one body hits the other away from the bearing.
[[nodiscard]] Assumptions MeasureAllowances(const PreparedCell& prepared);

/// For a run or a proof: it measures the allowances too. The checkers of one phase share its truth.
[[nodiscard]] std::deque<PreparedCell> PrepareParts(CampaignParts parts);

}  // namespace nearmiss
