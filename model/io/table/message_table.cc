#include "model/io/table/message_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/transformed.h"
#include "model/io/table/joint_csv.h"

namespace nearmiss {
namespace {

using Fields = std::vector<std::string>;

class CsvText {
 public:
  CsvText(const Fields& titles, const Place& place) : file_(place.file) {
    Add(Transformed(titles, CsvField), place);
  }

  void Add(const Fields& fields, const Place& place) {
    for (; line_ < place.line; ++line_) text_ += '\n';
    text_ += fmt::format("{}\n", fmt::join(fields, ","));
    ++line_;
  }

  [[nodiscard]] CsvSource Source() const {
    return {file_, "UTF-8", std::make_shared<std::string>(text_), ',', true};
  }

 private:
  std::string file_;
  std::string text_;
  std::int64_t line_ = 1;
};

double Number(const Setting& value) { return value.Quantity(Dimension::kRatio, Sign::kAny); }

/// `ros2 topic echo` cuts a list after 128 items, and ends it with dots.
std::vector<Setting> WholeList(const Setting& list) {
  std::vector<Setting> items = list.Items();
  if (!items.empty() && items.back().IsText() && items.back().Text() == "...") {
    items.back().Fail("is \"...\", so the list was cut short; print it again with --full-length");
  }
  return items;
}

Fields Names(const Setting& list) { return Transformed(WholeList(list), &Setting::Word); }

void AppendNumbers(const std::optional<Setting>& list, std::size_t count, Fields& fields) {
  if (!list) return fields.resize(fields.size() + count);
  if (WholeList(*list).size() != count)
    list->Expected(fmt::format("{} numbers, one for each joint", count));
  for (const Setting& item : list->Items()) fields.push_back(fmt::format("{}", Number(item)));
}

/// ROS leaves out no field, but people who write a message do.
double SecondsOf(const std::optional<Setting>& time) {
  if (!time) return 0;
  if (!time->IsTable()) return time->Quantity(Dimension::kTime, Sign::kAny);
  time->AllowOnly({"sec", "nanosec", "secs", "nsecs"});
  double seconds = 0;
  for (const Setting& part : time->Entries())
    seconds += Number(part) / (part.key().starts_with('n') ? 1e9 : 1);
  return seconds;
}

/// Every table at or below `value` that has the key.
void FindTablesWith(const Setting& value, const char* key, std::vector<Setting>& found) {
  if (value.IsTable() && value.Find(key)) return found.push_back(value);
  if (!value.IsTable() && !value.IsArray()) return;
  for (const Setting& child : value.IsTable() ? value.Entries() : WholeList(value))
    FindTablesWith(child, key, found);
}

Setting OnlyTrajectory(const Setting& message) {
  std::vector<Setting> found;
  FindTablesWith(message, "points", found);
  std::erase_if(found, [](const Setting& table) { return !table.Find("joint_names"); });
  if (found.empty()) {
    throw InputError(
        {message.place().file},
        "the file has no `joint_names` with `points`; expected a JointTrajectory, or a "
        "message that holds one");
  }
  for (const Setting& table : found) {
    if (table.key() != "multi_dof_joint_trajectory") continue;
    table.Fail(
        "moves a floating or planar joint, which nearmiss holds still; model it as single joints");
  }
  if (found.size() > 1)
    found[1].Fail("is a second trajectory; save each in its own file, in one folder");
  return found.front();
}

std::optional<CsvSource> ReadStartState(const Setting& message) {
  std::vector<Setting> states;
  FindTablesWith(message, "attached_collision_objects", states);
  for (const Setting& state : states) {
    state.Require("attached_collision_objects")
        .Warn(
            Open("attached-object", {},
                 "has objects that the robot carries, and only the campaign's payloads are judged.",
                 "Give each as a [[payload]], and say so.", "", Stake::kRun));
  }
  states.clear();
  FindTablesWith(message, "joint_state", states);
  if (states.size() != 1 || !states[0].Require("joint_state").Find("position")) return std::nullopt;
  const Setting state = states[0].Require("joint_state");
  const Fields names = Names(state.Require("name"));
  CsvText text(names, state.Require("name").place());
  Fields row;
  AppendNumbers(state.Require("position"), names.size(), row);
  text.Add(row, state.Require("position").place());
  return text.Source();
}

}  // namespace

MessageTable ReadRosTrajectory(const Setting& message) {
  const Setting trajectory = OnlyTrajectory(message);
  trajectory.AllowOnly({"header", "joint_names", "points"});
  const Fields names = Names(trajectory.Require("joint_names"));
  const std::vector<Setting> points = WholeList(trajectory.Require("points"));
  const auto time_of = [](const Setting& point) {
    return SecondsOf(point.Find("time_from_start"));
  };
  // A planner leaves them all at 0 until the path is timed.
  const bool is_timed = points.size() == 1 || std::ranges::any_of(points, time_of);
  const auto any_has = [&](const char* key) {
    return std::ranges::any_of(points,
                               [&](const Setting& point) { return point.Find(key).has_value(); });
  };
  std::vector<const char*> rates;
  Fields titles = names;
  for (const auto& [key, suffix] :
       {std::pair("velocities", "/velocity"), {"accelerations", "/acceleration"}}) {
    if (!any_has(key)) continue;
    rates.push_back(key);
    for (const std::string& name : names) titles.push_back(name + suffix);
  }
  if (is_timed) titles.emplace_back("time_from_start");
  CsvText text(titles, trajectory.Require("joint_names").place());
  for (const Setting& point : points) {
    point.AllowOnly({"positions", "velocities", "accelerations", "effort", "time_from_start"});
    Fields row;
    AppendNumbers(point.Require("positions"), names.size(), row);
    for (const char* key : rates) AppendNumbers(point.Find(key), names.size(), row);
    if (is_timed) row.push_back(fmt::format("{}", time_of(point)));
    text.Add(row, point.place());
  }
  const std::optional<Setting> header = trajectory.Find("header");
  return {text.Source(), header ? SecondsOf(header->Find("stamp")) : 0, ReadStartState(message)};
}

MessageTable ReadColumns(const Setting& columns) {
  Fields titles;
  std::vector<Fields> rows;
  for (const Setting& column : columns.Entries()) {
    if (titles.empty()) rows.resize(column.Items().size());
    titles.push_back(column.key());
    auto row = rows.begin();
    for (const Setting& item : column.Items(rows.size()))
      row++->push_back(fmt::format("{}", Number(item)));
  }
  CsvText text(titles, columns.place());
  for (const Fields& row : rows) text.Add(row, columns.place());
  return {text.Source()};
}

}  // namespace nearmiss
