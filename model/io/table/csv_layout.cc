#include "model/io/table/csv_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/transformed.h"
#include "model/io/setting.h"

namespace nearmiss {
namespace {

constexpr int kMostRowsAboveHeader = 50;

std::optional<double> InUnit(double number, const std::string& unit, Dimension dimension) {
  if (unit.empty()) return number;
  const std::optional<double> value = ToSi(number, unit, dimension);
  return value ? value : ToSi(number, Lowercase(unit), dimension);
}

bool IsColumnUnit(const std::string& text) {
  return !text.empty() &&
         (InUnit(1, text, Dimension::kAngle) || InUnit(1, text, Dimension::kLength) ||
          InUnit(1, text, Dimension::kTime));
}

/// "a [deg]", "a (deg)" and "a_deg" all give "a" and "deg".
std::pair<std::string, std::string> SplitUnit(std::string_view title) {
  if (title.ends_with(']') || title.ends_with(')')) {
    const std::size_t open = title.rfind(title.ends_with(']') ? '[' : '(');
    if (open == std::string_view::npos) return {std::string(title), ""};
    const std::string_view unit = Trim(title.substr(open + 1, title.size() - open - 2));
    return {std::string(Trim(title.substr(0, open))), std::string(unit == "-" ? "" : unit)};
  }
  const std::size_t gap = title.find_last_of("_ ");
  if (gap == std::string_view::npos || !IsColumnUnit(std::string(title.substr(gap + 1)))) {
    return {std::string(title), ""};
  }
  return {std::string(Trim(title.substr(0, gap))), std::string(title.substr(gap + 1))};
}

std::string_view WithoutRobot(std::string_view joint) { return joint.substr(joint.find('/') + 1); }

/// "Body A" is "body_a".
bool SameLetters(std::string_view a, std::string_view b) {
  if (a.size() != b.size() && IsPlainAscii(a) && IsPlainAscii(b)) return false;
  const auto underscored = [](char c) { return c == ' ' ? '_' : c; };
  return std::ranges::equal(Lowercase(Composed(a)), Lowercase(Composed(b)), {}, underscored,
                            underscored);
}

/// Whether a title such as "/left/joint_states/elbow/position" is of "elbow" or "left/elbow".
bool IsTopicOf(std::string_view title, std::string_view name) {
  const std::size_t slash = name.find('/');
  return title.ends_with(fmt::format("/{}/position", name)) ||
         (slash != std::string_view::npos && IsTopicOf(title, name.substr(slash + 1)) &&
          title.find(fmt::format("/{}/", name.substr(0, slash))) != std::string_view::npos);
}

}  // namespace

std::optional<double> ParseField(std::string_view field) {
  if (const std::optional<double> plain = ParseNumber(field)) return plain;
  std::string text(field);
  if (constexpr std::string_view kMinus = "−"; text.starts_with(kMinus)) {
    text.replace(0, kMinus.size(), 1, '-');
  }
  std::ranges::replace(text, ',', '.');
  return ParseNumber(text);
}

bool LooksLikeFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

CsvLayout::CsvLayout(CsvSource source, std::vector<Joint> joints, std::string_view key)
    : CsvLayout(std::move(source), std::move(joints)) {
  has_gaps_ = key == kPlotJugglerTime;
  FindHeader(key);
  ReadUnitsRow(key);
  CheckJointColumns();
  NoteRowsAboveHeader();
  if (!key.empty()) (void)Require(key);
}

CsvLayout::Survey CsvLayout::Look(const CsvSource& source, const std::vector<Joint>& joints,
                                  std::span<const char* const> keys) {
  CsvLayout layout(source, joints);
  Survey survey;
  for (const char* key : keys) {
    layout.FindHeader(key);
    if (layout.Find(key) == kNone) continue;
    survey.key = key;
    break;
  }
  layout.FindHeader(survey.key);
  survey.joints =
      IndicesWhere(joints.size(), [&](int i) { return layout.joint_columns_[i] != kNone; });
  return survey;
}

void CsvLayout::FindHeader(std::string_view key) {
  const std::size_t wanted = joints_.size() + (key.empty() ? 0 : 1);
  std::vector<std::string> best;
  std::size_t most = 0;
  CsvSource trial = source_;
  for (const char separator : {',', ';', '\t'}) {
    trial.separator = separator;
    CsvRecords records(trial, {});
    std::vector<std::string> titles;
    try {
      for (int row = 0; row <= kMostRowsAboveHeader && records.Next(titles); ++row) {
        const std::size_t named = TryHeader(titles, key);
        if (best.empty() || named > most) {
          std::tie(best, most) = std::tuple(titles, named);
          std::tie(source_, header_, first_row_) =
              std::tuple(trial, records.place(), records.position());
        }
        if (named == wanted) break;
      }
    } catch (const InputError&) {
      if (best.empty()) throw;  // Otherwise it is met again, if this separator is the right one.
    }
    if (!best.empty() && most == wanted) break;
  }
  if (best.empty()) {
    throw InputError({source_.file.string()},
                     "the file is empty; expected a header that names the columns");
  }
  TryHeader(best, key);
}

void CsvLayout::NoteRowsAboveHeader() {
  CsvRecords records(source_, {});
  int rows = 0;
  bool has_pose = false;
  for (std::vector<std::string> fields; records.Next(fields) && records.place().line < header_.line;
       ++rows) {
    const auto is_number = [&](int column) { return ParseField(fields[column]).has_value(); };
    has_pose = has_pose || (!joints_.empty() && fields.size() == columns_.size() &&
                            std::ranges::all_of(joint_columns_, is_number));
  }
  if (has_pose) {
    notes_.push_back(
        {header_, Open("left-out-row", {"above the header"},
                       "this is the header, so the numbers above it are left out, though they "
                       "could be a pose.",
                       "Move the header to the top, or remove those rows.")});
  } else if (rows > 0) {
    notes_.push_back(
        {header_,
         Checked("left-out-row", {"above the header"},
                 "this is the header; the rows above it hold no pose, and are left out"),
         false});
  }
}

std::size_t CsvLayout::TryHeader(const std::vector<std::string>& titles, std::string_view key) {
  columns_.clear();
  for (std::string title : titles) {
    if (title.starts_with('\'') && LooksLikeFormula(title.substr(1))) title.erase(0, 1);
    // NumPy writes its header as a comment.
    const bool is_comment = columns_.empty() && title.starts_with('#');
    auto [name, unit] = SplitUnit(Trim(std::string_view(title).substr(is_comment ? 1 : 0)));
    columns_.push_back({std::move(title), std::move(name), std::move(unit)});
  }
  // Looser spellings get only the columns that stricter ones leave, and only if they fit one joint.
  joint_columns_.assign(joints_.size(), kNone);
  for (std::size_t i = 0; i < joints_.size(); ++i) ClaimColumn(i, joints_[i].name, true);
  for (const std::string_view after_robot : {"/", "", "_"}) {
    const auto spelling = [&](const Joint& joint) {
      const std::size_t slash = joint.name.find('/');
      return after_robot.empty() || slash == std::string::npos
                 ? std::string(WithoutRobot(joint.name))
                 : std::string(joint.name).replace(slash, 1, after_robot);
    };
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      if (joint_columns_[i] != kNone) continue;
      const std::string name = spelling(joints_[i]);
      const auto namesakes = std::ranges::count_if(
          joints_, [&](const Joint& other) { return SameLetters(spelling(other), name); });
      if (namesakes == 1 && !SameLetters(name, key)) ClaimColumn(i, name, false);
    }
  }
  const bool has_key = !key.empty() && std::ranges::any_of(columns_, [&](const Column& column) {
    return SameLetters(column.title, key) || SameLetters(column.name, key);
  });
  return joints_.size() - std::ranges::count(joint_columns_, kNone) + (has_key ? 1 : 0);
}

void CsvLayout::ClaimColumn(std::size_t joint, std::string_view name, bool exactly) {
  std::vector<int> matches;
  for (int i = 0; i < std::ssize(columns_); ++i) {
    Column& column = columns_[i];
    const bool is_whole = exactly ? column.title == name : SameLetters(column.title, name);
    if (!is_whole && (exactly || !IsNamed(i, name))) continue;
    if (std::ranges::count(joint_columns_, i) > 0) continue;
    if (is_whole) column.unit.clear();
    matches.push_back(i);
  }
  if (matches.empty()) return;
  const int first = matches.front();
  // A joint's speed may stand beside it, under the same name and another unit.
  std::erase_if(matches, [&](int i) {
    return !InUnit(1, columns_[i].unit, DimensionOf(joints_[joint].motion));
  });
  joint_columns_[joint] = matches.empty() ? first : matches.front();
  columns_[joint_columns_[joint]].repeats = static_cast<int>(matches.size());
}

void CsvLayout::ReadUnitsRow(std::string_view key) {
  CsvRecords records(source_, first_row_);
  std::vector<std::string> units;
  if (!records.Next(units) || units.size() != columns_.size()) return;
  for (std::string& unit : units) {
    if (unit.starts_with('[') || unit.starts_with('(')) unit = SplitUnit(unit).second;
    if (ParseField(unit)) return;
  }
  const auto is_no_unit = [](const std::string& unit) { return unit.empty() || unit == "-"; };
  if (std::ranges::none_of(units, IsColumnUnit) && !std::ranges::all_of(units, is_no_unit)) return;
  // In a table of words, a name in the first row may happen to be a unit's.
  for (int i = 0; i < std::ssize(units) && joints_.empty(); ++i) {
    if (IsNamed(i, key) && !is_no_unit(units[i]) && !IsColumnUnit(units[i])) return;
  }
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (is_no_unit(units[i])) continue;
    if (!columns_[i].unit.empty() && columns_[i].unit != units[i]) {
      throw InputError(records.place(),
                       fmt::format("{:.80} has a second unit, \"{:.40}\"; keep one",
                                   columns_[i].title, units[i]));
    }
    columns_[i].unit = units[i];
  }
  first_row_ = records.position();
}

void CsvLayout::CheckJointColumns() const {
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    const std::string& name = joints_[i].name;
    if (joint_columns_[i] == kNone) {
      const bool is_ambiguous = std::ranges::any_of(columns_, [&](const Column& column) {
        return SameLetters(column.name, WithoutRobot(name));
      });
      throw InputError(
          header_,
          fmt::format("no column is named \"{}\"; {}{}", name,
                      is_ambiguous ? "the name without its robot fits more than one thing, "
                                     "so write it in full"
                                   : "the header must name every free joint, as nearmiss "
                                     "inspect spells it, between commas, semicolons or tabs",
                      EncodingNote()));
    }
    if (const int repeats = columns_[joint_columns_[i]].repeats; repeats > 1) {
      throw InputError(header_,
                       fmt::format("{} columns are named \"{}\"; keep one", repeats, name));
    }
  }
}

std::vector<int> CsvLayout::OtherColumns() const {
  return IndicesWhere(width(), [&](int i) { return std::ranges::count(joint_columns_, i) == 0; });
}

std::string CsvLayout::Label(int column) const {
  if (title(column).empty()) return fmt::format("column {}", column + 1);
  return fmt::format("{:.80}", title(column));
}

bool CsvLayout::IsNamed(int column, std::string_view name) const {
  return !name.empty() &&
         (SameLetters(columns_[column].title, name) || SameLetters(columns_[column].name, name) ||
          (columns_[column].name.ends_with("/position") && IsTopicOf(columns_[column].name, name)));
}

int CsvLayout::Find(std::string_view name) const {
  int found = kNone;
  for (const int i : OtherColumns()) {
    if (!IsNamed(i, name)) continue;
    if (found != kNone) {
      throw InputError(header_, fmt::format("several columns are named \"{}\"; keep one", name));
    }
    found = i;
  }
  return found;
}

int CsvLayout::Require(std::string_view name) const {
  const int column = Find(name);
  if (column == kNone) {
    throw InputError(header_, fmt::format("no column is named \"{}\"; add one", name));
  }
  return column;
}

bool CsvLayout::NextRow(CsvRecords& records, std::vector<std::string>& fields) {
  while (records.Next(fields)) {
    if (fields.size() != 1 || (!fields[0].starts_with('#') && fields[0] != "```")) return true;
  }
  return false;
}

void CsvLayout::CheckWidth(const std::vector<std::string>& fields, const Place& place) const {
  if (fields.size() == columns_.size()) return;
  const bool may_be_commas = source_.separator == ',' && fields.size() > columns_.size();
  throw InputError(
      place,
      fmt::format("the row has {} fields; expected {}, as in the header{}", fields.size(),
                  columns_.size(),
                  may_be_commas ? " (decimal commas need semicolons between the columns)" : ""));
}

std::string CsvLayout::EncodingNote() const {
  const std::string& name = source_.encoding;
  if (name.starts_with("UTF-")) return "";
  return fmt::format(
      " (the file's encoding was taken to be {}; if that is wrong, save it as UTF-8)", name);
}

double CsvLayout::Quantity(const std::string& field, int column, Dimension dimension,
                           const Place& place) const {
  const Column& heading = columns_[column];
  const std::optional<double> number = ParseField(field);
  const std::optional<double> value = InUnit(number.value_or(0), heading.unit, dimension);
  if (!value) {
    throw InputError(
        header_, fmt::format("{:.80} has the unit \"{:.40}\"; expected that of {}{}", heading.name,
                             heading.unit, Describe(dimension), EncodingNote()));
  }
  if (!number || !std::isfinite(*value)) {
    throw InputError(
        place, fmt::format("{:.80} is \"{:.40}\"; expected a finite number, without "
                           "thousands separators, and with any unit in the header, as in [deg]",
                           heading.title, field));
  }
  return *value;
}

std::optional<double> CsvLayout::JointValue(std::string_view field, int column,
                                            Motion motion) const {
  const std::optional<double> number = ParseField(field);
  return number ? InUnit(*number, columns_[column].unit, DimensionOf(motion)) : number;
}

void CsvLayout::AppendJoints(const std::vector<std::string>& fields, const Place& place,
                             std::vector<double>& values) const {
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    const std::string& field = fields[joint_columns_[i]];
    values.push_back(has_gaps_ && field.empty() ? std::numeric_limits<double>::quiet_NaN()
                                                : Quantity(field, joint_columns_[i],
                                                           DimensionOf(joints_[i].motion), place));
    if (std::abs(values.back()) > kLargestJointValue) {
      throw InputError(place, fmt::format("{} is \"{:.40}\"; expected radians or metres within ±{}",
                                          joints_[i].name, field, kLargestJointValue));
    }
  }
}

void DecimalMarks::Note(std::string_view field, const Place& place) {
  const std::size_t comma = field.find(',');
  if (comma == std::string_view::npos) {
    if (!point_ && field.find('.') != std::string_view::npos && ParseField(field)) {
      point_ = {std::string(field), place};
    }
    return;
  }
  if (comma_is_decimal_ || !ParseField(field)) return;
  if (!comma_) comma_ = {std::string(field), place};
  const double whole = std::abs(ParseField(field.substr(0, comma)).value_or(0));
  comma_is_decimal_ = field.size() - comma != 4 || whole == 0 || whole >= 1000;
}

void DecimalMarks::Check(char separator) const {
  if (!comma_) return;
  if (point_) {
    throw InputError(
        comma_->place,
        fmt::format("\"{:.40}\" has a comma, and \"{:.40}\" on line {} a point, so one "
                    "may separate thousands; use one decimal mark and no other",
                    comma_->field, point_->field, point_->place.line));
  }
  if (!comma_is_decimal_ && separator != ';') {
    throw InputError(comma_->place, fmt::format("the comma in \"{:.40}\" may mark decimals or "
                                                "thousands; write a decimal point, or nothing",
                                                comma_->field));
  }
}

bool IsOutside(const Joint& joint, double value) {
  // Radians or metres: values printed to six decimals may overstep a limit by half of this.
  constexpr double kPrintedRounding = 1e-6;
  return !joint.is_continuous &&
         std::max(joint.lower - value, value - joint.upper) > kPrintedRounding;
}

}  // namespace nearmiss
