#pragma once

#include <optional>
#include <vector>

#include "oracles/fit/protrusion.h"
#include "oracles/fit/round_cover.h"
#include "oracles/fit/sampled_body.h"

namespace nearmiss::fit {

/// The most spheres or capsules for one body.
constexpr int kMostRounds = 400;

/// Fits one body with ever more spheres or capsules. An instance serves one thread.
class RoundFit {
 public:
  /// The first two must outlive this. With a tolerance, standing out further has a high cost.
  RoundFit(const SampledBody& body, const ProtrusionGauge& gauge,
           std::vector<CostPoint> cost_points, bool capsules, std::optional<double> tolerance);

  struct Candidate {
    Rounds rounds;
    double cost;

    [[nodiscard]] int count() const { return static_cast<int>(rounds.cols()); }
  };

  /// The best fits so far, from one shape up.
  [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }

  /// Adds a candidate of at most `most` shapes; false if there can be none.
  bool AddCandidate(int most);

  /// Drops the candidates that have more shapes than this one.
  void DropCandidatesAfter(std::size_t candidate) { candidates_.resize(candidate + 1); }

  /// The candidate's shapes, improved until they all but cover the body.
  [[nodiscard]] std::vector<Shape> Draft(std::size_t candidate);

  /// Fits the candidates near this one to other cost points. The others get an infinite cost.
  void Reprice(std::vector<CostPoint> cost_points, std::size_t candidate);

  /// Adds candidates until one, once finished, is within the tolerance, or to `most` shapes.
  void RefineToTolerance(int most, double level);

  /// The candidate's shapes, improved and then grown until they are proven to protrude by `level`
  /// at most.
  [[nodiscard]] std::vector<Shape> Finish(std::size_t candidate, double level);

 private:
  [[nodiscard]] Eigen::Matrix<double, 7, 1> Around(const std::vector<Eigen::Vector3d>& points);
  [[nodiscard]] Rounds WithMore(Rounds rounds, int more);
  [[nodiscard]] Rounds WithoutOne(const Rounds& rounds);
  /// The candidate's shapes, improved, and covering a fine sample of the truth.
  [[nodiscard]] std::vector<Shape> Polish(std::size_t candidate, double level);
  /// Adds the points that the shapes have slipped past to those that all must cover.
  void AddPointsOutside(const Rounds& rounds);
  [[nodiscard]] std::vector<Eigen::Vector3d> PointsOutside(const Rounds& rounds) const;
  void Try(Rounds rounds, Candidate& best);

  const SampledBody& body_;
  const ProtrusionGauge& gauge_;
  std::vector<CostPoint> cost_points_;
  bool capsules_;
  std::optional<double> tolerance_;
  bool is_repriced_ = false;
  double hinge_ = 0;  ///< The `square` of a cost point that guards the tolerance.
  std::vector<Eigen::Vector3d> points_;
  std::vector<Eigen::Vector3d> finer_;
  std::optional<RoundCover> cover_;
  FitRandom random_{3};
  std::vector<Candidate> candidates_;
  std::optional<std::pair<std::size_t, std::vector<Shape>>> finished_;
};

}  // namespace nearmiss::fit
