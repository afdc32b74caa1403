#include "harness/scenario/free_payloads.h"

#include <algorithm>

namespace nearmiss {

FreePayloads::FreePayloads(const Cell& cell, const ScenarioSettings& scenario, double speed,
                           std::span<const double> q)
    : file_(scenario.path), speed_(speed) {
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (cell.bodies[body].kind != BodyKind::kPayload || cell.bodies[body].robot != kNone) continue;
    Payload& payload = payloads_.emplace_back(Payload{body, FirstJointOf(cell, body)});
    std::copy_n(scenario.drift.begin() + payload.first_joint, kPayloadJoints,
                payload.drift.begin());
    for (const ScenarioEvent& event : scenario.events) {
      if (event.body == body && event.kind == ScenarioEvent::Kind::kGrasp) {
        payload.grasps.push_back(event.at);
      }
    }
    Anchor(payload, 0, q);
  }
}

bool FreePayloads::FollowsFile(const Payload& payload) const {
  return !file_.times.empty() && !payload.is_held;
}

double FreePayloads::LastFileTime(const Payload& payload) const {
  const double end = file_.times.back();
  return std::max(payload.from,
                  payload.grasps.empty() ? end : std::min(payload.grasps.front(), end));
}

FreePayloads::Values FreePayloads::OwnMotion(const Payload& payload, double time) const {
  Values values{};
  if (FollowsFile(payload)) {
    std::vector<double> row;
    file_.At(std::clamp(time * speed_ - payload.lag, payload.from, LastFileTime(payload)), row);
    std::copy_n(row.begin() + payload.first_joint, kPayloadJoints, values.begin());
  } else {
    std::ranges::transform(payload.drift, values.begin(), [&](double rate) { return rate * time; });
  }
  return values;
}

void FreePayloads::Anchor(Payload& payload, double time, std::span<const double> q) const {
  const Values own = OwnMotion(payload, time);
  for (int i = 0; i < kPayloadJoints; ++i) payload.offset[i] = q[payload.first_joint + i] - own[i];
}

void FreePayloads::Place(double time, std::vector<double>& q) const {
  for (const Payload& payload : payloads_) {
    const Values own = OwnMotion(payload, time);
    for (int i = 0; i < kPayloadJoints; ++i)
      q[payload.first_joint + i] = own[i] + payload.offset[i];
  }
}

void FreePayloads::AddKnots(double from, double to, std::vector<double>& times) const {
  for (const Payload& payload : payloads_) {
    if (!FollowsFile(payload)) continue;
    const double last = LastFileTime(payload);
    for (std::size_t knot = file_.KnotBefore(from * speed_ - payload.lag);
         knot < file_.times.size(); ++knot) {
      const double time = (std::min(file_.times[knot], last) + payload.lag) / speed_;
      if (time > from && time < to) times.push_back(time);
      if (time >= to || file_.times[knot] >= last) break;
    }
  }
}

void FreePayloads::Straighten(double time, std::vector<Bezier>& bends) const {
  for (const Payload& payload : payloads_) {
    const double file_time = time * speed_ - payload.lag;
    if (FollowsFile(payload) && payload.from <= file_time && file_time <= LastFileTime(payload))
      continue;
    std::fill_n(bends.begin() + payload.first_joint, kPayloadJoints, Bezier());
  }
}

void FreePayloads::Notice(const ScenarioEvent& event, double time, std::vector<double>& q) {
  using Kind = ScenarioEvent::Kind;
  const auto found = std::ranges::find(payloads_, event.body, &Payload::body);
  if (found == payloads_.end()) return;
  Payload& payload = *found;
  if (event.kind == Kind::kGrasp) {
    payload.is_held = true;
    payload.drift = {};
    payload.grasps.pop_front();
    Anchor(payload, time, q);
  } else if (event.kind != Kind::kAdd && payload.is_held) {
    payload.is_held = false;
    // Between two rows, the file's line does not pass through the place of the release.
    if (!file_.times.empty()) payload.from = file_.times[KnotFrom(file_, event.at)];
    payload.lag = time * speed_ - event.at;
    Anchor(payload, time, q);
  } else if (event.kind == Kind::kAdd && payload.is_removed && FollowsFile(payload)) {
    payload.offset = {};  // It comes back where the file has it.
    Place(time, q);
  }
  if (event.kind != Kind::kRelease) payload.is_removed = event.kind == Kind::kRemove;
}

bool FreePayloads::HasDrift() const {
  return std::ranges::any_of(payloads_, [](const Payload& one) { return one.drift != Values{}; });
}

bool FreePayloads::HasRowsLeft(double time) const {
  return std::ranges::any_of(payloads_, [&](const Payload& payload) {
    return FollowsFile(payload) && time * speed_ - payload.lag < LastFileTime(payload);
  });
}

}  // namespace nearmiss
