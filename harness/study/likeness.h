#pragma once

#include "harness/load/campaign.h"

namespace nearmiss {

/// Gives equal meshes of several readings of a campaign one copy, so that their shapes compare
/// equal and take their memory once.
class MeshPool {
 public:
  void Share(Cell& cell);

 private:
  std::vector<std::shared_ptr<const TriangleMesh>> meshes_;
};

/// What work on one part of a campaign holds for a part that is read with another value too. Each
/// answer errs towards no. Their meshes must be from one pool.
class Likeness {
 public:
  /// Both must outlive this.
  Likeness(const Campaign& one, const Campaign& other);

  /// The oracle gives the same answers for both.
  [[nodiscard]] bool SharesTruth() const { return shares_truth_; }
  /// That, and this sampler draws the same configurations unless it steers by the checker.
  [[nodiscard]] bool SharesSampler(int index) const;
  [[nodiscard]] bool SharesScenarios() const;
  /// The measurements of the pairs that are allowed to touch.
  [[nodiscard]] bool SharesAllowances() const;
  [[nodiscard]] bool SharesFittedModels() const;

 private:
  /// Whether every key that differs is a margin, a limit of the verdict, or fits one of these.
  [[nodiscard]] bool DiffersOnlyIn(std::vector<std::string_view> patterns) const;

  const Campaign& one_;
  const Campaign& other_;
  bool shares_truth_;
  std::vector<std::string> differing_keys_;  ///< Of the resolved texts.
};

}  // namespace nearmiss
