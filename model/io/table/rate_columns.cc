#include "model/io/table/rate_columns.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "model/io/setting.h"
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

std::optional<RateColumn> Recognise(const CsvLayout& layout, int column, Words& words) {
  for (int joint = 0; joint < std::ssize(layout.joints()); ++joint) {
    const std::string& position = layout.name(layout.joint_columns()[joint]);
    const std::string topic = position.substr(0, position.rfind("position"));
    if (layout.name(column) == topic + "velocity") return RateColumn{column, joint, false};
    if (layout.name(column) == topic + "acceleration") return RateColumn{column, joint, true};
  }
  words = WordsOf(layout.name(column));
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

/// In SI. Empty if it is not known, as beside positions in degrees when the column has none.
std::optional<double> UnitSize(const CsvLayout& layout, const RateColumn& rate) {
  if (rate.joint == kNone) return std::nullopt;
  const Motion motion = layout.joints()[rate.joint].motion;
  const std::string unit = Lowercase(layout.unit(rate.column));
  if (unit.empty()) {
    const bool is_si = layout.JointValue("1", layout.joint_columns()[rate.joint], motion) == 1.0;
    return is_si ? std::optional(1.0) : std::nullopt;
  }
  if (unit == "rpm" && motion == Motion::kTurns && !rate.is_acceleration)
    return 2 * std::numbers::pi / 60;
  const std::size_t slash = std::min(unit.find('/'), unit.size());
  const Words per =
      rate.is_acceleration ? Words{"/s2", "/s^2", "/s²", "/s/s", "/sec^2"} : Words{"/s", "/sec"};
  if (std::ranges::count(per, unit.substr(slash)) == 0) return std::nullopt;
  return ToSi(1, unit.substr(0, slash), DimensionOf(motion));
}

/// Whether the words beside the joint's name say only which rate it is.
bool SayOnlyRate(const Words& words, const RateColumn& rate) {
  return std::ranges::all_of(words, [&](const std::string& word) {
    return rate.is_acceleration
               ? HasAny({word}, kAccelerationWords)
               : HasAny({word}, kVelocityWords) || HasAny({word}, kLooseVelocityWords);
  });
}

/// A speed may be given without its sign.
bool MayLackSign(const JointTable& table, const RateColumn& rate) {
  if (std::ranges::any_of(rate.values, [](double value) { return value < 0; })) return false;
  for (std::size_t row = 1; row < table.rows(); ++row) {
    if (table.q(row)[rate.joint] < table.q(row - 1)[rate.joint]) return true;
  }
  return false;
}

}  // namespace

std::vector<RateColumn> FindRateColumns(const JointTable& table) {
  std::vector<RateColumn> rates;
  for (const int column : table.UnusedColumns()) {
    Words words;
    std::optional<RateColumn> rate = Recognise(table.layout(), column, words);
    if (!rate) continue;
    const std::optional<double> size = UnitSize(table.layout(), *rate);
    DecimalMarks marks;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      marks.Note(table.Text(row, column), table.place(row));
      const double value = size.value_or(1) * ParseField(table.Text(row, column)).value_or(NAN);
      rate->values.push_back(std::isfinite(value) ? value : NAN);
    }
    if (std::ranges::all_of(rate->values, [](double value) { return std::isnan(value); })) continue;
    rate->is_plain = size && SayOnlyRate(words, *rate) &&
                     !(HasAny(words, kLooseVelocityWords) && MayLackSign(table, *rate));
    if (rate->is_plain) marks.Check(table.layout().source().separator);
    rates.push_back(std::move(*rate));
  }
  return rates;
}

}  // namespace nearmiss
