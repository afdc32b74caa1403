#include "model/io/table/csv_footer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace nearmiss {
namespace {

// More is a second table, or text that was pasted in.
constexpr std::size_t kMostFooterRows = 50;
// Relative. A spreadsheet's sum has 15 digits, and ours gains a rounding with each row.
constexpr double kSameSum = 1e-9;
// Relative. A total that is no whole pose may have been printed with only three digits.
constexpr double kPrintedSum = 5e-3;

constexpr auto kSummaryWords = std::to_array<std::string_view>(
    {"total",      "totals",       "grand total", "subtotal", "sum",           "sums",
     "average",    "averages",     "avg",         "mean",     "median",        "count",
     "stdev",      "std dev",      "summe",       "gesamt",   "ergebnis",      "gesamtergebnis",
     "mittelwert", "durchschnitt", "somme",       "moyenne",  "total général", "totale",
     "totaal",     "suma",         "promedio",    "合計",     "合计",          "总计",
     "平均",       "Итого"});
// Poses have these names too.
constexpr auto kExtremeWords =
    std::to_array<std::string_view>({"min", "minimum", "max", "maximum"});

bool IsSameSum(double value, double sum) {
  return std::abs(value - sum) <= kSameSum * (1 + std::abs(sum));
}

bool StartsLikeNumber(std::string_view field) {
  return field.starts_with("−") ||
         (!field.empty() &&
          std::string_view("0123456789+-.,").find(field[0]) != std::string_view::npos);
}

/// "Total:" gives "total".
std::string BareLabel(std::string_view label) {
  constexpr std::size_t kLongestWord = 24;
  if (label.size() > kLongestWord) return "";
  if (label.ends_with(':') || label.ends_with('.')) label.remove_suffix(1);
  return Lowercase(Trim(label));
}

bool IsAmong(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::size_t CountNumbersIn(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == ';' || c == '|'; }, ' ');
  std::size_t count = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view word = TakeWord(rest);
    if (ParseField(word)) {
      ++count;
    } else if (word.find('.') != std::string_view::npos) {
      count += std::ranges::count(word, ',');
    }
  }
  return count;
}

}  // namespace

bool CsvFooter::Takes(const std::vector<std::string>& fields, const Place& place) {
  const auto label = std::ranges::find_if(
      fields, [](const std::string& field) { return !field.empty() && !StartsLikeNumber(field); });
  if (label != fields.end() && rows_ == 0) {
    // A first row sums up nothing, so this is a column such as the speed.
    labels_are_categories_ =
        IsAmong(kSummaryWords, BareLabel(*label)) && fields.size() == layout_.width();
  } else if (label != fields.end() && footer_.size() < kMostFooterRows &&
             (IsSummary(fields, *label, place) || IsNote(fields))) {
    footer_.push_back({*label, place, !FollowsFromData(fields)});
    return true;
  }
  if (!footer_.empty()) {
    throw InputError(footer_.front().place,
                     fmt::format("the row \"{:.40}\" looks like a total or a note, but the table "
                                 "goes on at line {}; remove the row, or rename it if it is data",
                                 footer_.front().label, place.line));
  }
  return false;
}

bool CsvFooter::IsSummary(const std::vector<std::string>& fields, const std::string& label,
                          const Place& place) const {
  const std::string word = BareLabel(label);
  const bool sums_up = IsAmong(kSummaryWords, word);
  if (sums_up ? labels_are_categories_ : !IsAmong(kExtremeWords, word)) return false;
  const auto is_number = [&](int column) { return ParseField(fields[column]).has_value(); };
  if (fields.size() != layout_.width() ||
      !std::ranges::all_of(layout_.joint_columns(), is_number)) {
    return true;
  }
  std::vector<double> q;
  layout_.AppendJoints(fields, place, q);
  if (sums_up) return IsNoPose(q);
  for (std::size_t i = 0; i < q.size(); ++i) {
    const Eigen::AlignedBox1d& range = seen_[i].range;
    if (q[i] != (word.starts_with("min") ? range.min() : range.max())[0]) return false;
  }
  return rows_ > 1 && !q.empty();
}

/// A word alone must not hide a pose, which may be the only one that the checker misses.
bool CsvFooter::IsNoPose(std::span<const double> q) const {
  bool is_sum = true;
  bool is_mean = true;
  for (std::size_t i = 0; i < q.size(); ++i) {
    if (IsOutside(layout_.joints()[i], q[i])) return true;
    is_sum = is_sum && IsSameSum(q[i], seen_[i].sum);
    is_mean = is_mean && IsSameSum(q[i] * static_cast<double>(rows_), seen_[i].sum);
  }
  return is_sum || is_mean;
}

/// Whether its joint values, if it has any, are all the same figure of the rows above.
bool CsvFooter::FollowsFromData(const std::vector<std::string>& fields) const {
  const auto rows = static_cast<double>(rows_);
  std::array<bool, 5> holds = {true, true, true, true, true};
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    const int column = layout_.joint_columns()[i];
    if (column >= std::ssize(fields)) continue;
    const std::optional<double> value =
        layout_.JointValue(fields[column], column, layout_.joints()[i].motion);
    if (!value) continue;
    const Column& seen = seen_[i];
    const std::array figures = {seen.sum, seen.sum / rows, seen.range.min()[0],
                                seen.range.max()[0]};
    for (std::size_t k = 0; k < figures.size(); ++k) {
      holds[k] = holds[k] &&
                 std::abs(*value - figures[k]) <= kPrintedSum * std::abs(figures[k]) + kSameSum;
    }
    holds.back() = holds.back() && ParseField(fields[column]) == rows;
  }
  return std::ranges::count(holds, true) > 0;
}

/// Words, with nothing beside them that could be a damaged row's values.
bool CsvFooter::IsNote(const std::vector<std::string>& fields) const {
  const auto is_filled = [](const std::string& field) { return !field.empty(); };
  const auto first = std::ranges::find_if(fields, is_filled);
  const bool has_colon = first->ends_with(':') || first->find(": ") != std::string::npos;
  if (StartsLikeNumber(*first) || (!has_colon && first->find(' ') == std::string::npos)) {
    return false;
  }
  const std::span<const std::string> rest(first + 1, fields.end());
  const auto is_value = [&](const std::string& field) {
    return has_colon ? ParseField(field).has_value() : StartsLikeNumber(field);
  };
  if (std::ranges::any_of(rest, is_value)) return false;
  if (fields.size() == layout_.width() && !has_colon && std::ranges::any_of(rest, is_filled)) {
    return false;
  }
  // Otherwise it may be a row with other separators.
  return CountNumbersIn(*first) < std::max<std::size_t>(seen_.size(), 2);
}

void CsvFooter::NoteData(std::span<const double> q, const Place& place) {
  bool is_sum = rows_ > 2;
  bool is_new = false;
  for (std::size_t i = 0; i < q.size(); ++i) {
    Column& column = seen_[i];
    const Eigen::Matrix<double, 1, 1> value(q[i]);
    is_sum = is_sum && IsSameSum(q[i], column.sum);
    is_new = is_new || !column.range.contains(value);
    column.sum += q[i];
    column.range.extend(value);
  }
  line_of_sums_ = is_sum && is_new ? place.line : 0;
  ++rows_;
}

TableNotes CsvFooter::Notes() const {
  TableNotes notes;
  if (line_of_sums_ > 0) {
    notes.push_back({Place{layout_.source().file.string(), line_of_sums_},
                     Checked("total-row", {},
                             "the last row is the sum of those above it, and is judged like them; "
                             "if it is a total, remove it")});
  }
  for (const Row& row : footer_) {
    const std::string label = fmt::format("{:.40}", row.label);
    const std::string text = fmt::format("left out the row \"{}\", as a total or a note", label);
    notes.push_back(
        {row.place,
         row.may_be_pose
             ? Open("left-out-row", {label},
                    text + ", but its values do not follow from those above.",
                    "If it is a pose, rename it and give every joint a value; otherwise remove it.")
             : Checked("left-out-row", {label}, text + "; if it is data, rename it")});
  }
  return notes;
}

}  // namespace nearmiss
