#include "model/io/table/rate_columns.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "model/io/table/csv_layout.h"

namespace nearmiss {
namespace {

using Words = std::vector<std::string>;

// These mean a joint's rate wherever they stand.
constexpr auto kVelocityWords = std::to_array<std::string_view>(
    {"vel", "vels", "velo", "veloc", "velocity", "velocities", "qd", "dq", "qdot", "qvel"});
constexpr auto kAccelerationWords = std::to_array<std::string_view>(
    {"acc", "accel", "acceleration", "accelerations", "qdd", "ddq", "qddot", "qacc", "ddot"});
// These do only beside a joint's name, or a number.
constexpr auto kLooseVelocityWords =
    std::to_array<std::string_view>({"v", "d", "dt", "dot", "speed", "speeds", "spd", "rate",
                                     "omega", "rpm", "geschwindigkeit", "vitesse", "velocidad"});

/// Runs of letters and of digits, in lower case. A capital after a small letter starts a word.
Words WordsOf(std::string_view title) {
  Words words;
  unsigned char before = ' ';
  for (const unsigned char c : title) {
    const auto is_letter = [](unsigned char x) { return std::isalpha(x) != 0 || x > 127; };
    const bool goes_on = is_letter(c)
                             ? is_letter(before) && (!std::isupper(c) || !std::islower(before))
                             : std::isdigit(before) != 0;
    before = c;
    if (!is_letter(c) && !std::isdigit(c)) continue;
    if (!goes_on) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(c));
  }
  return words;
}

/// Takes the longest name of a joint out of the words. kNone if they hold none, or two.
int TakeJoint(const std::vector<Joint>& joints, Words& words, bool& names_one) {
  int found = kNone;
  Words best;
  for (int joint = 0; joint < std::ssize(joints); ++joint) {
    const std::string& name = joints[joint].name;
    for (const Words& own : {WordsOf(name), WordsOf(name.substr(name.find('/') + 1))}) {
      if (own.size() < best.size() || std::ranges::search(words, own).empty()) continue;
      found = own.size() > best.size() ? joint : kNone;
      best = own;
    }
  }
  names_one = !best.empty();
  const auto name = std::ranges::search(words, best);
  words.erase(name.begin(), name.end());
  return found;
}

bool HasAny(const Words& words, std::span<const std::string_view> list) {
  return std::ranges::find_first_of(words, list) != words.end();
}

std::optional<RateColumn> Recognise(const CsvLayout& layout, int column) {
  Words words = WordsOf(layout.name(column));
  bool names_joint = false;
  const int joint = TakeJoint(layout.joints(), words, names_joint);
  const std::string& unit = layout.unit(column);
  const bool is_per_second = unit.find("/s") != std::string::npos || Lowercase(unit) == "rpm";
  if (HasAny(words, kAccelerationWords) ||
      (names_joint && is_per_second && (unit.ends_with('2') || unit.ends_with("²")))) {
    return RateColumn{column, joint, true};
  }
  const bool has_number = std::ranges::any_of(words, [](const std::string& word) {
    return std::isdigit(static_cast<unsigned char>(word.front())) != 0;
  });
  const bool is_loose =
      is_per_second || HasAny(words, kLooseVelocityWords) || HasAny(WordsOf(unit), kVelocityWords);
  if (!HasAny(words, kVelocityWords) && !(is_loose && (names_joint || has_number))) return {};
  return RateColumn{column, joint};
}

/// Of "deg/s", that of "deg". Without one that is known, 1.
double UnitSize(const std::string& unit) {
  const std::string top = unit.substr(0, unit.find('/'));
  return ToSi(1, top, Dimension::kAngle).value_or(ToSi(1, top, Dimension::kLength).value_or(1));
}

}  // namespace

std::vector<RateColumn> FindRateColumns(const JointTable& table) {
  std::vector<RateColumn> rates;
  for (const int column : table.UnusedColumns()) {
    std::optional<RateColumn> rate = Recognise(table.layout(), column);
    if (!rate) continue;
    const double size = UnitSize(table.layout().unit(column));
    bool has_number = false;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const std::optional<double> value = ParseField(table.Text(row, column));
      has_number = has_number || value.has_value();
      rate->values.push_back(size * value.value_or(0));
    }
    if (has_number) rates.push_back(std::move(*rate));
  }
  return rates;
}

}  // namespace nearmiss
