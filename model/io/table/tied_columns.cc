#include "model/io/table/tied_columns.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "base/transformed.h"

namespace nearmiss {
namespace {

// Radians, and metres: what printing four decimals of an angle, or five of a length, may cost a
// leader and its follower together. More would hide a real move of the joint.
constexpr double kSameTiedAngle = 1e-4;
constexpr double kSameTiedLength = 1e-5;

}  // namespace

TiedColumns::TiedColumns(const CsvLayout& layout, std::vector<TiedJoint> joints,
                         std::string_view key)
    : layout_(layout) {
  // A second column for a free joint, under another spelling, is tied to the first.
  for (int i = 0; i < std::ssize(layout.joints()); ++i) {
    const Joint& joint = layout.joints()[i];
    joints.push_back({joint.name, joint.name.substr(joint.name.find('/') + 1), joint.motion, i});
  }
  for (const int column : layout.OtherColumns()) {
    if (layout.IsNamed(column, key)) continue;
    const auto suits = [&](Motion motion) {
      return layout.JointValue("0", column, motion).has_value();
    };
    for (const TiedJoint& joint : joints) {
      if (!layout.IsNamed(column, joint.name) && !layout.IsNamed(column, joint.short_name))
        continue;
      // A speed or an effort may stand under the joint's name too.
      if (suits(joint.motion) || (joint.motion == Motion::kFixed && suits(Motion::kSlides))) {
        ties_.push_back({joint, column});
      }
    }
  }
}

void TiedColumns::Check(const std::vector<std::string>& fields, std::span<const double> q,
                        const Place& place) {
  for (Tie& tie : ties_) {
    const TiedJoint& joint = tie.joint;
    const std::string& field = fields[tie.column];
    const bool is_fixed = joint.motion == Motion::kFixed;
    const std::optional<double> value =
        is_fixed ? ParseField(field) : layout_.JointValue(field, tie.column, joint.motion);
    if (field.empty() || (is_fixed && !value)) continue;
    if (is_fixed && !tie.first) tie.first = value;
    const double expected = tie.first.value_or(
        joint.offset + (joint.leader == kNone ? 0 : joint.multiplier * q[joint.leader]));
    if (std::isnan(expected)) continue;  // Its leader has a gap here.
    double gap = value ? *value - expected : std::numeric_limits<double>::infinity();
    if (value && joint.motion == Motion::kTurns) gap = std::remainder(gap, 2 * std::numbers::pi);
    if (std::abs(gap) <= tie.worst) continue;
    tie.worst = std::abs(gap);
    tie.field = field;
    tie.expected = expected;
    tie.place = place;
  }
}

std::vector<int> TiedColumns::columns() const { return Transformed(ties_, &Tie::column); }

TableNotes TiedColumns::Notes() const {
  return Transformed(ties_, [&](const Tie& tie) { return NoteOf(tie); });
}

TableNote TiedColumns::NoteOf(const Tie& tie) const {
  const TiedJoint& joint = tie.joint;
  const bool turns = joint.motion == Motion::kTurns;
  const char* unit = turns ? "rad" : "m";
  std::string rule = "the cell has it fixed";
  const char* remedy = "Make it a free joint, or a free payload, or remove the column.";
  if (joint.leader != kNone && layout_.joints()[joint.leader].name == joint.name) {
    rule = "it has the column " + layout_.title(layout_.joint_columns()[joint.leader]);
    remedy = "Keep one of the two columns.";
  } else if (joint.leader != kNone) {
    rule = "it mimics " + layout_.joints()[joint.leader].name;
    remedy = "Correct the joint's <mimic>, or the column.";
  } else if (joint.motion != Motion::kFixed) {
    rule = fmt::format("it is locked at {:.6g} {}", joint.offset, unit);
    remedy = "Take the joint out of the robot's `locked`, or correct the column.";
  }
  if (tie.worst <= (turns ? kSameTiedAngle : kSameTiedLength)) {
    return {layout_.header(),
            Checked("tied-column", {joint.name},
                    fmt::format("the column of {} agrees with the cell: {}", joint.name, rule)),
            false};
  }
  if (joint.leader != kNone) rule += fmt::format(", which gives {:.6g} {}", tie.expected, unit);
  return {tie.place,
          Open("tied-column", {joint.name},
               fmt::format("{} is \"{:.40}\" here, but {}, so another pose than the file's is "
                           "judged.",
                           joint.name, tie.field, rule),
               remedy)};
}

}  // namespace nearmiss
