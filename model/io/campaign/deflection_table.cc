#include "model/io/campaign/deflection_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "base/figures.h"
#include "base/named.h"
#include "base/supervision.h"
#include "model/io/campaign/mjcf_robot.h"
#include "model/io/encoding.h"
#include "model/io/inputs.h"
#include "model/io/table/csv_layout.h"
#include "model/io/table/joint_table.h"

namespace nearmiss {
namespace {

// Radians or metres. A limit that a file rounds to four decimals is still covered by a row at the
// whole degree. The last row holds over this much, so a larger figure would hide a missing row.
constexpr double kCoveredSlack = 1e-4;

/// The titles of a vector's columns. `*` stands for x, y and z, and `#` for 1, 2 and 3.
struct VectorTitles {
  Dimension dimension;
  std::vector<std::string> components;
  std::vector<std::string> sizes;
};

/// The size of a vector that a table gives by its components, as a whole, or both.
class VectorColumns {
 public:
  VectorColumns(const JointTable& table, const VectorTitles& titles)
      : table_(table), dimension_(titles.dimension) {
    for (const std::string& pattern : titles.components) {
      std::vector<std::string> names;
      for (const char* axis : {"x1", "y2", "z3"}) {
        names.push_back(pattern);
        names.back().back() = axis[pattern.back() == '*' ? 0 : 1];
      }
      if (std::ranges::all_of(names, [&](const auto& name) { return table.Find(name) == kNone; }))
        continue;
      std::vector<int>& columns = vectors_.emplace_back();
      for (const std::string& name : names) columns.push_back(table.Require(name));
    }
    for (const std::string& name : titles.sizes) {
      if (const int column = table.Find(name); column != kNone) vectors_.push_back({column});
    }
    if (!vectors_.empty()) return;
    throw InputError(table.layout().header(),
                     fmt::format("no column gives the {0}; add {1}x, {1}y and {1}z, or its size "
                                 "as \"{0}\", with zeros if there is none",
                                 titles.sizes.front(), titles.components.front().front()));
  }

  /// The greatest, if the table gives it in several ways.
  [[nodiscard]] double SizeIn(std::size_t row) const {
    double most = 0;
    for (const std::vector<int>& columns : vectors_) {
      double size = 0;
      for (const int column : columns)
        size = std::hypot(size, table_.Quantity(row, column, dimension_));
      most = std::max(most, size);
    }
    return most;
  }

 private:
  const JointTable& table_;
  Dimension dimension_;
  std::vector<std::vector<int>> vectors_;
};

std::string JointValueText(Motion motion, double value) {
  return motion == Motion::kSlides ? FormatLength(value)
                                   : fmt::format("{:.6g} deg", value * 180 / std::numbers::pi);
}

/// Takes the sum or the greatest of the cases, at the rows of each. Between those rows the sum is
/// linear, and the greatest lies below the line.
PoseError JoinCases(const std::vector<PoseError>& cases, bool act_together, const Joint& joint) {
  PoseError joined{.repeats = cases.front().repeats};
  const double start = cases.front().rows.front().value;
  const double period = cases.front().rows.back().value - start;
  std::set<double> values;
  for (const PoseError& one : cases) {
    for (const PoseError::Row& row : one.rows) {
      const double turns = joined.repeats ? std::floor((row.value - start) / period) : 0;
      values.insert(row.value - turns * period);
    }
  }
  if (joined.repeats) values.insert(start + period);
  for (const PoseError& one : cases) {
    // Beyond the joint's limits, the rows are to end where those of any case do.
    const double first = one.rows.front().value;
    const double last = one.rows.back().value;
    if (joined.repeats || first > joint.lower + kCoveredSlack || last < joint.upper - kCoveredSlack)
      continue;
    std::erase_if(values, [&](double value) {
      return value < std::min(first, joint.lower - kCoveredSlack) ||
             value > std::max(last, joint.upper + kCoveredSlack);
    });
  }
  for (const double value : values) {
    ThrowIfCancelled();
    // Radians or metres. Rows that rounding alone parts would give a slope without meaning.
    constexpr double kSameValue = 1e-12;
    if (!joined.rows.empty() && value - joined.rows.back().value < kSameValue) continue;
    PoseError::Size& size = joined.rows.emplace_back(PoseError::Row{value, {}}).size;
    for (const PoseError& one : cases) {
      const auto [shift, turn] = one.At(value);
      size.shift = act_together ? size.shift + shift : std::max(size.shift, shift);
      size.turn = act_together ? size.turn + turn : std::max(size.turn, turn);
    }
  }
  return joined;
}

class DeflectionTableReader {
 public:
  DeflectionTableReader(const Setting& entry, const MountedRobot& robot, Cell& cell)
      : entry_(entry),
        robot_(robot),
        cell_(cell),
        name_(robot.name + "/" + entry.key()),
        is_from_base_(ReadIsFromBase(entry)),
        act_together_(entry.Or("cases", "together").Choice({"together", "apart"}) == "together"),
        table_(entry.Require("file").InputPath(), {}, "link") {}

  void Run() {
    if (const std::optional<Setting> joint = entry_.Find("joint")) FindJoint(*joint);
    ReadRows();
    const std::map<int, Eigen::Vector3d> points = ReadPoints();
    PoseError::Size most;
    std::map<int, PoseError> curves;
    for (const auto& [link, cases] : rows_) curves[link] = JoinCasesOf(link, cases);
    for (const auto& entry : curves) {
      const int link = entry.first;
      PoseError error = ErrorOf(link, curves);
      if (points.contains(link)) error.p_LQ = points.at(link);
      const auto [shift, turn] = error.Most();
      most = {std::max(most.shift, shift), std::max(most.turn, turn)};
      // From the base, zeros say that the link does not move with the one above it.
      if (shift > 0 || turn > 0 || is_from_base_)
        cell_.links[robot_.links[link]].flex.pose_errors.push_back(std::move(error));
    }
    if (most.shift == 0 && most.turn == 0)
      entry_.Fail("has only zeros, so it adds nothing to the worst case; remove it");
    NoteWhatIsLeftOut();
    if (is_from_base_) DoubtLinksWithoutRows();
    Declare(most);
  }

 private:
  /// By the joint's value, which is 0 without a joint.
  using CaseRows = std::map<double, std::pair<PoseError::Size, std::size_t>>;

  static bool ReadIsFromBase(const Setting& entry) {
    entry.AllowOnly({"file", "relative_to", "cases", "joint", "factor", "points"});
    if (!entry.Find("relative_to")) {
      entry.Fail(
          "needs `relative_to`: \"base\" if a row is all that a link moves, as in a run of the "
          "whole arm, or \"parent\" if it is what the link adds to those above it");
    }
    return entry.Require("relative_to").Choice({"base", "parent"}) == "base";
  }

  void FindJoint(const Setting& setting) {
    const std::vector<JointDescription>& joints = robot_.description.joints;
    const std::string name = setting.Text();
    const int index = IndexOf(joints, name);
    if (index == kNone || joints[index].motion == Motion::kFixed)
      setting.Fail("names no moving joint of the robot; " +
                   Suggest(name, robot_.MovingJointNames()));
    const JointDescription& joint = joints[index];
    const Drive& drive = robot_.drives[index];
    if (joint.mimic && drive.joint != kNone) {
      setting.Fail(fmt::format("follows \"{}\"; give the rows against that", joint.mimic->leader));
    }
    free_joint_ = drive.joint;
    joint_ = drive.joint != kNone
                 ? cell_.joints[drive.joint]
                 : Joint{robot_.name + "/" + name, joint.motion, drive.offset, drive.offset};
    joint_column_ = table_.Find(joint_.name);
    if (joint_column_ == kNone) joint_column_ = table_.Require(name);
  }

  [[nodiscard]] int LinkIn(std::size_t row, int column) const {
    const std::vector<LinkDescription>& links = robot_.description.links;
    const std::string& text = table_.Text(row, column);
    int link = IndexOf(links, text);
    if (link == kNone && text.starts_with(robot_.name + "/"))
      link = IndexOf(links, text.substr(robot_.name.size() + 1));
    if (link == kNone) {
      throw InputError(table_.place(row), fmt::format("\"{:.80}\" is no link of {}; {}", text,
                                                      robot_.name, Suggest(text, links)));
    }
    const RobotDescription& robot = robot_.description;
    if (IsScenery(robot, links[link]) || (robot.mjcf && robot.JointAbove(link).parent == kNone)) {
      throw InputError(table_.place(row),
                       fmt::format("\"{}\" is scenery, which does not deflect", text));
    }
    return link;
  }

  void ReadRows() {
    const double factor = entry_.Or("factor", 1.0).Quantity(Dimension::kRatio, Sign::kPositive);
    const int link_column = table_.Require("link");
    int case_column = kNone;
    for (const char* title : {"case", "load_case", "subcase"}) {
      if (case_column == kNone) case_column = table_.Find(title);
    }
    const VectorColumns shifts(
        table_, {Dimension::kLength, {"d*", "u*", "u#", "t#"}, {"displacement", "usum"}});
    const VectorColumns turns(
        table_, {Dimension::kAngle, {"r*", "rot*", "ur#", "r#"}, {"rotation", "rotsum"}});
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      ThrowIfCancelled();
      const PoseError::Size size{factor * shifts.SizeIn(row), factor * turns.SizeIn(row)};
      if (size.shift > kLargestLength || size.turn > std::numbers::pi) {
        throw InputError(table_.place(row),
                         fmt::format("the link moves by {:.3g} m and turns by {:.3g} rad, which is "
                                     "no deflection; give the units in the header, as in [mrad]",
                                     size.shift, size.turn));
      }
      const double value = joint_column_ == kNone
                               ? 0
                               : table_.Quantity(row, joint_column_, DimensionOf(joint_.motion));
      CheckJointValue(row, value);
      const std::string load_case =
          case_column == kNone ? "" : Composed(table_.Text(row, case_column));
      const auto [earlier, is_new] =
          rows_[LinkIn(row, link_column)][load_case].emplace(value, std::pair(size, row));
      if (is_new) continue;
      throw InputError(
          table_.place(row),
          fmt::format("the row is for the same link and case as line {}; tell them apart in a "
                      "column \"case\"{}",
                      table_.place(earlier->second.second).line,
                      joint_column_ == kNone ? ", or name their `joint` in the campaign" : ""));
    }
  }

  /// Degrees or millimetres that were read as SI would cover any range, with the wrong rows.
  void CheckJointValue(std::size_t row, double value) const {
    if (joint_column_ == kNone) return;
    const double widest = std::max(-joint_.lower, joint_.upper);
    const double most = table_.layout().HasUnit(joint_column_) ? kLargestJointValue
                        : joint_.motion == Motion::kTurns      ? 2 * std::numbers::pi + widest
                                                               : 1 + 2 * widest;
    if (std::abs(value) <= most) return;
    throw InputError(table_.place(row),
                     fmt::format("{} is {}, far outside its range; give the unit in the header, "
                                 "as in [{}]",
                                 joint_.name, JointValueText(joint_.motion, value),
                                 joint_.motion == Motion::kTurns ? "deg" : "mm"));
  }

  [[nodiscard]] std::map<int, Eigen::Vector3d> ReadPoints() const {
    std::map<int, Eigen::Vector3d> points;
    for (const Setting& point : entry_.EntriesOf("points")) {
      const int link = robot_.FindLink(point.key(), point);
      if (!rows_.contains(link)) point.Fail("names a link that has no rows; remove it");
      points[link] = point.Vector(Dimension::kLength);
    }
    return points;
  }

  [[nodiscard]] PoseError JoinCasesOf(int link, const std::map<std::string, CaseRows>& cases) {
    std::vector<PoseError> curves;
    curves.reserve(cases.size());
    for (const auto& [load_case, rows] : cases) {
      case_names_.insert(load_case);
      curves.push_back(CurveOf(link, load_case, rows));
    }
    return JoinCases(curves, act_together_, joint_);
  }

  [[nodiscard]] PoseError ErrorOf(int link, const std::map<int, PoseError>& curves) const {
    const RobotDescription& robot = robot_.description;
    PoseError error = curves.at(link);
    int above = robot.JointAbove(link).parent;
    while (above != kNone && !curves.contains(above)) above = robot.JointAbove(above).parent;
    if (is_from_base_ && above != kNone) {
      // Its near end turns with the link above, which may be more than its own row says.
      PoseError near_end = curves.at(above);
      for (PoseError::Row& row : near_end.rows) row.size.shift = 0;
      error = JoinCases({error, near_end}, false, joint_);
    }
    if (free_joint_ == kNone) error.rows = {{0, error.At(joint_.lower)}};
    error.kind = is_from_base_ ? PoseError::Kind::kFromBase : PoseError::Kind::kFromParent;
    error.table = name_;
    error.joint = free_joint_;
    return error;
  }

  [[nodiscard]] PoseError CurveOf(int link, const std::string& load_case, const CaseRows& given) {
    PoseError curve{.repeats = joint_.is_continuous};
    std::vector<PoseError::Row>& rows = curve.rows;
    double widest_step = 0;
    for (const auto& [value, entry] : given) {
      if (!rows.empty()) widest_step = std::max(widest_step, value - rows.back().value);
      rows.push_back({value, entry.first});
    }
    if (joint_column_ == kNone) return curve;
    widest_step_ = std::max(widest_step_, widest_step);
    const double first = rows.front().value;
    const double last = rows.back().value;
    bool is_covered = first <= joint_.lower + kCoveredSlack && last >= joint_.upper - kCoveredSlack;
    if (curve.repeats) {
      const double period = joint_.upper - joint_.lower;
      const double seam = first + period - last;
      if (seam < -kCoveredSlack) {
        throw InputError(table_.place(given.rbegin()->second.second),
                         fmt::format("the rows span more than the {} after which {} repeats; keep "
                                     "one turn of them, or give the joint `limits`",
                                     JointValueText(joint_.motion, period), joint_.name));
      }
      is_covered = seam <= widest_step + kCoveredSlack;
      PoseError::Size& start = rows.front().size;
      while (rows.back().value >= first + period - kCoveredSlack) {  // The same pose again.
        start = {std::max(start.shift, rows.back().size.shift),
                 std::max(start.turn, rows.back().size.turn)};
        rows.pop_back();
      }
      rows.push_back({first + period, start});
    }
    if (is_covered) return curve;
    const std::string& link_name = cell_.links[robot_.links[link]].name;
    entry_.inputs().Warn(
        table_.place(given.begin()->second.second),
        Open("table-range", {name_, link_name, load_case},
             fmt::format("the rows of {}{} go from {} to {}, but {} is judged from {} to {}. The "
                         "link may deflect further there.",
                         link_name, load_case.empty() ? "" : " in case " + load_case,
                         JointValueText(joint_.motion, first), JointValueText(joint_.motion, last),
                         joint_.name, JointValueText(joint_.motion, joint_.lower),
                         JointValueText(joint_.motion, joint_.upper)),
             "Add rows over the whole range, or narrow the joint's `limits`."));
    return curve;
  }

  /// Unlike those of a list of poses, these bear on proofs too.
  void NoteWhatIsLeftOut() const {
    const CsvLayout& layout = table_.layout();
    std::vector<std::string> titles;
    for (const int column : table_.UnusedColumns()) {
      table_.Use(column);
      titles.push_back(layout.Label(column));
    }
    if (!titles.empty()) {
      entry_.inputs().Warn(layout.header(),
                           Checked("unused-column", {name_},
                                   fmt::format("these columns add nothing to the deflection: {}",
                                               fmt::join(titles, ", "))));
    }
    for (const TableNote& note : table_.Notes()) {
      if (note.place.line <= layout.header().line) {
        AssumeNotes({note}, entry_.inputs());
        continue;
      }
      entry_.inputs().Warn(
          note.place, Open("left-out-row", {name_, std::to_string(note.place.line)},
                           "the table ends in what looks like a total or a note, which is left "
                           "out, though it could be a load case.",
                           "Remove it, or make `link` the first column."));
    }
  }

  /// A link on the way to one that moves does not stay put itself.
  void DoubtLinksWithoutRows() const {
    std::vector<std::string> names;
    for (int described = 0; described < std::ssize(robot_.links); ++described) {
      if (robot_.description.links[described].shapes.empty()) continue;
      const int link = robot_.links[described];
      const std::vector<ActingError> errors = PoseErrorsOn(cell_, link);
      const auto own = std::ranges::find_if(
          errors, [&](const ActingError& acting) { return acting.error->table == name_; });
      if (own == errors.end() ? RigidRoot(cell_, link) != 0 : own->counts_from != own->link)
        names.push_back(cell_.links[link].name);
    }
    if (names.empty()) return;
    entry_.Warn(Open("table-links", {name_},
                     fmt::format("has no rows for {}. Each is taken to move with the nearest link "
                                 "above it that has some, or with the base.",
                                 fmt::join(names, ", ")),
                     "Add their rows, with zeros for a link that does not move."));
  }

  void Declare(const PoseError::Size& most) const {
    std::string text = fmt::format(
        "Table {} moves {} by up to {} and {:.3g} deg, in any direction, against {}.", name_,
        CountOf(std::ssize(rows_), "link"), FormatLength(most.shift),
        most.turn * 180 / std::numbers::pi, is_from_base_ ? "the base" : "the links above");
    if (case_names_.size() > 1) {
      text += fmt::format(" Its {} cases act {}.", case_names_.size(),
                          act_together_ ? "together" : "one at a time");
    }
    text += joint_column_ == kNone
                ? " It holds in every configuration."
                : fmt::format(
                      " It is linear in {} between rows, which are up to {} apart, and holds "
                      "whatever the other joints do.",
                      joint_.name, JointValueText(joint_.motion, widest_step_));
    entry_.inputs().Assume(Declared("deflection-table", {name_}, std::move(text)));
  }

  const Setting& entry_;
  const MountedRobot& robot_;
  Cell& cell_;
  std::string name_;
  bool is_from_base_;
  bool act_together_;
  JointTable table_;

  Joint joint_;  ///< That the rows are against. A locked one has its value as both limits.
  int free_joint_ = kNone;
  int joint_column_ = kNone;
  std::map<int, std::map<std::string, CaseRows>> rows_;  ///< By described link and case.
  std::set<std::string> case_names_;
  double widest_step_ = 0;
};

}  // namespace

void ReadDeflectionTable(const Setting& entry, const MountedRobot& robot, Cell& cell) {
  DeflectionTableReader(entry, robot, cell).Run();
}

void DoubtPosesBeyondTables(const Cell& cell, Inputs& inputs) {
  Assumptions doubts;
  for (const Assumption& beyond : inputs.assumptions) {
    if (beyond.kind != "beyond-limits" || beyond.q.size() != cell.joints.size()) continue;
    for (const Link& link : cell.links) {
      for (const PoseError& error : link.flex.pose_errors) {
        if (error.joint == kNone || error.repeats) continue;
        const Joint& joint = cell.joints[error.joint];
        const double value = beyond.q[error.joint];
        const Joint covered{"", joint.motion, error.rows.front().value - kCoveredSlack,
                            error.rows.back().value + kCoveredSlack};
        if (!IsOutside(joint, value) || !IsOutside(covered, value)) continue;
        doubts.push_back(
            Open("table-range", {error.table, beyond.about.front()},
                 fmt::format("{} takes {} beyond the rows of table {}, where the links may deflect "
                             "further.",
                             beyond.about.front(), joint.name, error.table),
                 "Add rows that far, or keep within the joint's limits.", "", Stake::kRun));
      }
    }
  }
  for (Assumption& doubt : doubts) inputs.Assume(std::move(doubt));
}

}  // namespace nearmiss
