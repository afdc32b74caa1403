#include "harness/search/actual_deflection.h"

#include <algorithm>

#include "harness/search/deflected_cell.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/pair_search.h"

namespace nearmiss {
namespace {

// Metres. Two points of the deflected bodies this near to the clearance count as a hazard. It is a
// hundred times the oracle's accuracy, and far below that of any stiffness.
constexpr double kDeflectedContactBand = 1e-7;
// Of a term's limit, for its effect. Small enough to be linear, and far above rounding.
constexpr double kTrialShare = 1e-3;
constexpr int kMostPlacements = 60;

/// Pushes the bodies A and B of a pair together.
class DeflectionSearch {
 public:
  DeflectionSearch(const PreparedCell& prepared, int pair, std::span<const double> q,
                   const PairTruth& truth)
      : exact_cell_(*prepared.truth),
        cell_(prepared.campaign.cell),
        pair_(cell_.pairs[pair]),
        deflected_(cell_, q),
        bodies_{pair_.a, pair_.b},
        state_{std::vector<LinkState>(cell_.links.size())} {
    for (std::size_t link = 0; link < cell_.links.size(); ++link)
      state_.links[link].offsets.resize(cell_.links[link].flex.pose_errors.size());
    const Eigen::Vector3d n_W = (truth.p_WA - truth.p_WB).normalized();
    points_ = {Nominal(0).inverse() * truth.p_WA, Nominal(1).inverse() * truth.p_WB};
    n_B_ = Nominal(1).linear().transpose() * n_W;
    if (pair_.deflection) {  // A rule's δ stands for all the terms.
      state_.has_weight = false;
      shifts_W_ = {-*pair_.deflection * n_W, Eigen::Vector3d::Zero()};
      return;
    }
    CellState chosen = state_;
    state_.has_weight = false;
    for (std::size_t link = 1; link < cell_.links.size(); ++link)
      Choose(link, q, chosen.links[link]);
    state_ = std::move(chosen);
    shifts_W_ = {-cell_.bodies[pair_.a].fixed_deflection * n_W,
                 cell_.bodies[pair_.b].fixed_deflection * n_W};
  }

  /// Newton's method on the share, within a bracket. The bodies are posed as rigid, each as its
  /// material is around its nearest point, and only those two points decide.
  void FindShare(ActualDeflection& result) {
    double clear = 0;
    double overlapping = kInfinity;
    double gap = result.distance - pair_.clearance;
    for (int placements = 0; placements < kMostPlacements; ++placements) {
      const double rate = (Separation(clear) - Separation(clear + kTrialShare)) / kTrialShare;
      double share = rate > 0 ? std::min(clear + (gap - kDeflectedContactBand / 2) / rate, 1.0) : 1;
      if (share >= overlapping) share = (clear + overlapping) / 2;
      const std::array X = {Pose(0, share), Pose(1, share)};
      const exact::Solid& a = *exact_cell_.solids[pair_.a];
      const exact::Solid& b = *exact_cell_.solids[pair_.b];
      const exact::PairAnswer answer = exact::SearchPair(
          {a, X[0]}, {b, X[1]}, {a.tree, X[0], b.tree, X[1]}, {{0, 0}, kInfinity}, {}, true);
      if (answer.distance == 0) {
        overlapping = share;
        continue;
      }
      points_ = {X[0].inverse() * answer.p_WA, X[1].inverse() * answer.p_WB};
      n_B_ = X[1].linear().transpose() * (answer.p_WA - answer.p_WB).normalized();
      result.share = share;
      result.deflected_distance =
          (Pose(0, share) * points_[0] - Pose(1, share) * points_[1]).norm();
      result.makes_contact = result.deflected_distance <= pair_.clearance + kDeflectedContactBand;
      const bool is_settled =
          std::abs(result.deflected_distance - answer.distance) < kDeflectedContactBand;
      if (result.makes_contact || (share == 1 && is_settled)) return;
      // The points have moved along a bent body, so the earlier poses were off there.
      if (!is_settled) overlapping = kInfinity;
      clear = share;
      gap = Separation(share) - pair_.clearance;
    }
  }

  [[nodiscard]] std::vector<DeflectionValue> Terms(double share) const {
    std::vector<DeflectionValue> parts;
    const auto add = [&](const std::string& of, const std::string& term, const char* unit,
                         const auto& value) {
      if (value.isZero(0) || share == 0) return;
      parts.push_back({of, term, unit, {value.begin(), value.end()}});
      for (double& component : parts.back().value) component *= share;
    };
    using Scalar = Eigen::Matrix<double, 1, 1>;
    for (std::size_t i = 1; i < cell_.links.size(); ++i) {
      const Link& link = cell_.links[i];
      const LinkState& state = state_.links[i];
      add(link.name, "tip force", "N", state.force_W);
      add(link.name, "tip moment", "N m", state.moment_W);
      add(link.name, "joint error", link.motion == Motion::kSlides ? "m" : "rad",
          Scalar(state.play));
      add(link.name, "thermal strain", "", Scalar(state.strain));
      add(link.name, "thermal bow", "rad/m", state.bow_W);
      for (std::size_t k = 0; k < state.offsets.size(); ++k) {
        const std::string& table = link.flex.pose_errors[k].table;
        const std::string cause = table.empty() ? " by uncertainty" : " by table " + table;
        add(link.name, "shift" + cause, "m", state.offsets[k].shift_W);
        add(link.name, "turn" + cause, "rad", state.offsets[k].turn_W);
      }
      const auto bears = [&](int body) {
        return cell_.bodies[body].robot != kNone &&
               link.name.starts_with(cell_.robots[cell_.bodies[body].robot] + "/");
      };
      if (state_.has_weight && std::ranges::any_of(bodies_, bears))
        add(link.name, "weight", "N", link.weight_W);
    }
    for (std::size_t side = 0; side < bodies_.size(); ++side) {
      add(cell_.bodies[bodies_[side]].name, pair_.deflection ? "rule's shift" : "fixed shift", "m",
          shifts_W_[side]);
    }
    return parts;
  }

 private:
  [[nodiscard]] const Eigen::Isometry3d& Nominal(int side) const {
    return deflected_.NominalPose(cell_.bodies[bodies_[side]].link);
  }

  [[nodiscard]] Eigen::Isometry3d Pose(int side, double share) const {
    return Eigen::Translation3d(share * shifts_W_[side]) *
           deflected_.PoseAt(state_, share, cell_.bodies[bodies_[side]].link, points_[side]);
  }

  /// Of A's nearest point from the tangent plane at B's.
  [[nodiscard]] double Separation(double share) const {
    return n_B_.dot(Pose(1, share).inverse() * (Pose(0, share) * points_[0]) - points_[1]);
  }

  /// Effects are linear, so each term does most at its limit, along its own gradient. One that does
  /// nothing stays at zero.
  void Choose(std::size_t index, std::span<const double> q, LinkState& chosen) {
    const Link& link = cell_.links[index];
    LinkState& trial = state_.links[index];
    const auto worst = [&](double limit, std::span<double> tried, double* best) {
      if (limit == 0) return;
      Eigen::Vector3d closing = Eigen::Vector3d::Zero();
      for (std::size_t i = 0; i < tried.size(); ++i) {
        tried[i] = limit;
        closing[i] = (Separation(-kTrialShare) - Separation(kTrialShare)) / (2 * kTrialShare);
        tried[i] = 0;
      }
      if (closing.norm() < kDeflectedContactBand / 10) return;
      for (std::size_t i = 0; i < tried.size(); ++i) best[i] = limit * closing[i] / closing.norm();
    };
    worst(link.flex.play, {&trial.play, 1}, &chosen.play);
    worst(link.flex.strain, {&trial.strain, 1}, &chosen.strain);
    if (link.flex.boom)
      worst(link.flex.boom->thermal_curvature, {trial.bow_W.data(), 3}, chosen.bow_W.data());
    for (std::size_t i = 0; i < trial.offsets.size(); ++i) {
      const auto [shift, turn] = link.flex.pose_errors[i].In(q);
      worst(shift, {trial.offsets[i].shift_W.data(), 3}, chosen.offsets[i].shift_W.data());
      worst(turn, {trial.offsets[i].turn_W.data(), 3}, chosen.offsets[i].turn_W.data());
    }
    if (!link.load) return;
    worst(link.load->force, {trial.force_W.data(), 3}, chosen.force_W.data());
    worst(link.load->moment, {trial.moment_W.data(), 3}, chosen.moment_W.data());
  }

  const exact::ExactCell& exact_cell_;
  const Cell& cell_;
  const Pair& pair_;
  DeflectedCell deflected_;
  std::array<int, 2> bodies_;
  CellState state_;
  std::array<Eigen::Vector3d, 2> shifts_W_ = {Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero()};
  std::array<Eigen::Vector3d, 2> points_;  // The nearest, each in its body.
  Eigen::Vector3d n_B_;                    // From B's to A's.
};

}  // namespace

ActualDeflection FindActualDeflection(const PreparedCell& prepared, int pair,
                                      std::span<const double> q, const PairTruth& truth) {
  ActualDeflection result{.makes_contact = truth.hazard[kNominal],
                          .q = {q.begin(), q.end()},
                          .distance = truth.distance,
                          .bound = truth.deflection,
                          .deflected_distance = truth.distance};
  if (result.makes_contact) return result;
  DeflectionSearch search(prepared, pair, q, truth);
  search.FindShare(result);
  result.parts = search.Terms(result.share);
  return result;
}

}  // namespace nearmiss
