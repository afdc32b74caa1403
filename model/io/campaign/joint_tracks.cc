#include "model/io/campaign/joint_tracks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/figures.h"
#include "model/io/campaign/track_splines.h"
#include "model/io/table/csv_layout.h"
#include "model/io/table/logged_motion.h"

namespace nearmiss {
namespace {

class TrackReader {
 public:
  TrackReader(const Setting& table, const Cell& cell, const JointTable& rows,
              const std::vector<int>& joints)
      : table_(table), cell_(cell), rows_(rows) {
    for (const int joint : joints) read_.tracks.push_back({joint});
  }

  JointTracks Run(ScenarioKind kind, int time_column) {
    ReadRows(time_column);
    for (JointTrack& track : read_.tracks) {
      if (track.rows.empty()) {
        throw InputError(rows_.layout().header(),
                         fmt::format("{} has no value in any row; export it again",
                                     cell_.joints[track.joint].name));
      }
      if (cell_.joints[track.joint].motion == Motion::kTurns)
        UnwrapAngles(track, time_column != kNone);
      if (kind == ScenarioKind::kRecording) FillHolds(track);
    }
    BendTracks(table_, kind, cell_, rows_, time_column != kNone, read_);
    return std::move(read_);
  }

 private:
  [[nodiscard]] Place File() const { return {rows_.layout().header().file}; }

  void ReadRows(int column) {
    const auto time_of = [&](std::size_t row) {
      return column == kNone ? static_cast<double>(row)
                             : rows_.Quantity(row, column, Dimension::kTime);
    };
    read_.first_time = time_of(0);
    std::int64_t repeats = 0;
    for (std::size_t row = 0; row < rows_.rows(); ++row) {
      const double time = Elapsed(read_.first_time, time_of(row));
      const std::vector<double> q = rows_.q(row);
      bool is_repeat = false;
      for (std::size_t i = 0; i < q.size(); ++i) {
        JointTrack& track = read_.tracks[i];
        if (std::isnan(q[i])) continue;
        if (std::isfinite(time) &&
            (track.rows.empty() ? time >= 0 : time > track.path.times.back())) {
          track.path.Add(time, {&q[i], 1});
          track.rows.push_back({row, row});
        } else if (!track.rows.empty() && time == track.path.times.back() &&
                   q[i] == track.path.values.back()) {
          is_repeat = true;
          track.rows.back()[1] = row;
        } else {
          throw InputError(rows_.place(row),
                           fmt::format("the time is {}, which is not after the row before; times "
                                       "must rise, since the motion between equal times is unknown",
                                       rows_.Text(row, column)));
        }
      }
      repeats += is_repeat ? 1 : 0;
    }
    if (repeats == 0) return;
    read_.notes.push_back(
        {File(),
         Checked("left-out-row", {"repeats"},
                 fmt::format("left out {} with the time and pose of the one before",
                             CountOf(repeats, "row"))),
         false});
  }

  void UnwrapAngles(JointTrack& track, bool is_timed) {
    std::vector<LongStep> steps = FindLongSteps(track.path);
    for (LongStep& step : steps) {
      // No speed tells, and a planner turns a continuous joint the short way.
      if (!is_timed && cell_.joints[track.joint].is_continuous) step.wrap = Wrap::kLikely;
    }
    if (steps.empty()) return;
    read_.has_long_step = true;
    if (const std::optional<Setting> key = table_.Find("unwrap")) {
      if (key->Flag()) Unwrap(steps, track.path);
      NoteWrap(track, steps.front(), AssumptionStatus::kDeclared,
               key->Flag() ? "goes the short way round, as `unwrap` says"
                           : "goes the long way round, as `unwrap` says");
    } else if (cell_.joints[track.joint].is_continuous || PassiveJoints(cell_)[track.joint]) {
      UnwrapContinuous(track, steps);
    } else {
      DoubtLimited(track, steps);
    }
  }

  void UnwrapContinuous(JointTrack& track, std::vector<LongStep> steps) {
    for (const auto& [wrap, status, reading] :
         {std::tuple(Wrap::kLongWay, AssumptionStatus::kChecked,
                     "goes the long way round, since the speeds around it show no wrap"),
          {Wrap::kShown, AssumptionStatus::kChecked,
           "goes the short way round, since the speeds around it show a wrap"},
          {Wrap::kLikely, AssumptionStatus::kOpen,
           "is taken the short way round, as a wrapped log would be, but may be a planned "
           "move."}}) {
      const auto first = std::ranges::find(steps, wrap, &LongStep::wrap);
      if (first != steps.end()) NoteWrap(track, *first, status, reading);
    }
    std::erase_if(steps, [](const LongStep& step) { return step.wrap == Wrap::kLongWay; });
    Unwrap(steps, track.path);
  }

  /// A joint with limits goes where its rows say, but some drivers wrap its angle too.
  void DoubtLimited(const JointTrack& track, const std::vector<LongStep>& steps) {
    for (const LongStep& step : steps) {
      if (step.wrap != Wrap::kShown) continue;
      const double before = track.path.values[step.knot - 1];
      const double unwrapped =
          before + std::remainder(track.path.values[step.knot] - before, 2 * std::numbers::pi);
      if (!step.is_too_fast && IsOutside(cell_.joints[track.joint], unwrapped)) continue;
      NoteWrap(track, step, AssumptionStatus::kOpen,
               "goes the long way round, since it has limits, but the speeds around it show a "
               "wrap.");
      return;
    }
  }

  void NoteWrap(const JointTrack& track, const LongStep& step, AssumptionStatus status,
                const char* reading) {
    const std::string& name = cell_.joints[track.joint].name;
    Assumption assumption{"wrapped-angle",
                          status,
                          {name},
                          fmt::format("{} steps by over half a turn, and {}", name, reading)};
    const bool is_open = status == AssumptionStatus::kOpen;
    if (is_open) {
      assumption.remedy =
          fmt::format("Say in scenario {} whether the angles are wrapped: true, or else false.",
                      table_.Require("name").Text());
      assumption.campaign_lines = "unwrap = true";
    }
    read_.notes.push_back({rows_.place(track.rows[step.knot][0]), std::move(assumption), is_open});
  }

  void FillHolds(JointTrack& track) {
    const std::int64_t filled = FillHeldRows(track.path);
    if (filled == 0) return;
    const std::string& name = cell_.joints[track.joint].name;
    read_.notes.push_back(
        {File(),
         Checked("held-rows", {name},
                 fmt::format("{} only repeats its last reading in {}, so it moves "
                             "evenly from each reading to the next",
                             name, CountOf(filled, "row"))),
         false});
  }

  const Setting& table_;
  const Cell& cell_;
  const JointTable& rows_;
  JointTracks read_;
};

}  // namespace

JointTracks ReadJointTracks(const Setting& table, ScenarioKind kind, const Cell& cell,
                            const JointTable& rows, const std::vector<int>& joints,
                            int time_column) {
  return TrackReader(table, cell, rows, joints).Run(kind, time_column);
}

double Elapsed(double start, double time) {
  if (start == 0) return time;
  // The finest decimal that the two roundings, and that of a change of unit, cannot reach.
  const double error =
      4 * std::numeric_limits<double>::epsilon() * std::max(std::abs(start), std::abs(time));
  const double scale = std::pow(10, std::min(std::floor(-std::log10(error / 2)), 15.0));
  return std::round((time - start) * scale) / scale;
}

}  // namespace nearmiss
