#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/settings/motion_settings.h"
#include "oracles/exact/motion/continuous_oracle.h"
#include "oracles/runtime/monitor/snapshot.h"

namespace nearmiss {

/// The cell as a scenario's events have left it. Copies share an oracle, and so serve one thread.
class ScenarioCell {
 public:
  /// A body that the scenario adds before it removes it starts absent.
  ScenarioCell(std::shared_ptr<exact::ContinuousOracle> described,
               const ScenarioSettings& scenario);

  /// A release sets the payload's joints in `q` to where it is. False if nothing changed.
  bool Apply(const ScenarioEvent& event, std::vector<double>& q);

  [[nodiscard]] exact::ContinuousOracle& oracle() const { return *oracle_; }
  [[nodiscard]] const Cell& cell() const { return oracle_->cell(); }
  [[nodiscard]] const std::vector<runtime::BodyChange>& changes() const { return state_.changes; }

  /// False in a stretch of the motion that belongs to another phase.
  [[nodiscard]] bool is_judged() const { return is_judged_; }

  /// Each pair's clearance; negative if one body is absent, or the pair is fastened.
  [[nodiscard]] const std::vector<double>& clearances() const { return clearances_; }
  /// The same for a level's thresholds; also negative where the monitor is not asked to look.
  [[nodiscard]] std::vector<double> LimitsOf(const MonitorSettings& monitor, Level level) const;
  [[nodiscard]] const Thresholds* ThresholdsOf(const MonitorSettings& monitor,
                                               int pair_index) const;

  /// The pairs that a grasp has made one rigid whole. They keep their distance, and have no δ.
  /// A pair that the payload's uncertainty can close is judged instead, unless it is the grasp's
  /// own.
  [[nodiscard]] const std::vector<int>& fastened() const { return fastened_; }

 private:
  [[nodiscard]] bool Is(int body, runtime::BodyChange::Kind kind) const;
  void Grasp(int body_index, int holder, const std::vector<double>& q);
  void Release(int body_index, std::vector<double>& q);
  void FindClearances(std::span<const double> q);

  std::shared_ptr<exact::ContinuousOracle> described_;
  std::shared_ptr<exact::ContinuousOracle> oracle_;
  runtime::Snapshot state_;
  std::vector<double> clearances_;
  std::vector<int> fastened_;
  bool is_judged_;
};

/// An interval of a motion in which no event changes the cell.
struct MotionSegment {
  ScenarioCell scenario_cell;
  JointPath path;
};

/// In words, such as "grasps spare".
[[nodiscard]] std::string DescribeEvent(const ScenarioEvent& event, const Cell& cell);

}  // namespace nearmiss
