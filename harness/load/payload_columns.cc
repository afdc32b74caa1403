#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/figures.h"
#include "harness/load/steps.h"
#include "model/geometry/free_payload.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss {
namespace {

// Metres. A turn counts as far as it moves a point at this distance, which few payloads exceed.
constexpr double kPayloadLever = 1;

/// Compares one payload's columns with where the events put it. B is the payload, H its holder.
class PayloadColumns {
 public:
  PayloadColumns(const ScenarioSettings& scenario, const Cell& cell, int body)
      : scenario_(scenario),
        path_(scenario.path),
        cell_(cell),
        body_(body),
        first_joint_(FirstJointOf(cell, body)) {}

  Assumption Run() {
    double first_grasp = path_.times.back();
    for (const ScenarioEvent& event : scenario_.events) {
      if (event.body != body_ || event.kind == ScenarioEvent::Kind::kAdd) continue;
      if (event.kind == ScenarioEvent::Kind::kGrasp) first_grasp = std::min(first_grasp, event.at);
      Take(event);
    }
    if (holder_ != kNone) CompareHeldRows(path_.times.size());
    const std::string& name = cell_.bodies[body_].name;
    const std::vector<std::string> about = {scenario_.file, scenario_.name, name};
    const std::string text =
        fmt::format("In scenario {}, {} goes with its holder, and stays where it is let go",
                    scenario_.name, name);
    if (IsStillFrom(path_.KnotBefore(first_grasp))) {
      return Checked("payload-columns", about, text + "; its columns only repeat one pose.");
    }
    if (worst_ <= scenario_.tolerance) {
      return Checked("payload-columns", about, text + "; its columns agree.");
    }
    return Open("payload-columns", about,
                fmt::format("{}, but at {:.6f} s its columns put it {} from there.", text,
                            scenario_.time_offset + worst_time_, FormatLength(worst_)),
                "Correct the events' times or the columns, or leave the columns as they are at the "
                "grasp.",
                "", Stake::kRun);
  }

 private:
  [[nodiscard]] Eigen::Isometry3d PoseAt(int body, double time) {
    path_.At(time, q_);
    exact::PlaceLinks(cell_, q_, X_WL_);
    return X_WL_[cell_.bodies[body].link];
  }

  [[nodiscard]] bool IsSame(std::size_t knot, std::size_t other) const {
    return other < path_.times.size() &&
           std::ranges::equal(path_.Knot(knot).subspan(first_joint_, kPayloadJoints),
                              path_.Knot(other).subspan(first_joint_, kPayloadJoints));
  }

  [[nodiscard]] bool IsStillFrom(std::size_t first) const {
    for (std::size_t knot = first + 1; knot < path_.times.size(); ++knot) {
      if (!IsSame(knot, first)) return false;
    }
    return true;
  }

  void Compare(const Eigen::Isometry3d& X_WB, std::size_t knot) {
    const Eigen::Isometry3d X_BF = X_WB.inverse() * PoseAt(body_, path_.times[knot]);
    const double gap = std::max(X_BF.translation().norm(),
                                kPayloadLever * Eigen::AngleAxisd(X_BF.linear()).angle());
    if (gap <= worst_) return;
    worst_ = gap;
    worst_time_ = path_.times[knot];
  }

  /// A row that repeats its neighbour's pose only fills the columns.
  void CompareHeldRows(std::size_t end) {
    for (std::size_t knot = path_.KnotBefore(since_) + 1; knot < end; ++knot) {
      if (IsSame(knot, knot - 1) || IsSame(knot, knot + 1)) continue;
      Compare(PoseAt(holder_, path_.times[knot]) * X_HB_, knot);
    }
  }

  void Take(const ScenarioEvent& event) {
    const std::size_t next = KnotFrom(path_, event.at);
    Eigen::Isometry3d X_WB = PoseAt(body_, std::max(event.at, since_));
    if (holder_ != kNone) {
      CompareHeldRows(next);
      X_WB = PoseAt(holder_, event.at) * X_HB_;
      if (event.kind == ScenarioEvent::Kind::kRelease) Compare(X_WB, next);
    }
    holder_ = event.holder;
    since_ = holder_ == kNone ? path_.times[next] : event.at;
    if (holder_ != kNone) X_HB_ = PoseAt(holder_, event.at).inverse() * X_WB;
  }

  const ScenarioSettings& scenario_;
  const JointPath& path_;
  const Cell& cell_;
  const int body_;
  const int first_joint_;

  int holder_ = kNone;
  Eigen::Isometry3d X_HB_ = Eigen::Isometry3d::Identity();
  double since_ = 0;  ///< The last grasp, or the first row after the last release.
  double worst_ = 0;
  double worst_time_ = 0;
  std::vector<double> q_;
  std::vector<Eigen::Isometry3d> X_WL_;
};

}  // namespace

void CheckPayloadColumns(const ScenarioSettings& scenario, const Cell& cell, Inputs& inputs) {
  std::set<int> grasped;
  for (const ScenarioEvent& event : scenario.events) {
    if (event.kind == ScenarioEvent::Kind::kGrasp) grasped.insert(event.body);
  }
  for (const int body : grasped) inputs.Assume(PayloadColumns(scenario, cell, body).Run());
}

}  // namespace nearmiss
