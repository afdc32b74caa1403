#pragma once

#include <deque>
#include <span>
#include <vector>

#include "model/geometry/free_payload.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// How the free payloads move by themselves: as a file's columns say, or by their drift. No monitor
/// slows them, and none ever jumps: after a release, it moves on from where it was let go.
class FreePayloads {
 public:
  /// They start at `q`, and a file is played at `speed` of its own. The scenario must outlive this.
  FreePayloads(const Cell& cell, const ScenarioSettings& scenario, double speed,
               std::span<const double> q);

  /// Sets their joints in `q`, for a time since the last event.
  void Place(double time, std::vector<double>& q) const;
  /// Adds the times between the two at which one of them reaches a row of the file.
  void AddKnots(double from, double to, std::vector<double>& times) const;
  /// Takes the file's bend off the joints of each that does not follow it at this time.
  void Straighten(double time, std::vector<Bezier>& bends) const;
  /// Takes an event that the cell has just applied to `q`.
  void Notice(const ScenarioEvent& event, double time, std::vector<double>& q);

  [[nodiscard]] bool HasDrift() const;
  /// Whether one of them has rows of the file still to follow.
  [[nodiscard]] bool HasRowsLeft(double time) const;

 private:
  using Values = std::array<double, kPayloadJoints>;

  struct Payload {
    int body = kNone;
    int first_joint = 0;
    Values offset = {};  ///< From its own motion to where it is.
    Values drift = {};
    bool is_held = false;
    bool is_removed = false;
    // On the file's clock. It waits for a hand that the monitor has made late.
    double from = 0;
    double lag = 0;
    std::deque<double> grasps = {};
  };

  [[nodiscard]] bool FollowsFile(const Payload& payload) const;
  [[nodiscard]] double LastFileTime(const Payload& payload) const;
  [[nodiscard]] Values OwnMotion(const Payload& payload, double time) const;
  void Anchor(Payload& payload, double time, std::span<const double> q) const;

  const JointPath& file_;  ///< Without knots if there is none.
  double speed_;
  std::vector<Payload> payloads_;
};

}  // namespace nearmiss
