#pragma once

#include <memory>
#include <span>

#include "oracles/api/truth.h"

namespace nearmiss::exact {

struct ExactCell;

/// Prepares the cell's true shapes, on all threads.
[[nodiscard]] std::shared_ptr<const ExactCell> MakeExactCell(Cell cell, double cylinder_tolerance);

/// The ground truth. Bodies are closed sets, so touching is contact. Every verdict is that of exact
/// arithmetic on vertices placed in double precision, and every distance below the cap is right to
/// a nanometre. An instance serves one thread; many may share one ExactCell.
class Oracle {
 public:
  Oracle(std::shared_ptr<const ExactCell> exact_cell, double distance_cap);
  ~Oracle();
  Oracle(Oracle&&) noexcept;
  Oracle& operator=(Oracle&&) noexcept;

  /// Both envelopes, and every hazardous pair. The result lasts until the next call.
  /// @throws std::invalid_argument if `q` has the wrong size or is not finite; so do the others.
  [[nodiscard]] const Truth& Judge(std::span<const double> q);

  /// The verdict alone, which is quicker.
  [[nodiscard]] bool IsHazard(std::span<const double> q, Envelope envelope);

  /// One pair, without a cap.
  [[nodiscard]] PairTruth Measure(std::span<const double> q, int pair);

  /// Whether the pair's distance is at most `limit`.
  [[nodiscard]] bool IsWithin(std::span<const double> q, int pair, double limit);

  /// The oracle starts from what it learnt at earlier configurations, which speeds up sweeps and
  /// can move a distance within its nanometre. After this call, the past has no effect.
  void Forget();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace nearmiss::exact
