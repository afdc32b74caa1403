#include "model/io/campaign/path_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/figures.h"
#include "model/io/campaign/unused_keys.h"
#include "model/io/table/csv_layout.h"
#include "model/io/table/logged_motion.h"
#include "model/io/table/rate_columns.h"

namespace nearmiss {
namespace {

// Radians or metres. A spline this near the straight lines differs only by the file's printing.
constexpr double kSameAsLines = 1e-6;
// A trajectory with a row for each cycle of a controller is a log of what it did, and so has no
// points left to fit a spline to. Seconds; and radians or metres, in case its columns disagree.
constexpr double kControllerStep = 0.0201;
constexpr double kNearLines = 1e-3;

class PathReader {
 public:
  PathReader(const Setting& table, const Cell& cell, ScenarioSettings& scenario)
      : table_(table),
        cell_(cell),
        scenario_(scenario),
        path_(scenario.path),
        rows_(table.Require("file").InputPath(), cell.joints, "time", table.inputs().tied_joints) {}

  void Run() {
    ReadRows();
    UnwrapAngles();
    if (scenario_.kind == ScenarioKind::kRecording) FillHolds();
    NoteRates();
    AssumeNotes(rows_.Notes(), table_.inputs());
    AssumeNotes(notes_, table_.inputs());
  }

 private:
  [[nodiscard]] Place PlaceOf(std::size_t knot) const { return rows_.place(knot_rows_[knot]); }

  void ReadRows() {
    const int column = rows_.Require("time");
    scenario_.time_offset = rows_.Quantity(0, column, Dimension::kTime);
    for (std::size_t row = 0; row < rows_.rows(); ++row) {
      const double time =
          Elapsed(scenario_.time_offset, rows_.Quantity(row, column, Dimension::kTime));
      const std::vector<double> q = rows_.q(row);
      if (row > 0 && time == path_.times.back() && std::ranges::equal(q, path_.Last())) continue;
      if (!std::isfinite(time) || (row > 0 && time <= path_.times.back())) {
        throw InputError(rows_.place(row),
                         fmt::format("the time is {}, which is not after the row before; times "
                                     "must rise, since the motion between equal times is unknown",
                                     rows_.Text(row, column)));
      }
      path_.Add(time, q);
      knot_rows_.push_back(row);
    }
    const auto repeats = static_cast<std::int64_t>(rows_.rows() - knot_rows_.size());
    if (repeats == 0) return;
    notes_.push_back({Place{PlaceOf(0).file},
                      Checked("left-out-row", {"repeats"},
                              fmt::format("left out {} with the time and pose of the one before",
                                          CountOf(repeats, "row"))),
                      false});
  }

  void UnwrapAngles() {
    const std::optional<Setting> key = table_.Find("unwrap");
    const bool unwraps = key && key->Flag();
    const std::vector<bool> passive = PassiveJoints(cell_);
    bool has_long_step = false;
    for (int joint = 0; joint < std::ssize(cell_.joints); ++joint) {
      if (cell_.joints[joint].motion != Motion::kTurns) continue;
      const std::vector<LongStep> steps = FindLongSteps(path_, joint);
      if (steps.empty()) continue;
      has_long_step = true;
      if (key) {
        if (unwraps) Unwrap(steps, joint, path_);
        NoteWrap(joint, steps.front(), AssumptionStatus::kDeclared,
                 unwraps ? "goes the short way round, as `unwrap` says"
                         : "goes the long way round, as `unwrap` says");
      } else if (cell_.joints[joint].is_continuous || passive[joint]) {
        UnwrapContinuous(joint, steps);
      } else {
        DoubtLimited(joint, steps);
      }
    }
    if (!has_long_step) NoteUnusedKeys(table_, {"unwrap"}, "no angle steps by over half a turn");
  }

  void UnwrapContinuous(int joint, std::vector<LongStep> steps) {
    for (const auto& [wrap, status, reading] :
         {std::tuple(Wrap::kLongWay, AssumptionStatus::kChecked,
                     "goes the long way round, since the speeds around it show no wrap"),
          {Wrap::kShown, AssumptionStatus::kChecked,
           "goes the short way round, since the speeds around it show a wrap"},
          {Wrap::kLikely, AssumptionStatus::kOpen,
           "is taken the short way round, as a wrapped log would be, but may be a planned "
           "move."}}) {
      const auto first = std::ranges::find(steps, wrap, &LongStep::wrap);
      if (first != steps.end()) NoteWrap(joint, *first, status, reading);
    }
    std::erase_if(steps, [](const LongStep& step) { return step.wrap == Wrap::kLongWay; });
    Unwrap(steps, joint, path_);
  }

  /// A joint with limits goes where its rows say, but some drivers wrap its angle too.
  void DoubtLimited(int joint, const std::vector<LongStep>& steps) {
    for (const LongStep& step : steps) {
      if (step.wrap != Wrap::kShown) continue;
      const double before = path_.Knot(step.knot - 1)[joint];
      const double unwrapped =
          before + std::remainder(path_.Knot(step.knot)[joint] - before, 2 * std::numbers::pi);
      if (!step.is_too_fast && IsOutside(cell_.joints[joint], unwrapped)) continue;
      NoteWrap(joint, step, AssumptionStatus::kOpen,
               "goes the long way round, since it has limits, but the speeds around it show a "
               "wrap.");
      return;
    }
  }

  void NoteWrap(int joint, const LongStep& step, AssumptionStatus status, const char* reading) {
    const std::string& name = cell_.joints[joint].name;
    Assumption assumption{"wrapped-angle",
                          status,
                          {name},
                          fmt::format("{} steps by over half a turn, and {}", name, reading)};
    const bool is_open = status == AssumptionStatus::kOpen;
    if (is_open) {
      assumption.remedy =
          fmt::format("Say in scenario {} whether the angles are wrapped: true, or else false.",
                      scenario_.name);
      assumption.campaign_lines = "unwrap = true";
    }
    notes_.push_back({PlaceOf(step.knot), std::move(assumption), is_open});
  }

  void FillHolds() {
    for (int joint = 0; joint < std::ssize(cell_.joints); ++joint) {
      const std::int64_t filled = FillHeldRows(joint, path_);
      if (filled == 0) continue;
      const std::string& name = cell_.joints[joint].name;
      notes_.push_back({Place{PlaceOf(0).file},
                        Checked("held-rows", {name},
                                fmt::format("{} only repeats its last reading in {}, so it moves "
                                            "evenly from each reading to the next",
                                            name, CountOf(filled, "row"))),
                        false});
    }
  }

  /// At least how far a spline with these rates leaves the straight lines. A cubic's basis
  /// functions for its two end slopes sum to at most 1/4; a quintic's to 5/16, and to 1/32 for its
  /// end curvatures.
  [[nodiscard]] double SplineDeviation(const RateColumn& rate) const {
    if (rate.joint == kNone) return std::numeric_limits<double>::infinity();
    double most = 0;
    for (std::size_t knot = 1; knot < knot_rows_.size(); ++knot) {
      const double step = path_.times[knot] - path_.times[knot - 1];
      const double change = path_.Knot(knot)[rate.joint] - path_.Knot(knot - 1)[rate.joint];
      for (const std::size_t end : {knot - 1, knot}) {
        const double value = rate.values[knot_rows_[end]];
        most = std::max(most, rate.is_acceleration ? std::abs(value) * step * step / 32
                                                   : std::abs(value * step - change) * 5 / 16);
      }
    }
    return most;
  }

  [[nodiscard]] bool IsLog(double deviation) const {
    std::vector<double> steps = {0};
    for (std::size_t knot = 1; knot < path_.times.size(); ++knot) {
      steps.push_back(path_.times[knot] - path_.times[knot - 1]);
    }
    std::ranges::sort(steps);
    if (scenario_.kind == ScenarioKind::kRecording) return steps[steps.size() / 2] <= kDenseStep;
    return steps.back() <= kControllerStep && (deviation <= kNearLines || std::isinf(deviation));
  }

  void NoteRates() {
    const std::optional<Setting> key = table_.Find("interpolation");
    if (key && key->Choice({"linear", "cubic", "quintic"}) != "linear") {
      key->Fail(
          fmt::format("is \"{}\", but nearmiss follows no splines; give the motion as dense "
                      "rows, with interpolation = \"linear\"",
                      key->Text()));
    }
    std::vector<std::string> titles;
    double deviation = 0;
    for (const RateColumn& rate : FindRateColumns(rows_)) {
      rows_.Use(rate.column);
      titles.push_back(fmt::format("{:.80}", rows_.layout().title(rate.column)));
      deviation = std::max(deviation, SplineDeviation(rate));
    }
    if (titles.empty()) return;
    const std::string text = fmt::format(
        "the rows are joined by straight lines, without the velocities or "
        "accelerations in {}{}",
        titles.front(), titles.size() > 1 ? " and the like" : "");
    const char* kind = "velocity-columns";
    Assumption assumption = Open(
        kind, titles, text + ". Given those, a controller follows a spline, which can overshoot.",
        fmt::format("Give the motion as dense rows or, if the robots do move in straight "
                    "lines, say so in scenario {}.",
                    scenario_.name),
        "interpolation = \"linear\"");
    if (key) {
      assumption = Declared(kind, titles, text + ", as `interpolation` says");
    } else if (deviation <= kSameAsLines) {
      assumption = Checked(kind, titles, text + ", which give the same motion");
    } else if (IsLog(deviation)) {
      assumption = Checked(kind, titles, text + ", since the rows are as dense as a log's");
    }
    notes_.push_back({rows_.layout().header(), std::move(assumption), false});
  }

  const Setting& table_;
  const Cell& cell_;
  ScenarioSettings& scenario_;
  JointPath& path_;
  const JointTable rows_;
  std::vector<std::size_t> knot_rows_;
  TableNotes notes_;
};

}  // namespace

void ReadPathFile(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  PathReader(table, cell, scenario).Run();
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
