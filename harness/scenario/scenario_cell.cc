#include "harness/scenario/scenario_cell.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

#include "base/figures.h"
#include "model/geometry/free_payload.h"
#include "model/geometry/rigid_groups.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss {

using ChangeKind = runtime::BodyChange::Kind;
using EventKind = ScenarioEvent::Kind;

ScenarioCell::ScenarioCell(std::shared_ptr<exact::ContinuousOracle> described,
                           const ScenarioSettings& scenario)
    : described_(std::move(described)), oracle_(described_), is_judged_(scenario.judged) {
  for (const ScenarioEvent& event : std::views::reverse(scenario.events)) {
    if (event.kind == EventKind::kAdd) state_.Remove(event.body);
    if (event.kind == EventKind::kRemove) state_.Restore(event.body);
  }
  FindClearances({});  // Nothing is held yet.
}

bool ScenarioCell::Is(int body, ChangeKind kind) const {
  return std::ranges::any_of(state_.changes, [&](const runtime::BodyChange& change) {
    return change.body == body && change.kind == kind;
  });
}

bool ScenarioCell::Apply(const ScenarioEvent& event, std::vector<double>& q) {
  if (event.judged) return std::exchange(is_judged_, *event.judged) != *event.judged;
  if (event.body == kNone) return false;
  if (event.kind == EventKind::kGrasp) {
    Grasp(event.body, event.holder, q);
  } else if (event.kind == EventKind::kAdd) {
    if (Is(event.body, ChangeKind::kAbsent)) state_.Restore(event.body);
  } else {
    if (Is(event.body, ChangeKind::kHeld)) Release(event.body, q);
    if (event.kind == EventKind::kRemove) state_.Remove(event.body);
  }
  FindClearances(q);
  return true;
}

void ScenarioCell::Grasp(int index, int holder, const std::vector<double>& q) {
  Cell changed = cell();
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(changed, q, X_WL);
  Body& body = changed.bodies[index];
  const Body& hand = changed.bodies[holder];
  Link link;
  link.name = body.name;
  link.parent = hand.link;
  link.X_PJ = X_WL[hand.link].inverse() * X_WL[body.link];
  link.flex.strain = changed.links[hand.link].flex.strain;
  // It is picked up where it really is, so it is as uncertain in the hand.
  link.flex.pose_errors = changed.links[body.link].flex.pose_errors;
  body.link = static_cast<int>(changed.links.size());
  body.robot = hand.robot;
  body.fixed_deflection = hand.fixed_deflection;
  changed.links.push_back(link);
  state_.Grasp(index, holder, link.X_PJ);
  oracle_ = oracle_->Rehung(std::move(changed), index);
}

void ScenarioCell::Release(int index, std::vector<double>& q) {
  Cell changed = cell();
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(changed, q, X_WL);
  const Eigen::Isometry3d X_WB = X_WL[changed.bodies[index].link];
  changed.bodies[index] = described_->cell().bodies[index];

  // Its joints place it in frame F.
  const Eigen::Isometry3d X_FB = X_WL[FrameLinkOf(changed, index)].inverse() * X_WB;
  const double yaw = std::atan2(X_FB(1, 0), X_FB(0, 0));
  const Eigen::Matrix3d rest = Eigen::AngleAxisd(-yaw, Eigen::Vector3d::UnitZ()) * X_FB.linear();
  const std::array values = {X_FB(0, 3),
                             X_FB(1, 3),
                             X_FB(2, 3),
                             std::atan2(-rest(1, 2), rest(1, 1)),
                             std::atan2(-rest(2, 0), rest(0, 0)),
                             yaw};
  std::ranges::copy(values, q.begin() + FirstJointOf(changed, index));
  state_.Restore(index);
  oracle_ = state_.changes.empty() ? described_ : oracle_->Rehung(std::move(changed), index);
}

void ScenarioCell::FindClearances(std::span<const double> q) {
  const Cell& now = cell();
  clearances_.clear();
  fastened_.clear();
  const auto is_fastened = [&](int pair, int payload, int other) {
    const int link = now.bodies[payload].link;
    if (!Is(payload, ChangeKind::kHeld) ||
        RigidRoot(now, link) != RigidRoot(now, now.bodies[other].link)) {
      return false;
    }
    if (now.links[link].parent == now.bodies[other].link) return true;
    return !BendAgainstEachOther(now, payload, other) &&
           !(ShiftAgainstEachOther(now, payload, other) &&
             oracle_->Measure(q, pair).hazard[kWorstCase]);
  };
  for (const Pair& pair : now.pairs) {
    const bool is_absent = Is(pair.a, ChangeKind::kAbsent) || Is(pair.b, ChangeKind::kAbsent);
    const int index = static_cast<int>(clearances_.size());
    const bool is_one =
        !is_absent && (is_fastened(index, pair.a, pair.b) || is_fastened(index, pair.b, pair.a));
    if (is_one) fastened_.push_back(index);
    clearances_.push_back(is_absent || is_one ? -1 : pair.clearance);
  }
}

const Thresholds* ScenarioCell::ThresholdsOf(const MonitorSettings& monitor, int index) const {
  const Cell& now = cell();
  const Pair& pair = now.pairs[index];
  if (pair.excluded || clearances_[index] < 0) return nullptr;
  return monitor.ThresholdsOf(index, ClassOf(now.bodies[pair.a].robot, now.bodies[pair.b].robot));
}

std::vector<double> ScenarioCell::LimitsOf(const MonitorSettings& monitor, Level level) const {
  std::vector<double> limits(clearances_.size(), -1);
  for (int pair = 0; pair < std::ssize(limits); ++pair) {
    if (const auto* thresholds = ThresholdsOf(monitor, pair)) limits[pair] = thresholds->Of(level);
  }
  return limits;
}

std::string DescribeEvent(const ScenarioEvent& event, const Cell& cell) {
  switch (event.kind) {
    case EventKind::kGrasp:
      return fmt::format("{} grasps {}", cell.bodies[event.holder].name,
                         cell.bodies[event.body].name);
    case EventKind::kRelease:
      return cell.bodies[event.body].name + " is released";
    case EventKind::kAdd:
      return cell.bodies[event.body].name + " appears";
    case EventKind::kRemove:
      return cell.bodies[event.body].name + " is removed";
    case EventKind::kDropout:
      return "pose updates are dropped for " + FormatTime(event.duration);
    case EventKind::kPhase:
      break;
  }
  return "the phase changes";
}

}  // namespace nearmiss
