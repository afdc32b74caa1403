#pragma once

#include <memory>
#include <span>
#include <vector>

#include "harness/api/campaign.h"
#include "oracles/api/truth.h"

namespace nearmiss::harness {

/// The exact mesh oracle. Touching is contact. Every verdict is that of exact arithmetic on
/// vertices placed in double precision, and every distance below the cap is right to a nanometre.
///
/// An instance serves one thread at a time. A copy is cheap, and may serve another.
/// Each query throws std::invalid_argument if a configuration has the wrong size or is not finite.
class Oracle {
 public:
  /// Builds the trees of the true shapes, on all threads.
  explicit Oracle(const LoadedCell& loaded, const Control& control = {});
  Oracle(const Oracle& other);
  Oracle& operator=(const Oracle& other);
  ~Oracle();

  /// A copy with another distance cap, which may be infinite.
  [[nodiscard]] Oracle WithCap(double distance_cap) const;

  /// Pairs in the results are indices into its `pairs`.
  [[nodiscard]] const Cell& cell() const;

  [[nodiscard]] Truth Query(std::span<const double> q);

  /// `q` holds the configurations one after the other. It uses all threads, and the results do not
  /// depend on how many there are.
  [[nodiscard]] std::vector<Truth> QueryBatch(std::span<const double> q) const;
  /// The same, but it can be stopped.
  [[nodiscard]] std::vector<Truth> QueryBatch(std::span<const double> q,
                                              const Control& control) const;

  /// One pair, without a cap, and its nearest points.
  /// @throws std::out_of_range if there is no such pair.
  [[nodiscard]] PairTruth Measure(std::span<const double> q, int pair);

 private:
  struct Impl;
  explicit Oracle(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace nearmiss::harness
