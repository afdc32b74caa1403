#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/geometry/joint_path.h"
#include "oracles/api/truth.h"

namespace nearmiss::exact {

struct ExactCell;

/// What a caller needs to know about a motion. The less that is, the sooner the search ends.
struct MotionQuestion {
  double from = -kInfinity;  ///< The interval of the path to judge.
  double to = kInfinity;
  PerEnvelope<bool> envelopes = {true, true};
  /// For each pair, the distance at which it is a hazard, or a negative one to leave it out. Empty
  /// takes the pairs' clearances.
  std::span<const double> limits = {};
  /// Seconds. The first contact is not narrowed further; with infinity, any contact will do.
  double time_resolution = 1e-9;
  /// The least distance is sought below this. Empty seeks contact alone.
  std::optional<double> distance_cap = {};
  /// Metres, above zero. No distance on the motion is lower than the least found by more.
  double tolerance = 1e-4;
  bool polishes = false;  ///< Follows the least distance to the bottom of its dip.
  /// Mesh queries, after which the least distance is left as it is. After twice as many, what is
  /// still unproven is undecided.
  std::int64_t max_queries = 2'000'000;
  /// Seconds between poses that the caller has judged itself. If it is set, each pair has its own
  /// `max_queries`, and one that grazes at both ends of such a step is left undecided there.
  double judged_step = 0;
};

/// The truth about a motion in one envelope.
struct MotionTruth {
  /// The earliest time found at which a pair is a hazard, exactly.
  std::optional<double> contact;
  int contact_pair = kNone;
  /// No pair is a hazard before this. Empty if none ever is.
  std::optional<double> clear_until;

  double least = kInfinity;  ///< The d, or d − δ, of `least_pair` at `least_time`; or the cap.
  double least_bound = kInfinity;  ///< No pair ever falls below it.
  double least_time = 0;
  int least_pair = kNone;

  /// A graze within a few nanometres, or too long a search.
  [[nodiscard]] bool IsUndecided() const { return clear_until && !contact; }
};

/// The ground truth along a motion, with no fixed step: an interval is clear only if the distances
/// at its ends exceed all that the pair can travel in it. An instance serves one thread, and copies
/// share their tables. Answers do not depend on earlier questions.
class ContinuousOracle {
 public:
  explicit ContinuousOracle(std::shared_ptr<const ExactCell> exact_cell);
  ContinuousOracle(const ContinuousOracle& other);
  ContinuousOracle& operator=(const ContinuousOracle&) = delete;
  ~ContinuousOracle();

  /// The path may leave the joints' limits.
  /// @throws std::invalid_argument if it is empty, not finite, or its times do not rise.
  [[nodiscard]] PerEnvelope<MotionTruth> Judge(const JointPath& path,
                                               const MotionQuestion& question = {});
  /// One configuration, as a motion at rest.
  [[nodiscard]] PerEnvelope<MotionTruth> Judge(std::span<const double> q,
                                               const MotionQuestion& question);

  /// Some hazard on the straight line between two configurations, which the caller has cut into
  /// `steps` and found clear at each. A pair is given up after `max_queries`, and for any step at
  /// both ends of which it is within 0.1 mm of a hazard.
  [[nodiscard]] std::optional<std::vector<double>> HazardBetween(std::span<const double> from,
                                                                 std::span<const double> to,
                                                                 Envelope envelope,
                                                                 std::int64_t steps = 1,
                                                                 std::int64_t max_queries = 20'000);

  [[nodiscard]] PairTruth Measure(std::span<const double> q, int pair_index);

  /// The most that any pair's distance can change on the straight line, within the joints' limits.
  [[nodiscard]] double Travel(std::span<const double> from, std::span<const double> to) const;

  [[nodiscard]] const Cell& cell() const;
  [[nodiscard]] const ExactCell& exact_cell() const { return *shared_cell(); }
  [[nodiscard]] const std::shared_ptr<const ExactCell>& shared_cell() const;

  /// The oracle of `changed`: this cell, with `body` hung from another link.
  [[nodiscard]] std::unique_ptr<ContinuousOracle> Rehung(Cell changed, int body) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace nearmiss::exact
