#include "model/io/campaign/pair_csv.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.h"
#include "base/text.h"
#include "model/io/table/csv_layout.h"
#include "model/io/table/joint_csv.h"

namespace nearmiss {
namespace {

std::vector<std::string> PairStatuses() {
  return {"allow", "check", "exclude", "rule", kAssumedStatus, kSkippedStatus};
}

/// "Allowed" gives "allow". Empty if the word is no status.
std::string PairStatusIn(std::string_view field) {
  const std::string word = Lowercase(field);
  for (const std::string& status : PairStatuses()) {
    if (word == status || word == status + (status.ends_with('e') ? "d" : "ed")) return status;
  }
  return "";
}

class PairCsvReader {
 public:
  explicit PairCsvReader(const Setting& file)
      : inputs_(file.inputs()),
        layout_(file.InputPath(), {}, "status"),
        bodies_{layout_.Require("body_a"), layout_.Require("body_b")},
        status_(layout_.Require("status")),
        reason_(layout_.Find("reason")),
        phase_(layout_.Find("phase")) {
    for (std::size_t i = 0; i < figures_.size(); ++i) figures_[i] = layout_.Find(kPairFigures[i]);
    CheckColumns();
    CheckRowsAboveHeader();
  }

  std::vector<std::pair<PairRow, Place>> Rows() {
    std::vector<std::pair<PairRow, Place>> rows;
    CsvRecords records(layout_.source(), layout_.first_row());
    for (std::vector<std::string> fields; CsvLayout::NextRow(records, fields);) {
      // A spreadsheet pads a comment to the table's width.
      if (fields[0].starts_with('#') && std::ranges::count(fields, "") + 1 == std::ssize(fields))
        continue;
      rows.emplace_back(RowOf(fields, records.place()), records.place());
    }
    marks_.Check(layout_.source().separator);
    return rows;
  }

 private:
  /// A column that is passed over could be a misspelt clearance.
  void CheckColumns() const {
    std::vector<std::string> known = {"body_a", "body_b", "status", "reason", "phase"};
    known.insert(known.end(), kPairFigures.begin(), kPairFigures.end());
    for (const int column : layout_.OtherColumns()) {
      const std::string& title = layout_.title(column);
      const auto names_it = [&](const std::string& name) { return layout_.IsNamed(column, name); };
      if (title.empty() || std::ranges::any_of(known, names_it)) continue;
      const auto begins_it = [&](const char* word) { return Lowercase(title).starts_with(word); };
      if (std::ranges::none_of(std::array{"note", "remark", "comment"}, begins_it)) {
        throw InputError(
            layout_.header(),
            fmt::format("the column \"{:.80}\" is unknown (to keep it as remarks, begin "
                        "its title with \"note\"); {}",
                        title, Suggest(Lowercase(layout_.name(column)), known)));
      }
      Note(layout_.header(), Checked("unused-column", {title},
                                     fmt::format("the column \"{}\" holds remarks", title)));
    }
  }

  /// Sorting a sheet can move its header down among the rows.
  void CheckRowsAboveHeader() const {
    CsvRecords records(layout_.source(), {});
    for (std::vector<std::string> fields;
         records.Next(fields) && records.place().line < layout_.header().line;) {
      const auto is_filled = [&](int i) { return i < std::ssize(fields) && !fields[i].empty(); };
      if (is_filled(status_) && std::ranges::all_of(bodies_, is_filled) &&
          (fields.size() == layout_.width() || !PairStatusIn(fields[status_]).empty())) {
        throw InputError(records.place(),
                         fmt::format("this could be a pair, but the header is on line {}; move the "
                                     "header to the top, or remove this row",
                                     layout_.header().line));
      }
      Note(records.place(), Checked("left-out-row", {"above the header"},
                                    "this stands above the header, and is left out as a title"));
    }
  }

  void Note(const Place& place, Assumption assumption) const {
    AssumeNotes({{place, std::move(assumption), false}}, inputs_);
  }

  PairRow RowOf(const std::vector<std::string>& fields, const Place& place) {
    layout_.CheckWidth(fields, place);
    const auto text = [&](int column) {
      if (column == kNone) return std::string();
      const std::string& field = fields[column];
      return field.starts_with('\'') && LooksLikeFormula(field) ? field.substr(1) : field;
    };
    PairRow row{{text(bodies_[0]), text(bodies_[1])}, PairStatusIn(fields[status_]), text(reason_)};
    row.phase = text(phase_);
    if (row.status.empty()) {
      throw InputError(place, fmt::format("the status is \"{:.40}\"; expected one of {}",
                                          fields[status_], fmt::join(PairStatuses(), ", ")));
    }
    for (const int column : layout_.OtherColumns()) {
      if (layout_.title(column).empty() && !fields[column].empty()) {
        throw InputError(place, fmt::format("\"{:.40}\" is in a column with no title; give it one",
                                            fields[column]));
      }
      if (fields[column].empty() && std::ranges::count(bodies_, column) > 0)
        throw InputError(place, layout_.title(column) + " is empty; expected the name of a body");
    }
    for (std::size_t i = 0; i < figures_.size(); ++i) {
      if (figures_[i] == kNone || fields[figures_[i]].empty() || fields[figures_[i]] == "-")
        continue;
      if (row.status == "allow" || row.status == kAssumedStatus) {
        throw InputError(place, fmt::format("the pair has a {}, but nobody checks a pair with the "
                                            "status {}; empty that field, or make it check",
                                            kPairFigures[i], row.status));
      }
      row.figures[i] = LengthIn(fields[figures_[i]], figures_[i], place);
    }
    if (row.status == "rule" && row.figures == PairRow().figures)
      throw InputError(place, "the rule sets nothing; give it a margin, clearance or deflection");
    return row;
  }

  /// The unit is in the column's title, or after the number.
  double LengthIn(const std::string& field, int column, const Place& place) {
    const std::string_view whole = field;
    const std::string_view number = whole.substr(0, whole.find_last_of("0123456789") + 1);
    const std::string_view unit = Trim(whole.substr(number.size()));
    marks_.Note(number, place);
    const std::optional<double> bare = ParseField(number);
    std::optional<double> length = bare ? ToSi(*bare, unit, Dimension::kLength) : std::nullopt;
    if (unit.empty() || !length)
      length = layout_.Quantity(field, column, Dimension::kLength, place);
    const auto fail = [&](const std::string& problem) {
      throw InputError(place, fmt::format("{} is {:.40}{}", layout_.title(column), field, problem));
    };
    if (*length < 0 || *length > kLargestLength)
      fail(fmt::format("; expected a length from 0 to {} m", kLargestLength));
    // Metres. Far above any margin, and the least that a sheet in millimetres is likely to hold.
    constexpr double kLooksLikeMillimetres = 0.5;
    if (unit.empty() && !layout_.HasUnit(column) && *length >= kLooksLikeMillimetres)
      fail(", which would be metres; put the unit in the column's title, as in [mm] or [m]");
    return *length;
  }

  Inputs& inputs_;
  CsvLayout layout_;
  // The columns; kNone for one that is absent.
  std::array<int, 2> bodies_;
  int status_;
  int reason_;
  int phase_;
  std::array<int, kPairFigures.size()> figures_{};
  DecimalMarks marks_;
};

}  // namespace

std::vector<std::pair<PairRow, Place>> ReadPairCsv(const Setting& file) {
  return PairCsvReader(file).Rows();
}

std::string PairCsvText(const std::vector<PairRow>& rows) {
  const bool has_phases = !std::ranges::all_of(rows, &std::string::empty, &PairRow::phase);
  std::string text = fmt::format("body_a,body_b,status,{} [mm],{}reason\n",
                                 fmt::join(kPairFigures, " [mm],"), has_phases ? "phase," : "");
  for (const PairRow& row : rows) {
    text += fmt::format("{},{},{},", CsvField(row.bodies[0]), CsvField(row.bodies[1]), row.status);
    // A spreadsheet keeps 15 digits.
    for (const std::optional<double>& metres : row.figures)
      text += metres ? fmt::format("{:.15g},", *metres * 1000) : ",";
    if (has_phases) text += CsvField(row.phase) + ",";
    text += CsvField(Trim(row.reason)) + "\n";
  }
  // Without the byte order mark, Excel takes the bytes for those of its own code page.
  return IsPlainAscii(text) ? text : "\xEF\xBB\xBF" + text;
}

}  // namespace nearmiss
