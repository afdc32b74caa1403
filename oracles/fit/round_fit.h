#pragma once

#include <optional>
#include <vector>

#include "oracles/fit/protrusion.h"
#include "oracles/fit/round_cover.h"
#include "oracles/fit/surroundings.h"

namespace nearmiss::fit {

/// The most spheres or capsules for one body.
constexpr int kMostRounds = 400;

/// Fits one body with ever more spheres or capsules. An instance serves one thread.
class RoundFit {
 public:
  /// The first two must outlive this. With a tolerance, standing out further is dear.
  RoundFit(const Surroundings& body, const ProtrusionGauge& gauge, std::vector<Visitor> visitors,
           bool capsules, std::optional<double> tolerance);

  struct Rung {
    Rounds rounds;
    double cost;

    [[nodiscard]] int count() const { return static_cast<int>(rounds.cols()); }
  };

  /// The best fits so far, from one shape up.
  [[nodiscard]] const std::vector<Rung>& rungs() const { return rungs_; }

  /// Adds a rung of at most `most` shapes; false if there can be none.
  bool Climb(int most);

  /// Forgets the rungs above this one.
  void Descend(std::size_t rung) { rungs_.resize(rung + 1); }

  /// Climbs until a rung, once finished, is within the tolerance, or to `most` shapes.
  void ClimbToTolerance(int most, double level);

  /// The rung's shapes, improved and then grown until they are proven to protrude by `level` at
  /// most.
  [[nodiscard]] std::vector<Shape> Finish(std::size_t rung, double level);

 private:
  [[nodiscard]] Eigen::Matrix<double, 7, 1> Around(const std::vector<Eigen::Vector3d>& points);
  [[nodiscard]] Rounds WithMore(Rounds rounds, int more);
  [[nodiscard]] Rounds WithoutOne(const Rounds& rounds);
  /// The rung's shapes, improved, and covering a fine sample of the truth.
  [[nodiscard]] std::vector<Shape> Polish(std::size_t rung, double level);
  void Try(Rounds rounds, Rung& best);

  const Surroundings& body_;
  const ProtrusionGauge& gauge_;
  std::vector<Visitor> visitors_;
  bool capsules_;
  std::optional<double> tolerance_;
  double hinge_ = 0;  ///< The `square` of a visitor that guards the tolerance.
  std::vector<Eigen::Vector3d> points_;
  std::vector<Eigen::Vector3d> finer_;
  std::optional<RoundCover> cover_;
  Chance chance_{3};
  std::vector<Rung> rungs_;
  std::optional<std::pair<std::size_t, std::vector<Shape>>> finished_;
};

}  // namespace nearmiss::fit
