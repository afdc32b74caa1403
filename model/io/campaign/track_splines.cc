#include "model/io/campaign/track_splines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/figures.h"
#include "model/io/table/csv_layout.h"
#include "model/io/table/logged_motion.h"
#include "model/io/table/rate_columns.h"

namespace nearmiss {
namespace {

// A trajectory with a row for each cycle of a controller is a log of what it did, and so has no
// points left to fit a spline to. Seconds; and radians or metres, in case its columns disagree.
constexpr double kControllerStep = 0.0201;
constexpr double kNearLines = 1e-3;
// Radians or metres.
constexpr double kPeakTolerance = 1e-9;

// By how many of a joint's rates they follow.
constexpr std::array kInterpolations = {"linear", "cubic", "quintic"};
constexpr std::array kRateNames = {"velocity", "acceleration"};

class TrackBender {
 public:
  TrackBender(const Setting& table, ScenarioKind kind, const Cell& cell, const JointTable& rows,
              JointTracks& read)
      : table_(table),
        kind_(kind),
        cell_(cell),
        rows_(rows),
        read_(read),
        key_(table.Find("interpolation")),
        rates_(FindRateColumns(rows)) {}

  void Run(bool is_timed) {
    int most = 2;
    if (key_) {
      most = ReadNamed<int>(*key_, kInterpolations);
      if (most > 0 && !is_timed) key_->Fail("needs the time of each row, and the file has none");
    } else if (!is_timed || (kind_ == ScenarioKind::kRecording && IsLog(0))) {
      most = 0;
    }
    for (int i = 0; i < std::ssize(read_.tracks); ++i) {
      Bend(i, most);
      for (const double sign : {1, -1}) NoteOvershoot(read_.tracks[i], sign);
    }
    NoteRates(is_timed);
  }

 private:
  /// Null unless exactly one column is plainly that rate of the track.
  [[nodiscard]] const RateColumn* RateOf(int track, int order) const {
    const auto fits = [&](const RateColumn& rate) {
      return rate.is_plain && rate.joint == track && rate.is_acceleration == (order == 1);
    };
    return std::ranges::count_if(rates_, fits) == 1 ? &*std::ranges::find_if(rates_, fits)
                                                    : nullptr;
  }

  /// At the start and the end of the piece before the knot.
  [[nodiscard]] static std::array<double, 2> EndsOf(const RateColumn* rate, const JointTrack& track,
                                                    std::size_t knot) {
    if (rate == nullptr) return {NAN, NAN};
    return {rate->values[track.rows[knot - 1][1]], rate->values[track.rows[knot][0]]};
  }

  void Bend(int index, int most) {
    JointTrack& track = read_.tracks[index];
    const JointPath lines = std::exchange(track.path, {});
    const std::array rates = {RateOf(index, 0), RateOf(index, 1)};
    const bool is_driven =
        !PassiveJoints(cell_)[track.joint] &&
        (rates[0] != nullptr ||
         std::ranges::count(lines.values, lines.values[0]) < std::ssize(lines.values));
    track.path.Add(lines.times[0], lines.Knot(0));
    for (std::size_t knot = 1; knot < lines.times.size(); ++knot) {
      const double seconds = lines.times[knot] - lines.times[knot - 1];
      const double rise = lines.values[knot] - lines.values[knot - 1];
      const std::array ends = {EndsOf(rates[0], track, knot), EndsOf(rates[1], track, knot)};
      int given = 0;
      while (given < most && !std::isnan(ends[given][0] + ends[given][1])) ++given;
      if (is_driven && given < 2)
        NoteLack(index, knot, given, most, !std::isnan(ends[1][0] + ends[1][1]));
      const std::array slopes = {ends[0][0] * seconds - rise, ends[0][1] * seconds - rise};
      Bezier bend;
      if (given == 1) bend = CubicBend(slopes);
      if (given == 2)
        bend =
            QuinticBend(slopes, {ends[1][0] * seconds * seconds, ends[1][1] * seconds * seconds});
      if (!std::isfinite(bend.Travel()) || bend.Travel() > kLargestJointValue) {
        throw InputError(
            rows_.place(track.rows[knot][0]),
            fmt::format("on its way here, the spline of {} swings by over {} radians or "
                        "metres; check the units of the times and the velocities",
                        cell_.joints[track.joint].name, kLargestJointValue));
      }
      followed_ = std::max(followed_, given);
      track.path.Add(lines.times[knot], lines.Knot(knot), {&bend, 1});
    }
  }

  /// A piece follows only `given` rates. That is in doubt if a column suggests that a controller
  /// would get more.
  void NoteLack(int index, std::size_t knot, int given, int most, bool has_acceleration) {
    const JointTrack& track = read_.tracks[index];
    const std::string& name = cell_.joints[track.joint].name;
    if (key_ && given < most) {
      throw InputError(
          rows_.place(track.rows[knot][0]),
          fmt::format(
              "interpolation = \"{0}\" needs the {1} of {2} here and in the row before; give "
              "it in one column, such as \"{2}_{1} [{3}/s{4}]\"",
              kInterpolations[most], kRateNames[given], name,
              cell_.joints[track.joint].motion == Motion::kSlides ? "m" : "rad",
              given == 0 ? "" : "^2"));
    }
    // A message's blanks are meant. But no controller follows accelerations without velocities.
    const bool is_meant = rows_.layout().source().is_message && most > 0 &&
                          RateOf(index, given) != nullptr && !has_acceleration;
    if (key_ || is_meant || !lacking_.empty()) return;
    const auto robot_of = [&](int i) {
      const std::string_view joint = cell_.joints[read_.tracks[i].joint].name;
      return joint.substr(0, joint.find('/'));
    };
    const auto suggests_more = [&](const RateColumn& rate) {
      return (given == 0 || rate.is_acceleration) &&
             (rate.joint == kNone || robot_of(rate.joint) == robot_of(index));
    };
    if (std::ranges::any_of(rates_, suggests_more))
      lacking_ = fmt::format("{} of {}", kRateNames[given], name);
  }

  /// A real joint would stop at its limit, and so leave the path that is judged.
  void NoteOvershoot(const JointTrack& track, double sign) {
    const Joint& joint = cell_.joints[track.joint];
    const JointPath& path = track.path;
    Joint range = joint;  // Rows beyond the limits have a note of their own.
    range.lower = std::min(joint.lower, std::ranges::min(path.values));
    range.upper = std::max(joint.upper, std::ranges::max(path.values));
    std::optional<std::tuple<double, double, std::size_t>> worst;
    for (std::size_t knot = 0; knot < path.bends.size(); ++knot) {
      const Bezier piece = path.Piece(knot, 0);
      if (std::ranges::none_of(piece.points, [&](double x) { return IsOutside(range, x); }))
        continue;
      const auto [value, share] = piece.Peak(sign, kPeakTolerance);
      if (IsOutside(range, value)) worst = std::max(worst, {{sign * value, share, knot}});
    }
    if (!worst) return;
    const auto [height, share, knot] = *worst;
    const double over = height - sign * (sign > 0 ? joint.upper : joint.lower);
    const std::vector<std::string> about = {joint.name, sign > 0 ? "upper" : "lower", "spline"};
    const std::string text = fmt::format(
        "after this row, the spline overshoots the {} limit of {} by {} at {:.6f} s", about[1],
        joint.name,
        joint.motion == Motion::kSlides ? FormatLength(over) : fmt::format("{:.3g} rad", over),
        read_.first_time + std::lerp(path.times[knot], path.times[knot + 1], share));
    Assumption assumption =
        path.times[knot + 1] - path.times[knot] <= kControllerStep && over <= kNearLines
            ? Declared("beyond-limits", about, text + ", which is judged as given")
            : Open("beyond-limits", about,
                   text + ". That is judged, but a real joint would stop at its limit.",
                   "Plan with more room to the limit, or more points.");
    assumption.q = ZeroPose(cell_);
    assumption.q[track.joint] = sign * height;
    read_.notes.push_back({rows_.place(track.rows[knot][1]), std::move(assumption)});
  }

  /// At least how far a spline with these rates leaves the straight lines. A cubic's basis
  /// functions for its two end slopes sum to at most 1/4; a quintic's to 5/16, and to 1/32 for its
  /// end curvatures.
  [[nodiscard]] double SplineDeviation(const RateColumn& rate) const {
    if (rate.joint == kNone) return std::numeric_limits<double>::infinity();
    const JointTrack& track = read_.tracks[rate.joint];
    double most = 0;
    for (std::size_t knot = 1; knot < track.rows.size(); ++knot) {
      const double step = track.path.times[knot] - track.path.times[knot - 1];
      const double change = track.path.values[knot] - track.path.values[knot - 1];
      for (const double given : EndsOf(&rate, track, knot)) {
        const double value = std::isnan(given) ? 0 : given;
        most = std::max(most, rate.is_acceleration ? std::abs(value) * step * step / 32
                                                   : std::abs(value * step - change) * 5 / 16);
      }
    }
    return most;
  }

  [[nodiscard]] bool IsLog(double deviation) const {
    return std::ranges::all_of(read_.tracks, [&](const JointTrack& track) {
      std::vector<double> steps = {0};
      for (std::size_t knot = 1; knot < track.path.times.size(); ++knot) {
        steps.push_back(track.path.times[knot] - track.path.times[knot - 1]);
      }
      std::ranges::sort(steps);
      if (kind_ == ScenarioKind::kRecording) return steps[steps.size() / 2] <= kDenseStep;
      return steps.back() <= kControllerStep && (deviation <= kNearLines || std::isinf(deviation));
    });
  }

  void NoteRates(bool is_timed) {
    std::vector<std::string> titles;
    double deviation = 0;
    for (const RateColumn& rate : rates_) {
      // Beside a spline, other rates are columns like any.
      if (followed_ > 0 && lacking_.empty() && !rate.is_plain) continue;
      rows_.Use(rate.column);
      titles.push_back(fmt::format("{:.80}", rows_.layout().title(rate.column)));
      deviation = std::max(deviation, SplineDeviation(rate));
    }
    if (titles.empty()) return;
    const std::string columns = titles.front() + (titles.size() > 1 ? " and the like" : "");
    const std::string text =
        followed_ == 0
            ? "the rows are joined by straight lines, without the velocities or accelerations in " +
                  columns
            : fmt::format("the rows are joined by {} splines, from {}", kInterpolations[followed_],
                          columns);
    const char* kind = "velocity-columns";
    Assumption assumption = Open(
        kind, titles,
        fmt::format("{}. Given rates, a controller follows a spline, which can overshoot, but {}.",
                    text,
                    is_timed ? "no one column plainly gives the " + lacking_ + " in every row"
                             : "the rows have no times"),
        fmt::format("Give the time, and each joint's rates under titles such as \"elbow_velocity "
                    "[rad/s]\" or, if the robots do move in straight lines, say so in scenario {}.",
                    table_.Require("name").Text()),
        "interpolation = \"linear\"");
    if (key_) {
      assumption = Declared(kind, titles, text + ", as `interpolation` says");
    } else if (lacking_.empty()) {
      assumption =
          Checked(kind, titles, text + (followed_ > 0 ? ", as a ROS controller joins them" : ""));
    } else if (is_timed && deviation <= kSameAsLines) {
      assumption = Checked(kind, titles, text + ", which give the same motion");
    } else if (is_timed && IsLog(deviation)) {
      assumption = Checked(kind, titles, text + ", since the rows are as dense as a log's");
    }
    read_.notes.push_back({rows_.layout().header(), std::move(assumption), false});
  }

  const Setting& table_;
  ScenarioKind kind_;
  const Cell& cell_;
  const JointTable& rows_;
  JointTracks& read_;
  std::optional<Setting> key_;
  std::vector<RateColumn> rates_;
  int followed_ = 0;     ///< The most rates that any piece follows.
  std::string lacking_;  ///< The first rate that a piece lacks, though others are given.
};

}  // namespace

void BendTracks(const Setting& table, ScenarioKind kind, const Cell& cell, const JointTable& rows,
                bool is_timed, JointTracks& read) {
  TrackBender(table, kind, cell, rows, read).Run(is_timed);
}

}  // namespace nearmiss
